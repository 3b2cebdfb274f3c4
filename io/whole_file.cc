#include "io/whole_file.h"

#include <fcntl.h>

#include <filesystem>

#include "base/errors.h"
#include "base/random_name.h"
#include "hbulk/interrupt.h"

namespace hbulk {
namespace {

// A name for an open file that has none. Only this process can use it.
std::string PathOfDescriptor(const LocalFile& file) {
  return StrFormat("/proc/self/fd/{}", file.descriptor());
}

}  // namespace

WholeFile::WholeFile(const FileSystem& file_system, const Path& path, bool overwrite)
    : file_system_(file_system),
      path_(path.is_local() ? path.Resolved() : path),
      hidden_(path_.Sibling(".hbulk-" + RandomName())),
      overwrite_(overwrite) {}

Result<std::unique_ptr<WholeFile>> WholeFile::Create(const FileSystem& file_system,
                                                     const Path& path, bool overwrite,
                                                     const std::string& tmp_dir) {
  std::unique_ptr<WholeFile> file(new WholeFile(file_system, path, overwrite));
  HB_TRY(file->CheckPlace());
  HB_ASSIGN(file->file_,
            (path.is_local() ? LocalFile::Open(file->hidden_, O_WRONLY | O_CREAT | O_EXCL)
                             : LocalFile::CreateTemporary(tmp_dir))
                .Within(path));
  return file;
}

WholeFile::~WholeFile() {
  const InterruptShield shield;
  if (file_) (void)file_system_.Remove(hidden_);
}

Status WholeFile::CheckPlace() const {
  const Result<FileStatus> earlier = file_system_.Stat(path_);
  if (earlier.status().code() == Status::Code::kNotFound) return {};
  HB_TRY(earlier.status());
  std::error_code ignored;
  if (earlier->is_directory ||
      (path_.is_local() && !std::filesystem::is_regular_file(path_.text(), ignored)))
    return UsageError("{} is not a file; name a new file, or write to standard output", path_);
  if (overwrite_) return {};
  return {Status::Code::kExists,
          StrFormat("{} exists; name a new file, or give --overwrite", path_)};
}

Status WholeFile::Commit() {
  HB_ASSIGN(const FileSystem* place, file_system_.FileSystemOf(path_));
  if (place->capabilities().atomic_upload) {
    const Status status = Upload(path_, {.only_if_absent = !overwrite_});
    file_.reset();
    if (status.code() == Status::Code::kExists) HB_TRY(CheckPlace());
    return status;
  }
  HB_TRY(path_.is_local() ? file_->Sync() : Upload(hidden_, {}));
  HB_TRY(CheckPlace());
  if (path_.is_local()) {
    HB_TRY(Rename(hidden_, path_));
    file_.reset();
    return SyncDirectory(path_.Parent());
  }
  // HDFS renames only to a free name, so an earlier file is missing for a moment.
  const InterruptShield shield;
  if (overwrite_) HB_TRY(file_system_.Remove(path_));
  file_.reset();
  const Result<bool> moved = file_system_.Move(hidden_, path_);
  if (moved.ok() && *moved) return {};
  return IoError("cannot rename {} to {}{}{}", hidden_, path_, moved.ok() ? "" : ": ",
                 moved.status().message());
}

Status WholeFile::Upload(const Path& to, const UploadOptions& options) {
  HB_ASSIGN(const std::unique_ptr<RandomAccessFile> bytes, OpenLocalFile(PathOfDescriptor(*file_)));
  return file_system_.Upload(*bytes, to, options);
}

}  // namespace hbulk
