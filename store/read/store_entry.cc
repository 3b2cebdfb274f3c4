#include "store/read/store_entry.h"

#include <mutex>

#include "base/errors.h"

namespace hbulk {
namespace {

class MovingFile final : public RandomAccessFile {
 public:
  MovingFile(const FileSystem& file_system, StoreEntry entry)
      : file_system_(file_system), entry_(std::move(entry)), place_(entry_.file.path) {}

  const std::string& name() const override { return entry_.file.path; }
  uint64_t size() const override { return entry_.file.size; }
  bool has_cheap_reads() const override { return entry_.file.path.is_local(); }

  void AllowReadAhead(size_t bytes) const override {
    const std::lock_guard lock(mutex_);
    read_ahead_bytes_ = bytes;
    if (file_ != nullptr) file_->AllowReadAhead(bytes);
  }

  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    while (true) {
      std::unique_lock lock(mutex_);
      const Path place = place_;
      Status status = OpenIfClosed();
      const std::shared_ptr<RandomAccessFile> file = file_;
      lock.unlock();
      if (status.ok()) status = file->ReadAt(offset, to);
      if (status.ok()) return status;
      // Servers report a file that has gone in several ways, so any failure is a reason to look.
      const Result<StoreEntry> now = StoreEntry::Find(file_system_, entry_.places);
      if (!now.ok() || now->file.path == place || now->file.size != size()) return status;
      lock.lock();
      place_ = now->file.path;
      file_ = nullptr;
    }
  }

 private:
  Status OpenIfClosed() const {
    if (file_ != nullptr) return {};
    HB_ASSIGN(file_, file_system_.OpenKnown({.path = place_, .size = size()}));
    file_->AllowReadAhead(read_ahead_bytes_);
    return {};
  }

  const FileSystem& file_system_;
  const StoreEntry entry_;
  mutable std::mutex mutex_;
  mutable Path place_;
  mutable size_t read_ahead_bytes_ = 0;
  mutable std::shared_ptr<RandomAccessFile> file_;
};

}  // namespace

Result<StoreEntry> StoreEntry::Find(const FileSystem& file_system, std::vector<Path> places) {
  for (const Path& place : places) {
    Result<FileStatus> file = file_system.Stat(place);
    if (file.ok()) return StoreEntry{.file = *std::move(file), .places = std::move(places)};
    if (file.status().code() != Status::Code::kNotFound) return file.status();
  }
  return Status(Status::Code::kNotFound, "the file is in none of its places");
}

Result<std::unique_ptr<RandomAccessFile>> StoreEntry::Open(const FileSystem& file_system) const {
  if (places.empty()) return file_system.OpenKnown(file);
  return std::make_unique<MovingFile>(file_system, *this);
}

}  // namespace hbulk
