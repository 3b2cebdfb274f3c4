#include "io/prefetching_files.h"

#include <algorithm>
#include <deque>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/thread.h"
#include "io/read_ahead_file.h"

namespace hbulk {
namespace {

constexpr size_t kMaxFilesAhead = 64;
// Several threads open files, and so a little out of order.
constexpr size_t kMaxFilesBehind = 16;
constexpr size_t kRangesAhead = 4;
// A job may want only a few columns of a larger file.
constexpr size_t kMaxSmallFile = 4 * kMiB;

}  // namespace

// One range of a file, which a thread of its own fetches. Thread-safe.
class PrefetchingFiles::Fetch {
 public:
  // The arguments must outlive the fetch.
  Fetch(const FileSystem& files, const FileStatus& file, uint64_t offset, size_t size)
      : files_(files), file_(file), offset_(offset), size_(size) {
    TryStartThread(helper_, [this] { (void)Wait(); });
  }

  Result<std::string_view> Wait() {
    const std::lock_guard lock(mutex_);
    if (!bytes_) bytes_ = Run();
    HB_TRY(bytes_->status());
    return std::string_view(**bytes_);
  }

 private:
  Result<std::string> Run() const {
    std::string bytes;
    HB_TRY(CatchOutOfMemory([&]() -> Status {
      HB_ASSIGN(const std::unique_ptr<RandomAccessFile> file, files_.OpenKnown(file_));
      bytes.resize(size_);
      return file->ReadAt(offset_, bytes);
    }));
    return bytes;
  }

  const FileSystem& files_;
  const FileStatus& file_;
  uint64_t offset_;
  size_t size_;
  std::mutex mutex_;
  std::optional<Result<std::string>> bytes_;
  std::vector<std::jthread> helper_;  // It comes last, so that it ends first.
};

class PrefetchingFiles::FetchedFile final : public RandomAccessFile {
 public:
  FetchedFile(const FileStatus& file, std::shared_ptr<Fetch> whole)
      : file_(file), whole_(std::move(whole)) {}

  const std::string& name() const override { return file_.path; }
  uint64_t size() const override { return file_.size; }
  bool has_cheap_reads() const override { return true; }

  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    HB_ASSIGN(const std::string_view bytes, whole_->Wait());
    if (offset <= bytes.size() && bytes.copy(to.data(), to.size(), offset) == to.size()) return {};
    return IoError("cannot read {}: the file ends too early", name());
  }

 private:
  const FileStatus& file_;
  std::shared_ptr<Fetch> whole_;
};

class PrefetchingFiles::RangeStream final : public InputStream {
 public:
  RangeStream(const FileSystem& files, const FileStatus& file, size_t range_size)
      : files_(files), file_(file), range_size_(range_size) {}

  Result<size_t> Read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size()) {
      if (rest_.empty()) {
        if (!ranges_.empty()) ranges_.pop_front();
        AskAhead();
        if (ranges_.empty()) break;
        HB_ASSIGN(rest_, ranges_.front().Wait());
      }
      const size_t count = rest_.copy(&to[done], to.size() - done);
      rest_.remove_prefix(count);
      done += count;
    }
    return done;
  }

 private:
  // The first range is small and alone, since a reader may only look at the file's format.
  void AskAhead() {
    const bool is_first = asked_ == 0;
    while (asked_ < file_.size && ranges_.size() < (is_first ? 1 : kRangesAhead)) {
      const size_t size =
          std::min<uint64_t>(is_first ? kMinReadAhead : range_size_, file_.size - asked_);
      ranges_.emplace_back(files_, file_, asked_, size);
      asked_ += size;
    }
  }

  const FileSystem& files_;
  const FileStatus& file_;
  size_t range_size_;
  uint64_t asked_ = 0;
  std::deque<Fetch> ranges_;
  std::string_view rest_;  // Of the first range.
};

PrefetchingFiles::PrefetchingFiles(const FileSystem& files, std::vector<FileStatus> inputs,
                                   size_t memory)
    : files_(files), inputs_(std::move(inputs)), memory_(memory) {
  for (size_t place = 0; place < inputs_.size(); ++place) {
    if (!inputs_[place].path.is_local()) places_.emplace(inputs_[place].path, place);
  }
}

PrefetchingFiles::~PrefetchingFiles() = default;

Status PrefetchingFiles::CannotWrite(const Path& path) {
  return UnsupportedError("{} is an input, and cannot be changed", path);
}

// Half of the memory is for small files, and half for a stream. A fetch holds its bytes twice.
bool PrefetchingFiles::IsSmall(const FileStatus& file) const {
  return !file.path.is_local() && file.size <= std::min(memory_ / 16, kMaxSmallFile);
}

std::shared_ptr<PrefetchingFiles::Fetch> PrefetchingFiles::MoveWindowTo(size_t place) const {
  std::map<size_t, std::shared_ptr<Fetch>> left;  // Their threads are awaited outside the lock.
  const std::lock_guard lock(mutex_);
  left.swap(window_);
  uint64_t bytes = 0;
  for (size_t i = place; i < std::min(place + kMaxFilesAhead, inputs_.size()); ++i) {
    if (!IsSmall(inputs_[i])) continue;
    if (bytes += inputs_[i].size; bytes > memory_ / 4) break;
    if (auto known = left.extract(i)) {
      window_.insert(std::move(known));
    } else {
      window_[i] = std::make_shared<Fetch>(files_, inputs_[i], 0, inputs_[i].size);
    }
  }
  // Another thread may be a little before or after this one.
  for (const auto& [i, fetch] : left) {
    if (i + kMaxFilesBehind < place || i > place + kMaxFilesAhead + kMaxFilesBehind) continue;
    if (bytes += inputs_[i].size; bytes > memory_ / 2) break;
    window_[i] = fetch;
  }
  return window_.at(place);
}

Result<std::unique_ptr<RandomAccessFile>> PrefetchingFiles::OpenKnown(
    const FileStatus& file) const {
  const auto place = places_.find(file.path);
  if (place == places_.end() || !IsSmall(inputs_[place->second])) return files_.OpenKnown(file);
  return std::make_unique<FetchedFile>(inputs_[place->second], MoveWindowTo(place->second));
}

Result<std::unique_ptr<InputStream>> PrefetchingFiles::OpenStream(const Path& path) const {
  const auto place = places_.find(path);
  if (place == places_.end()) return files_.OpenStream(path);
  const FileStatus& file = inputs_[place->second];
  if (!IsSmall(file)) {
    const size_t range_size = std::clamp(memory_ / 4 / kRangesAhead, kMinReadAhead, 8 * kMiB);
    return std::make_unique<RangeStream>(files_, file, range_size);
  }
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> fetched, OpenKnown(file));
  return StreamOf(std::move(fetched));
}

}  // namespace hbulk
