#include "builder/rejects_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/random_name.h"
#include "store/write/output_directory.h"

namespace hbulk {
namespace {

constexpr size_t kReasonsKept = 5;

// The file for an output on HDFS stays on this machine, where other jobs' outputs may have its
// name.
std::string DefaultRejectsPath(const Path& output) {
  if (output.is_local()) return output.text() + ".rejects";
  return StrFormat("{}-{}.rejects", output.name(), RandomName().substr(0, 12));
}

}  // namespace

RejectsFile::~RejectsFile() {
  if (holds_hidden_file_) unlink(written_path_.c_str());
}

Status RejectsFile::Prepare(const InputOptions& options, const std::string& output, bool overwrite,
                            std::span<const FileStatus> inputs, bool dry_run) {
  const bool named = !options.rejects.empty();
  if (!named && (output.empty() || options.max_bad == 0)) return {};
  path_ = named ? options.rejects : DefaultRejectsPath(output);
  if (!output.empty() && Path(path_).IsWithin(output)) {
    return UsageError("{} lies inside the output directory; give another --rejects", path_);
  }
  const Result<FileStatus> earlier = LocalFiles().Stat(path_);
  if (earlier.ok() && earlier->is_directory) {
    return UsageError("{} is a directory; give --rejects a file's name", path_);
  }
  for (const FileStatus& input : inputs) {
    if (earlier.ok() && input.path.IsWithin(path_)) {
      return UsageError("{} is an input, so bad records cannot go there; give another --rejects",
                        path_);
    }
  }
  if (!named && !overwrite && earlier.ok() && earlier->size > 0) {
    return UsageError(
        "{} holds the bad records of an earlier job; move it away, or give --overwrite or another "
        "--rejects",
        path_);
  }
  if (dry_run) {
    path_.clear();
    return {};
  }
  wanted_if_empty_ = named || earlier.ok();
  std::error_code ignored;
  // A link to a file is followed, but /dev/stderr must be written in place even if it leads to one.
  if (is_symlink(std::filesystem::symlink_status(path_, ignored)) && !path_.starts_with("/dev/") &&
      !path_.starts_with("/proc/")) {
    path_ = Path(path_).Resolved();
  }
  if (earlier.ok() && !is_regular_file(std::filesystem::symlink_status(path_, ignored))) {
    written_path_ = path_;
    return access(path_.c_str(), W_OK) == 0 ? Status() : SystemError("write", path_);
  }
  written_path_ = HiddenSibling(path_);
  if (!named) HB_TRY(CreateDirectories(Path(path_).Resolved().Parent()));
  return ClaimHiddenFile().Within(StrFormat("bad records cannot go to {}", path_));
}

// The lock keeps two jobs apart, and lets the next job take over the file of one that was killed.
Status RejectsFile::ClaimHiddenFile() {
  HB_ASSIGN(LocalFile file, LocalFile::Open(written_path_, O_WRONLY | O_CREAT | O_NOFOLLOW, 0600));
  struct stat opened{};
  struct stat named{};
  // The job that held the lock may have renamed the file since it was opened here.
  if (!file.TryLock() || fstat(file.descriptor(), &opened) != 0 ||
      stat(written_path_.c_str(), &named) != 0 || opened.st_ino != named.st_ino) {
    return UsageError("another job is writing that file; give another --rejects");
  }
  holds_hidden_file_ = true;
  file_ = std::move(file);
  return file_->Truncate(0);
}

Status RejectsFile::Add(std::string_view record, std::string_view reason) {
  if (first_reasons_.size() < kReasonsKept && !reason.empty()) first_reasons_.emplace_back(reason);
  if (path_.empty()) return {};
  pending_.append(record).push_back('\n');
  return pending_.size() < 64 * kKiB ? Status() : Flush();
}

Status RejectsFile::Flush() {
  if (!file_) {
    HB_ASSIGN(file_, LocalFile::Open(written_path_, O_WRONLY | O_CREAT | O_TRUNC));
  }
  return file_->Write(std::exchange(pending_, {}));
}

Status RejectsFile::Sync() {
  if (path_.empty() || (first_reasons_.empty() && !wanted_if_empty_)) return {};
  HB_TRY(Flush());
  return file_->Sync();
}

Status RejectsFile::Commit() {
  if (!holds_hidden_file_ || (first_reasons_.empty() && !wanted_if_empty_)) return {};
  HB_TRY(Rename(written_path_, path_));
  holds_hidden_file_ = false;
  return SyncDirectory(Path(path_).Resolved().Parent());
}

}  // namespace hbulk
