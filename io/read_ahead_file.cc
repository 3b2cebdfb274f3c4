#include "io/read_ahead_file.h"

#include <algorithm>
#include <atomic>

#include "base/bytes.h"
#include "base/errors.h"

namespace hbulk {
namespace {

std::atomic<size_t> open_files{0};

// The open files share the memory that two would get, though each gets at least kMinReadAhead.
size_t MaxWindow() { return std::clamp(8 * kMiB / open_files, kMinReadAhead, 4 * kMiB); }

class FileStream final : public InputStream {
 public:
  explicit FileStream(std::unique_ptr<RandomAccessFile> file) : file_(std::move(file)) {}

  Result<size_t> Read(std::span<char> to) override {
    to = to.first(std::min<uint64_t>(to.size(), file_->size() - offset_));
    HB_TRY(file_->ReadAt(offset_, to));
    offset_ += to.size();
    return to.size();
  }

 private:
  std::unique_ptr<RandomAccessFile> file_;
  uint64_t offset_ = 0;
};

}  // namespace

ReadAheadFile::ReadAheadFile(std::string name, uint64_t size, Fetch fetch)
    : name_(std::move(name)), size_(size), fetch_(std::move(fetch)) {
  ++open_files;
}

ReadAheadFile::~ReadAheadFile() { --open_files; }

Status ReadAheadFile::ReadAt(uint64_t offset, std::span<char> to) const {
  if (offset > size_ || to.size() > size_ - offset)
    return IoError("cannot read {}: the file ends too early", name_);
  const std::lock_guard lock(mutex_);
  while (!to.empty()) {
    const auto window = std::ranges::find_if(
        windows_, [&](const Window& held) { return held.offset <= offset && offset < held.end(); });
    if (window == windows_.end()) {
      HB_TRY(Load(offset, to.size()));
      continue;
    }
    const size_t count = window->bytes.copy(to.data(), to.size(), offset - window->offset);
    offset += count;
    to = to.subspan(count);
  }
  return {};
}

Status ReadAheadFile::Load(uint64_t offset, size_t wanted) const {
  size_t size = std::max(wanted, kMinReadAhead);
  if (!windows_.empty() && offset >= windows_.back().end() &&
      offset - windows_.back().end() < MaxWindow() / 2) {
    // Another thread may be about to read what lies between.
    size = std::max(offset + wanted - windows_.back().end(),
                    std::min(4 * windows_.back().bytes.size(), MaxWindow()));
    offset = windows_.back().end();
  } else if (size > size_ - offset) {
    offset = size_ - std::min<uint64_t>(size, size_);
  }
  if (windows_.size() == 2) windows_.pop_front();
  HB_ASSIGN(std::string bytes, fetch_(offset, std::min<uint64_t>(size, size_ - offset)));
  windows_.push_back({offset, std::move(bytes)});
  return {};
}

std::unique_ptr<InputStream> StreamOf(std::unique_ptr<RandomAccessFile> file) {
  return std::make_unique<FileStream>(std::move(file));
}

}  // namespace hbulk
