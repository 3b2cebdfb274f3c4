#include "io/file_system.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

Status Collect(const FileSystem& files, FileStatus entry, std::vector<FileStatus>& found,
               std::vector<Path>* hidden) {
  if (!entry.is_directory) {
    found.push_back(std::move(entry));
    return {};
  }
  HB_ASSIGN(std::vector<FileStatus> children, files.List(entry.path));
  std::ranges::sort(children, {}, &FileStatus::path);
  for (FileStatus& child : children) {
    if (!child.path.is_hidden()) {
      HB_TRY(Collect(files, std::move(child), found, hidden));
    } else if (hidden != nullptr) {
      hidden->push_back(std::move(child.path));
    }
  }
  return {};
}

}  // namespace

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
  HB_ASSIGN(FileStatus entry, files.Stat(path));
  HB_TRY(Collect(files, std::move(entry), found, hidden));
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
