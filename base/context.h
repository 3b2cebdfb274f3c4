#pragma once

#include <memory>
#include <stop_token>

#include "hbulk/interrupt.h"
#include "hbulk/progress.h"

namespace hbulk {

// Ties the calling thread to one job, for as long as this object lives. CheckInterrupt then heeds
// the job's stop token, and ReportProgress reaches the job's callback. A thread that TryStartThread
// starts belongs to its starter's job.
class Context {
 public:
  struct Job;

  // A job inside another also stops when the outer job does. Without a callback of its own, it
  // reports to the outer job's.
  Context(ProgressCallback progress, std::stop_token stop);
  explicit Context(std::shared_ptr<Job> job);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  // Null if the calling thread has no job.
  static std::shared_ptr<Job> CurrentJob();

 private:
  std::shared_ptr<Job> earlier_;
};

// Thread-safe.
void ReportProgress(const Progress& progress);

}  // namespace hbulk
