#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/page_memory.h"
#include "hbulk/file.h"

namespace hbulk {

// Writes and syncs new files in the background, so that the cores keep computing and little is left
// to wait for at the end. Where the file system allows, the bytes bypass the page cache: copying
// them there would cost a tenth of a whole build, and evict the input.
//
// Thread-safe. An error in the background is returned by a later call, at the latest by Drain.
class DiskWriter {
  struct Target;

 public:
  // One file being written. Must not outlive its DiskWriter. Not thread-safe.
  class File final : public OutputStream {
   public:
    Status Write(std::string_view bytes) override;

    // Ends the file. `on_synced` runs on a background thread once all of it is on disk.
    Status Close(std::move_only_function<Status()> on_synced);

   private:
    friend class DiskWriter;
    File(DiskWriter& writer, std::shared_ptr<Target> target)
        : writer_(writer), target_(std::move(target)) {}
    Status Flush(bool last);

    DiskWriter& writer_;
    std::shared_ptr<Target> target_;
    PageMemory buffer_;
    size_t buffered_ = 0;
    uint64_t offset_ = 0;
  };

  // Sizes the buffers so that `open_files` files at once, and the queue, fit in `memory`.
  DiskWriter(size_t memory, size_t open_files);

  // Abandons what is still queued.
  ~DiskWriter();

  Result<std::unique_ptr<File>> Create(const std::string& path);

  // Waits until every closed file is on disk.
  Status Drain();

 private:
  struct Job {
    std::shared_ptr<Target> target;
    uint64_t offset = 0;
    PageMemory buffer;
    size_t size = 0;
  };

  Result<PageMemory> TakeBuffer();
  Status Submit(Job job, bool last);
  void Work();

  const size_t buffer_size_;
  std::mutex mutex_;
  std::condition_variable queued_;
  std::condition_variable finished_;
  std::deque<Job> queue_;
  std::vector<PageMemory> spare_buffers_;
  size_t unfinished_ = 0;
  bool stopping_ = false;
  Status error_;
  std::vector<std::jthread> threads_;
};

}  // namespace hbulk
