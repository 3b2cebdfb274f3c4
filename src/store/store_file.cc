#include "hbulk/store/store_file.h"

#include <unistd.h>

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/pipeline.h"
#include "hbulk/base/text.h"
#include "hbulk/store/manifest.h"

namespace hbulk {
namespace {

// Most descriptors are left for the output and for connections.
size_t MaxOpenFiles() { return std::clamp<size_t>(sysconf(_SC_OPEN_MAX) / 8, 1, 64); }

// Opens the file anew for each read, which costs little beside decompressing a block.
class ReopenedFile final : public RandomAccessFile {
 public:
  ReopenedFile(const FileSystem& file_system, FileStatus file)
      : file_system_(file_system), file_(std::move(file)) {}

  const std::string& name() const override { return file_.path; }
  uint64_t size() const override { return file_.size; }

  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    HB_ASSIGN(const std::unique_ptr<RandomAccessFile> file, file_system_.OpenKnown(file_));
    if (file->size() != file_.size)
      return IoError("{} changed while it was being read", file_.path);
    return file->ReadAt(offset, to);
  }

 private:
  const FileSystem& file_system_;
  FileStatus file_;
};

// A load renames a file to <name>_SeqId_<id>_.
std::optional<int64_t> SequenceIdInName(std::string_view name) {
  constexpr std::string_view kMark = "SeqId_";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  name.remove_prefix(mark + kMark.size());
  return ParseInteger<int64_t>(name.substr(0, name.find('_')));
}

// Greater wins.
auto Rank(const StoreFile& file) {
  const FileReader& reader = *file.reader;
  if (file.sequence_id < 0)
    return std::tuple(int64_t{-1}, int64_t{0}, int64_t{0}, std::string_view());
  const std::string_view path = reader.file().name();
  return std::tuple(file.sequence_id, -static_cast<int64_t>(reader.file().size()),
                    reader.info().GetInteger<int64_t>(info_key::kBulkLoadTime).value_or(INT64_MAX),
                    path.substr(path.rfind('/') + 1));
}

}  // namespace

Result<std::vector<FileStatus>> FindHFiles(const FileSystem& file_system,
                                           std::span<const std::string> paths) {
  std::vector<FileStatus> all;
  for (const std::string& path : paths) {
    HB_ASSIGN(const std::vector<FileStatus> found, FindFiles(file_system, {&path, 1}));
    if (found.empty() && !Manifest::IsIn(file_system, path))
      return InputError("there are no files in {}", path);
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

Result<std::vector<StoreFile>> OpenStoreFiles(const FileSystem& file_system,
                                              std::span<const FileStatus> files, size_t threads) {
  std::vector<StoreFile> opened(files.size());
  HB_TRY(ParallelFor(threads, files.size(), [&](size_t i) -> Status {
    std::unique_ptr<RandomAccessFile> file;
    if (files.size() > MaxOpenFiles()) {
      file = std::make_unique<ReopenedFile>(file_system, files[i]);
    } else {
      HB_ASSIGN(file, file_system.OpenKnown(files[i]));
    }
    StoreFile& store_file = opened[files.size() - 1 - i];
    HB_ASSIGN(store_file.reader, FileReader::Open(std::move(file)));
    const FileInfo& info = store_file.reader->info();
    const std::optional<int64_t> loaded_as = SequenceIdInName(files[i].name());
    store_file.sequence_id =
        loaded_as.value_or(info.GetInteger<int64_t>(info_key::kFileSequenceId).value_or(-1));
    store_file.is_bulk = (loaded_as || info.Get(info_key::kBulkLoadTime)) &&
                         !info.GetFlag(info_key::kKeepCellSequenceIds);
    return {};
  }));
  std::ranges::stable_sort(opened, std::greater(), Rank);
  return opened;
}

}  // namespace hbulk
