#include "store/read/store_file.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <ranges>
#include <set>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "io/read_ahead_file.h"

namespace hbulk {
namespace {

// Most descriptors are left for the output and for connections.
size_t MaxOpenFiles() { return std::clamp<size_t>(sysconf(_SC_OPEN_MAX) / 8, 1, 64); }

// A file on a server holds no descriptor, but this much of its bytes.
constexpr size_t kRemoteFileBytes = 2 * kMinReadAhead;

// Keeps the files that were opened last open. Thread-safe.
class FilePool {
 public:
  FilePool(const FileSystem& file_system, size_t file_count, size_t capacity)
      : file_system_(file_system), capacity_(capacity), files_(file_count) {}

  Result<std::shared_ptr<RandomAccessFile>> Open(size_t number, const StoreEntry& entry) {
    const std::lock_guard lock(mutex_);
    if (files_[number] != nullptr) return files_[number];
    HB_ASSIGN(std::shared_ptr<RandomAccessFile> file, entry.Open(file_system_));
    if (file->size() != entry.file.size)
      return IoError("{} changed while it was being read", entry.file.path);
    if (open_.size() == capacity_) {
      files_[open_.front()].reset();
      open_.pop_front();
    }
    open_.push_back(number);
    return files_[number] = std::move(file);
  }

 private:
  const FileSystem& file_system_;
  const size_t capacity_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<RandomAccessFile>> files_;
  std::deque<size_t> open_;
};

class PooledFile final : public RandomAccessFile {
 public:
  PooledFile(std::shared_ptr<FilePool> pool, size_t number, StoreEntry entry)
      : pool_(std::move(pool)), number_(number), entry_(std::move(entry)) {}

  const std::string& name() const override { return entry_.file.path; }
  uint64_t size() const override { return entry_.file.size; }
  bool has_cheap_reads() const override { return entry_.file.path.is_local(); }

  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    HB_ASSIGN(const std::shared_ptr<RandomAccessFile> file, pool_->Open(number_, entry_));
    return file->ReadAt(offset, to);
  }

 private:
  std::shared_ptr<FilePool> pool_;
  size_t number_;
  StoreEntry entry_;
};

// A load renames a file to <name>_SeqId_<id>_.
std::optional<int64_t> SequenceIdInName(std::string_view name) {
  constexpr std::string_view kMark = "SeqId_";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  name.remove_prefix(mark + kMark.size());
  return ParseInteger<int64_t>(name.substr(0, name.find('_')));
}

// Between equal keys, the file with the greater rank wins.
auto Rank(const StoreFile& file) {
  const OpenHFile& reader = *file.reader;
  if (file.sequence_id < 0)
    return std::tuple(int64_t{-1}, int64_t{0}, int64_t{0}, std::string_view());
  const std::string_view path = reader.file().name();
  return std::tuple(file.sequence_id, -static_cast<int64_t>(reader.file().size()),
                    reader.info().GetInteger<int64_t>(info_key::kBulkLoadTime).value_or(INT64_MAX),
                    path.substr(path.rfind('/') + 1));
}

// The bytes that a merge holds for one file: a data block, and an index block if the index has
// several levels. Requires that the file has cells.
size_t HeldBytes(const StoreFile& file) {
  const OpenHFile& reader = *file.reader;
  const IndexBlock& root = reader.root_index();
  if (reader.trailer().index_levels > 1) {
    // The root lists index blocks, so the first data block stands for the others.
    const Result<uint32_t> first = PeekRawSize(reader.file(), reader.trailer().first_data_offset);
    return (first.ok() ? *first : 0) + file.EstimateDecodedSize(root.handle(0).size);
  }
  BlockHandle largest;
  for (size_t i = 0; i < root.size(); ++i) {
    if (root.handle(i).size > largest.size) largest = root.handle(i);
  }
  return file.EstimateBlock(largest);
}

// Removes each file that another file of its store lists as compacted. `opened` has the files of
// `entries` in reverse order.
Status DropCompactedFiles(std::span<const StoreEntry> entries, std::vector<StoreFile>& opened) {
  std::set<Path> compacted;
  for (const auto& [entry, file] : std::views::zip(std::views::reverse(entries), opened)) {
    const std::optional<std::string_view> list = file.reader->info().Get(info_key::kCompactedFiles);
    if (!list || entry.listed_path.empty()) continue;
    HB_ASSIGN(const auto names, ParseCompactedFiles(*list).Within(entry.file.path));
    for (const std::string& name : names) compacted.insert(entry.listed_path.Sibling(name));
  }
  for (auto [entry, file] : std::views::zip(std::views::reverse(entries), opened)) {
    if (compacted.contains(entry.listed_path)) file.reader = nullptr;
  }
  std::erase_if(opened, [](const StoreFile& file) { return file.reader == nullptr; });
  return {};
}

}  // namespace

// The index knows only stored sizes, so this goes by how much the file expands as a whole.
size_t StoreFile::EstimateDecodedSize(uint64_t stored_size) const {
  const auto average = [&](std::string_view key) -> double {
    return reader->info().GetInteger<uint32_t>(key).value_or(0);
  };
  const double cell_size = PlainCell::kHeaderSize + average(info_key::kAverageKeySize) +
                           average(info_key::kAverageValueSize);
  const double ratio = cell_size * static_cast<double>(reader->trailer().cells) /
                       static_cast<double>(reader->trailer().root_index_offset);
  return static_cast<size_t>(std::clamp(ratio, 1.0, 1e4) * static_cast<double>(stored_size));
}

// One block may expand far more than its file's average. The block's header has its size before
// compression, but reading it must not cost a round trip.
size_t StoreFile::EstimateBlock(BlockHandle block) const {
  const size_t usual = EstimateDecodedSize(block.size);
  if (reader->trailer().compression == Compression::kNone || !reader->file().has_cheap_reads()) {
    return usual;
  }
  const Result<uint32_t> raw_size = PeekRawSize(reader->file(), block.offset);
  return raw_size.ok() ? std::max<size_t>(usual, *raw_size) : usual;
}

Result<std::vector<StoreFile>> OpenStoreFiles(const FileSystem& file_system,
                                              std::span<const StoreEntry> files, size_t threads,
                                              size_t remote_bytes) {
  const bool are_remote = std::ranges::none_of(
      files, [](const StoreEntry& entry) { return entry.file.path.is_local(); });
  const size_t capacity =
      std::max(MaxOpenFiles(), are_remote ? remote_bytes / kRemoteFileBytes : 0);
  const auto pool = std::make_shared<FilePool>(file_system, files.size(), capacity);
  std::vector<StoreFile> opened(files.size());
  HB_TRY(ParallelFor(threads, files.size(), [&](size_t i) -> Status {
    std::unique_ptr<RandomAccessFile> file;
    if (files.size() > capacity) {
      file = std::make_unique<PooledFile>(pool, i, files[i]);
    } else {
      HB_ASSIGN(file, files[i].Open(file_system));
    }
    StoreFile& store_file = opened[files.size() - 1 - i];
    HB_ASSIGN(store_file.reader, OpenHFile::Open(std::move(file)));
    const FileInfo& info = store_file.reader->info();
    const std::optional<int64_t> loaded_as = SequenceIdInName(files[i].file.name());
    store_file.sequence_id =
        loaded_as.value_or(info.GetInteger<int64_t>(info_key::kFileSequenceId).value_or(-1));
    store_file.is_bulk = (loaded_as || info.Get(info_key::kBulkLoadTime)) &&
                         !info.GetFlag(info_key::kKeepCellSequenceIds);
    store_file.part = files[i].part;
    store_file.shared_read_ahead_bytes = 2 * remote_bytes;
    if (are_remote && files.size() > MaxOpenFiles()) store_file.read_ahead_bytes = kRemoteFileBytes;
    // HBase adds one to the sequence id of a top half, so that the two halves of a file differ.
    if (store_file.part && store_file.part->to.empty() && store_file.sequence_id >= 0) {
      ++store_file.sequence_id;
    }
    return {};
  }));
  HB_TRY(DropCompactedFiles(files, opened));
  std::ranges::stable_sort(opened, std::greater(), Rank);
  return opened;
}

size_t OverlapBytes(std::span<const StoreFile> files) {
  std::vector<std::tuple<std::string_view, bool, size_t>> edges;  // Row, is an end, bytes.
  for (const StoreFile& file : files) {
    const OpenHFile& reader = *file.reader;
    if (reader.empty()) continue;
    const size_t bytes = HeldBytes(file) + file.read_ahead_bytes;
    edges.emplace_back(reader.first_key().row(), false, bytes);
    edges.emplace_back(reader.last_key().row(), true, bytes);
  }
  std::ranges::sort(edges);
  size_t held = 0;
  size_t most = 0;
  for (const auto& [row, is_end, bytes] : edges) {
    held = is_end ? held - bytes : held + bytes;
    most = std::max(most, held);
  }
  return most;
}

}  // namespace hbulk
