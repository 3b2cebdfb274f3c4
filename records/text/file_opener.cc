#include "records/text/file_opener.h"

#include "base/bytes.h"
#include "base/errors.h"

namespace hbulk {
namespace {

constexpr size_t kMaxFilesAhead = 8;
constexpr size_t kSmallFileBytes = 256 * kKiB;

}  // namespace

Result<TextStream> FileOpener::Next() {
  std::unique_lock lock(mutex_);
  if (ahead_.empty()) {
    const FileStatus& file = files_[started_++];
    lock.unlock();
    return Open(file);
  }
  std::future<Result<TextStream>> first = std::move(ahead_.front());
  ahead_.pop_front();
  lock.unlock();
  while (first.wait_for(std::chrono::seconds(0)) != std::future_status::ready && OpenAhead()) {
  }
  return first.get();
}

bool FileOpener::OpenAhead() {
  std::unique_lock lock(mutex_);
  if (started_ == files_.size() || ahead_.size() == kMaxFilesAhead) return false;
  const FileStatus& file = files_[started_];
  // A pipe has the size zero, and opening one can wait for the reading of the file before it.
  if (file.size == 0 || file.size > kSmallFileBytes) return false;
  // If the task runs out of memory, the exception reaches the caller of Next.
  std::packaged_task task([&] { return Open(file); });
  ahead_.push_back(task.get_future());
  ++started_;
  lock.unlock();
  task();
  return true;
}

Result<TextStream> FileOpener::Open(const FileStatus& file) {
  std::unique_ptr<InputStream> raw = &file == files_.data() ? std::move(first_) : nullptr;
  if (raw == nullptr) {
    HB_ASSIGN(raw, file_system_.OpenStream(file.path));
  }
  return TextStream::Open(std::move(raw), InputFiles::NameOf(file), charset_, raw_bytes_);
}

}  // namespace hbulk
