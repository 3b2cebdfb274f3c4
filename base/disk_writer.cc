#include "base/disk_writer.h"

#include <fcntl.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/thread.h"

namespace hbulk {
namespace {

constexpr size_t kMaxUnfinished = 8;
constexpr size_t kMaxThreads = 4;

// Direct writes must be whole sectors; no Linux device has larger ones than this.
constexpr size_t kAlignment = 64 * kKiB;

}  // namespace

struct DiskWriter::Target {
  explicit Target(LocalFile opened) : file(std::move(opened)) {}

  Status Write(const Job& job) const {
    // Direct I/O gains nothing on a file that is only a short tail.
    if (job.offset == 0 && job.size < kAlignment) {
      fcntl(file.descriptor(), F_SETFL, 0);
      return file.WriteAt(0, {job.buffer.get(), job.size});
    }
    const size_t padded = RoundUp(job.size, kAlignment);
    std::fill(job.buffer.get() + job.size, job.buffer.get() + padded, '\0');
    return file.WriteAt(job.offset, {job.buffer.get(), padded});
  }

  Status Finish() {
    HB_TRY(file.Truncate(size));
    HB_TRY(file.Sync());
    return on_synced();
  }

  LocalFile file;
  uint64_t size = 0;
  std::move_only_function<Status()> on_synced;
  size_t unfinished = 0;  // Guarded by the writer's mutex, like `closed`.
  bool closed = false;
};

Status DiskWriter::File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (buffer_ == nullptr) {
      HB_ASSIGN(buffer_, writer_.TakeBuffer());
    }
    const std::string_view part = bytes.substr(0, writer_.buffer_size_ - buffered_);
    PutBytes(buffer_.get() + buffered_, part);
    buffered_ += part.size();
    bytes.remove_prefix(part.size());
    if (buffered_ == writer_.buffer_size_) HB_TRY(Flush(false));
  }
  return {};
}

Status DiskWriter::File::Close(std::move_only_function<Status()> on_synced) {
  target_->size = offset_ + buffered_;
  target_->on_synced = std::move(on_synced);
  return Flush(true);
}

Status DiskWriter::File::Flush(bool last) {
  Job job{target_, offset_, std::move(buffer_), buffered_};
  offset_ += std::exchange(buffered_, 0);
  return writer_.Submit(std::move(job), last);
}

DiskWriter::DiskWriter(size_t memory, size_t open_files)
    : buffer_size_(std::clamp(std::bit_floor(memory / (open_files + kMaxUnfinished)), kAlignment,
                              4 * kMiB)) {
  // Reserving here lets the background threads return buffers without allocating.
  spare_buffers_.reserve(open_files + kMaxUnfinished + 1);
}

DiskWriter::~DiskWriter() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  queued_.notify_all();
}

Result<std::unique_ptr<DiskWriter::File>> DiskWriter::Create(const std::string& path) {
  HB_ASSIGN(LocalFile file, LocalFile::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  // A file system without direct I/O refuses this, and gets the same writes through its cache.
  fcntl(file.descriptor(), F_SETFL, O_DIRECT);
  return std::unique_ptr<File>(new File(*this, std::make_shared<Target>(std::move(file))));
}

Status DiskWriter::Drain() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return unfinished_ == 0 || threads_.empty(); });
  return error_;
}

Result<PageMemory> DiskWriter::TakeBuffer() {
  const std::lock_guard lock(mutex_);
  if (spare_buffers_.empty()) return AllocatePages(buffer_size_);
  PageMemory buffer = std::move(spare_buffers_.back());
  spare_buffers_.pop_back();
  return buffer;
}

Status DiskWriter::Submit(Job job, bool last) {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return unfinished_ < kMaxUnfinished; });
  HB_TRY(error_);
  Target& target = *queue_.emplace_back(std::move(job)).target;
  ++unfinished_;
  ++target.unfinished;
  target.closed = last;
  if (threads_.size() < std::min(unfinished_, kMaxThreads))
    TryStartThread(threads_, [this] { Work(); });
  if (threads_.empty())
    return error_ = IoError("cannot start a thread; raise the limit on processes");
  queued_.notify_one();
  return {};
}

void DiskWriter::Work() {
  std::unique_lock lock(mutex_);
  const auto attempt = [&](const auto& step) {
    if (!error_.ok()) return;
    lock.unlock();
    const Status status = CatchOutOfMemory(step);
    lock.lock();
    if (error_.ok()) error_ = status;
  };
  while (true) {
    queued_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
    if (stopping_) return;
    Job job = std::move(queue_.front());
    queue_.pop_front();
    attempt([&] { return job.target->Write(job); });
    if (job.buffer != nullptr) spare_buffers_.push_back(std::move(job.buffer));
    if (--job.target->unfinished == 0 && job.target->closed) {
      attempt([&] { return job.target->Finish(); });
    }
    --unfinished_;
    finished_.notify_all();
  }
}

}  // namespace hbulk
