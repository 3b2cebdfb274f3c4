#include "io/file_system.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr size_t kListingsAtOnce = 32;

struct TreeEntry {
  FileStatus status;
  std::vector<TreeEntry> children;
};

// Lists all the directories of one depth at once, since on a server each listing is a round trip.
Status ListTree(const FileSystem& files, TreeEntry& top) {
  const size_t threads = top.status.path.is_local() ? 1 : kListingsAtOnce;
  for (std::vector<TreeEntry*> level = {&top}; !level.empty();) {
    HB_TRY(ParallelFor(threads, level.size(), [&](size_t i) -> Status {
      HB_ASSIGN(std::vector<FileStatus> children, files.List(level[i]->status.path));
      std::ranges::sort(children, {}, &FileStatus::path);
      for (FileStatus& child : children) level[i]->children.push_back({std::move(child)});
      return {};
    }));
    for (TreeEntry* directory : std::exchange(level, {})) {
      for (TreeEntry& child : directory->children) {
        if (child.status.is_directory && !child.status.path.is_hidden()) level.push_back(&child);
      }
    }
  }
  return {};
}

void Collect(TreeEntry& entry, std::vector<FileStatus>& found, std::vector<Path>* hidden) {
  if (!entry.status.is_directory) found.push_back(std::move(entry.status));
  for (TreeEntry& child : entry.children) {
    if (!child.status.path.is_hidden()) {
      Collect(child, found, hidden);
    } else if (hidden != nullptr) {
      hidden->push_back(std::move(child.status.path));
    }
  }
}

}  // namespace

Result<Path> FileSystem::HomeDirectory() const {
  return UnsupportedError("this file system has no home directories");
}

Result<bool> FileSystem::Exists(const Path& path) const {
  const Status status = Stat(path).status();
  if (status.code() == Status::Code::kNotFound) return false;
  HB_TRY(status);
  return true;
}

Result<Path> FileSystem::NearestExisting(Path path) const {
  for (; path != path.Parent(); path = path.Parent()) {
    HB_ASSIGN(const bool exists, Exists(path));
    if (exists) break;
  }
  return path;
}

Result<std::vector<FileStatus>> FindFiles(const FileSystem& files, const Path& path,
                                          std::vector<Path>* hidden) {
  std::vector<FileStatus> found;
  TreeEntry top;
  HB_ASSIGN(top.status, files.Stat(path));
  if (top.status.is_directory) HB_TRY(ListTree(files, top));
  Collect(top, found, hidden);
  return found;
}

Result<std::string> ReadSmallFile(const FileSystem& files, const Path& path, size_t limit) {
  constexpr size_t kStep = 64 * kKiB;
  HB_ASSIGN(const std::unique_ptr<InputStream> stream, files.OpenStream(path));
  std::string bytes;
  while (bytes.size() <= limit) {
    const size_t size = bytes.size();
    bytes.resize(size + kStep);
    HB_ASSIGN(const size_t count, stream->Read(std::span(bytes).subspan(size)));
    bytes.resize(size + count);
    if (count < kStep && bytes.size() <= limit) return bytes;
  }
  return InputError("{} is larger than the limit of {}", path, FormatSize(limit));
}

}  // namespace hbulk
