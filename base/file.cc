#include "hbulk/file.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

Status Collect(const FileSystem& files, FileStatus entry, std::vector<FileStatus>& found) {
  if (!entry.is_directory) {
    found.push_back(std::move(entry));
    return {};
  }
  HB_ASSIGN(std::vector<FileStatus> children, files.List(entry.path));
  std::ranges::sort(children, {}, &FileStatus::path);
  for (FileStatus& child : children) {
    if (child.name().starts_with('_') || child.name().starts_with('.')) continue;
    HB_TRY(Collect(files, std::move(child), found));
  }
  return {};
}

}  // namespace

Result<std::vector<FileStatus>> FindFiles(const FileSystem& files,
                                          std::span<const std::string> paths) {
  std::vector<FileStatus> found;
  for (const std::string& path : paths) {
    HB_ASSIGN(FileStatus entry, files.Stat(path));
    HB_TRY(Collect(files, std::move(entry), found));
  }
  return found;
}

Status CopyStream(InputStream& from, OutputStream& to) {
  for (std::string bytes(kMiB, '\0'); bytes.size() == kMiB;) {
    HB_ASSIGN(const size_t size, from.Read(bytes));
    bytes.resize(size);
    HB_TRY(to.Write(bytes));
  }
  return {};
}

Result<std::string> ReadSmallFile(const FileSystem& files, const std::string& path, size_t limit) {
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
