#include "base/context.h"

#include <atomic>
#include <mutex>
#include <utility>

namespace hbulk {

struct Context::Job {
  ProgressCallback progress;
  std::stop_token stop;
  std::shared_ptr<Job> outer;
  std::mutex reporting;
};

namespace {

std::atomic<bool> interrupted{false};
thread_local int shields = 0;
thread_local std::shared_ptr<Context::Job> current_job;

}  // namespace

Context::Context(ProgressCallback progress, std::stop_token stop)
    : Context(std::make_shared<Job>(std::move(progress), std::move(stop), current_job)) {}

Context::Context(std::shared_ptr<Job> job) : earlier_(std::exchange(current_job, std::move(job))) {}

Context::~Context() { current_job = std::move(earlier_); }

std::shared_ptr<Context::Job> Context::CurrentJob() { return current_job; }

void ReportProgress(const Progress& progress) {
  for (Context::Job* job = current_job.get(); job != nullptr; job = job->outer.get()) {
    if (!job->progress) continue;
    const std::lock_guard lock(job->reporting);
    job->progress(progress);
    return;
  }
}

void RequestInterrupt() { interrupted = true; }

Status CheckInterrupt() {
  bool stopped = interrupted;
  for (const Context::Job* job = current_job.get(); job != nullptr; job = job->outer.get())
    stopped = stopped || job->stop.stop_requested();
  return stopped && shields == 0 ? Status(Status::Code::kInterrupted, "interrupted") : Status();
}

InterruptShield::InterruptShield() { ++shields; }
InterruptShield::~InterruptShield() { --shields; }

}  // namespace hbulk
