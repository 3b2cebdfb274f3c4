#include "store/write/output_directory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/errors.h"
#include "base/pipeline.h"
#include "hbulk/interrupt.h"
#include "store/write/splits.h"

namespace hbulk {
namespace fs = std::filesystem;
namespace {

Status CheckHoldsOnlyOutput(const std::string& path) {
  const Result<Manifest> manifest = Manifest::Read(LocalFiles(), path);
  if (!manifest.ok()) {
    return UsageError("--overwrite replaces only an earlier output of hbulk, and {} is none ({})",
                      path, manifest.status().message());
  }
  std::set<fs::path> ours = {Manifest::kFileName, Manifest::kSplitsFileName,
                             Manifest::kJournalFileName};
  for (const OutputFile& file : manifest->files) ours.insert({file.family, file.path()});
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!ours.contains(entry->path().lexically_relative(path))) {
      return UsageError(
          "--overwrite would remove {}, which hbulk did not write; move it away first",
          entry->path().string());
    }
  }
  return error ? SystemError("list", path, error.value()) : Status();
}

// Returns whether there is an earlier output at `path`.
Result<bool> CheckTarget(const std::string& path, bool overwrite) {
  struct stat target{};
  if (stat(path.c_str(), &target) != 0) {
    if (errno == ENOENT) return false;
    return SystemError("use the output directory", path);
  }
  if (!S_ISDIR(target.st_mode)) return UsageError("{} is a file; name a new directory", path);
  struct stat parent{};
  if ((stat(Path(path).Parent().text().c_str(), &parent) == 0 && parent.st_dev != target.st_dev) ||
      Path(".").IsWithin(path)) {
    return UsageError(
        "{} is a mount point or holds the working directory, so it cannot be replaced "
        "in one step; name a new directory inside it",
        path);
  }
  HB_ASSIGN(const std::vector<FileStatus> entries, LocalFiles().List(path));
  if (entries.empty()) return false;
  if (!overwrite) {
    return UsageError(
        "{} is not empty; name a new directory, or give --overwrite to replace an "
        "earlier output",
        path);
  }
  HB_TRY(CheckHoldsOnlyOutput(path));
  return true;
}

Result<LocalFile> Lock(const std::string& work, const std::string& path) {
  HB_TRY(CreateDirectories(work));
  // The contents of `work` get removed, so it must not be a symbolic link to another directory.
  HB_TRY(LocalFile::Open(work, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).status());
  chmod(work.c_str(), S_IRWXU);  // The result is ignored, since some file systems have no modes.
  HB_ASSIGN(LocalFile lock, LocalFile::Open(work + "/lock", O_RDWR | O_CREAT | O_NOFOLLOW));
  struct stat facts{};
  if (!lock.TryLock() || (fstat(lock.descriptor(), &facts) == 0 && facts.st_nlink == 0)) {
    return IoError("another hbulk job is writing {}; wait for it, or name another directory", path);
  }
  return lock;
}

// On a file system that cannot exchange names, Commit renames twice, and a job can die between the
// renames. This then moves the earlier output back to `path`, and returns whether it did.
Result<bool> SettleEarlierOutput(const std::string& work, const std::string& path) {
  const std::string aside = work + "/old";
  const bool stranded = LocalFiles().Stat(aside).ok() && LocalFiles().Stat(work + "/new").ok();
  HB_TRY(stranded ? Rename(aside, path) : RemoveTree(aside));
  return stranded;
}

}  // namespace

Status OutputDirectory::Check(const std::string& path, bool overwrite,
                              std::span<const FileStatus> inputs) {
  if (path.empty()) return UsageError("name the output directory with -o");
  HB_ASSIGN(const bool replaces, CheckTarget(Path(path).Resolved(), overwrite));
  if (!replaces) return {};
  for (const FileStatus& input : inputs) {
    if (input.path.IsWithin(path)) {
      return UsageError("--overwrite would remove the input {}; name another directory",
                        input.path);
    }
  }
  return {};
}

Result<std::unique_ptr<OutputDirectory>> OutputDirectory::Prepare(
    const std::string& path, bool overwrite, std::span<const FileStatus> inputs) {
  HB_TRY(Check(path, overwrite, inputs));
  const Path resolved = Path(path).Resolved();
  const Path work = HiddenSibling(resolved);
  HB_ASSIGN(LocalFile lock, Lock(work, path));
  std::unique_ptr<OutputDirectory> output(
      new OutputDirectory(resolved, work, std::move(lock), overwrite));
  HB_ASSIGN(const bool restored, SettleEarlierOutput(work, resolved));
  if (restored) HB_TRY(Check(path, overwrite, inputs));
  HB_TRY(RemoveTree(output->staging()));
  HB_TRY(CreateDirectories(output->staging()));
  // The new directory takes the group and mode of the one that it replaces, to stay as private.
  if (struct stat earlier{}; stat(resolved.text().c_str(), &earlier) == 0) {
    const bool same_group =
        chown(output->staging().c_str(), static_cast<uid_t>(-1), earlier.st_gid) == 0;
    if (chmod(output->staging().c_str(),
              (earlier.st_mode | S_IRWXU) & (same_group ? 07777 : 0707)) != 0) {
      return SystemError("set the mode of", output->staging());
    }
  }
  return output;
}

OutputDirectory::~OutputDirectory() {
  // The lock goes last. What cannot be removed now, the next job on this path removes.
  if (!SettleEarlierOutput(work_, path_).ok()) return;
  std::error_code ignored;
  for (const char* name : {"/new", "/lock"}) fs::remove_all(work_ + name, ignored);
  fs::remove(work_, ignored);
}

Status MoveForeignFiles(const FileSystem& files, std::span<const Output::ForeignFile> foreign,
                        const Path& directory) {
  constexpr size_t kMovesAtOnce = 16;
  std::set<Path> families;
  for (const auto& [path, name] : foreign) families.insert((directory / name).Parent());
  for (const Path& family : families) {
    if (files.capabilities().atomic_upload) break;  // An object needs no directory.
    HB_TRY(files.capabilities().system_calls ? CreateDirectories(family)
                                             : files.MakeDirectory(family));
  }
  return ParallelFor(kMovesAtOnce, foreign.size(), [&](size_t i) -> Status {
    HB_ASSIGN(const bool moved, files.Move(foreign[i].path, directory / foreign[i].name));
    if (moved) return {};
    return IoError(
        "{} is not there; the output must be on HDFS or S3, or on a file system that all the "
        "machines "
        "share",
        foreign[i].path);
  });
}

Status OutputDirectory::Commit(const Manifest& manifest, std::span<const std::string> splits,
                               std::span<const ForeignFile> foreign) {
  HB_TRY(MoveForeignFiles(LocalFiles(), foreign, staging()));
  const auto staged = [&](std::string_view name) { return StrFormat("{}/{}", staging(), name); };
  HB_TRY(WriteFileDurably(staged(Manifest::kFileName), manifest.ToJson()));
  if (!splits.empty()) {
    HB_TRY(WriteFileDurably(staged(Manifest::kSplitsFileName), FormatSplits(splits)));
  }
  std::set<std::string_view> directories = {"."};
  for (const OutputFile& file : manifest.files) directories.insert(file.family);
  for (const std::string_view directory : directories) HB_TRY(SyncDirectory(staged(directory)));

  HB_TRY(CheckInterrupt());
  // The target may have changed during a long job.
  HB_ASSIGN(const bool replaces, CheckTarget(path_, overwrite_));
  if (replaces && manifest.files.empty()) {
    return InputError("the input has no cells, so the earlier output in {} was kept", path_);
  }
  if (!replaces || !TryExchange(staging(), path_)) {
    // NFS cannot exchange names, so there the directory is absent for a moment.
    if (replaces) HB_TRY(Rename(path_, work_ + "/old"));
    HB_TRY(Rename(staging(), path_));
  }
  return SyncDirectory(Path(path_).Parent());
}

}  // namespace hbulk
