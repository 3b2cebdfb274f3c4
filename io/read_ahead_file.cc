#include "io/read_ahead_file.h"

#include <algorithm>
#include <atomic>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/thread.h"

namespace hbulk {
namespace {

std::atomic<size_t> open_files{0};

std::atomic<size_t> allowed_files{0};  // Those between two calls of AllowReadAhead.

// A request costs HDFS's servers as much as some megabytes of a reply do.
constexpr size_t kMaxWindow = 16 * kMiB;
constexpr size_t kMaxFilesWithHelpers = 8;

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

ReadAheadFile::~ReadAheadFile() {
  AllowReadAhead(0);
  --open_files;
}

void ReadAheadFile::AllowReadAhead(size_t bytes) const {
  const std::lock_guard lock(mutex_);
  if (std::exchange(allowed_bytes_, bytes) > 0) --allowed_files;
  if (bytes > 0) {
    ++allowed_files;
    return;
  }
  helper_.clear();
  next_.reset();
  windows_.clear();
}

size_t ReadAheadFile::NextWindowSize() const {
  // Without an allowance, the open files share the memory that two would get.
  const size_t share = allowed_bytes_ > 0 ? std::min(allowed_bytes_ / 3 / allowed_files, kMaxWindow)
                                          : std::min(8 * kMiB / open_files, 4 * kMiB);
  const size_t growth = allowed_bytes_ > 0 ? 16 : 4;
  return std::max(std::min(growth * windows_.back().bytes.size(), share), kMinReadAhead);
}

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
  const bool is_sequential = !windows_.empty() && offset >= windows_.back().end() &&
                             offset - windows_.back().end() < NextWindowSize() / 2;
  size_t size = std::max(wanted, kMinReadAhead);
  if (is_sequential) {
    helper_.clear();
    if (std::optional<Window> next = std::exchange(next_, std::nullopt);
        next && next->offset == windows_.back().end()) {
      Keep(*std::move(next));
      FetchNext();
      return {};
    }
    // Another thread may be about to read what lies between.
    size = std::max(offset + wanted - windows_.back().end(), NextWindowSize());
    offset = windows_.back().end();
  } else if (size > size_ - offset) {
    offset = size_ - std::min<uint64_t>(size, size_);
  }
  if (windows_.size() == 2) windows_.pop_front();
  HB_ASSIGN(std::string bytes, fetch_(offset, std::min<uint64_t>(size, size_ - offset)));
  Keep({offset, std::move(bytes)});
  if (is_sequential) FetchNext();
  return {};
}

void ReadAheadFile::Keep(Window window) const {
  if (windows_.size() == 2) windows_.pop_front();
  windows_.push_back(std::move(window));
}

void ReadAheadFile::FetchNext() const {
  const uint64_t offset = windows_.back().end();
  if (allowed_bytes_ == 0 || allowed_files > kMaxFilesWithHelpers || offset == size_) return;
  const size_t size = std::min<uint64_t>(NextWindowSize(), size_ - offset);
  TryStartThread(helper_, [this, offset, size] {
    // After a failure, the reader fetches the window itself, and so gets the error.
    (void)CatchOutOfMemory([&]() -> Status {
      HB_ASSIGN(std::string bytes, fetch_(offset, size));
      next_ = Window{offset, std::move(bytes)};
      return {};
    });
  });
}

std::unique_ptr<InputStream> StreamOf(std::unique_ptr<RandomAccessFile> file) {
  return std::make_unique<FileStream>(std::move(file));
}

}  // namespace hbulk
