#include "jobs/output/uploaded_output.h"

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/random_name.h"
#include "loader/leftovers.h"
#include "loader/stager.h"
#include "store/write/output_directory.h"

namespace hbulk {
namespace {

Status CheckAbsent(const FileSystem& files, const Path& path) {
  HB_ASSIGN(const bool exists, files.Exists(path));
  return exists ? UsageError("{} exists; remove it, or name another directory", path) : Status();
}

// Whether this user may make `path`, which is a new name.
Status CheckCanMake(const FileSystem& files, const Path& path) {
  HB_TRY(files.MakeDirectory(path));
  return files.Remove(path);
}

class UploadedOutput final : public Output {
 public:
  UploadedOutput(const FileSystem& files, Path path, Path hidden, ScratchDirectory scratch,
                 std::unique_ptr<Output> local)
      : files_(files),
        path_(std::move(path)),
        hidden_(std::move(hidden)),
        scratch_(std::move(scratch)),
        local_(std::move(local)) {}

  static Path LocalPath(const ScratchDirectory& scratch) { return scratch.path() / "out"; }

  std::string staging() const override { return local_->staging(); }

  Status Commit(const Manifest& manifest, std::span<const std::string> splits,
                std::span<const ForeignFile> foreign) override {
    // The local commit syncs each family's directory, even if all of its files are foreign.
    for (const OutputFile& file : manifest.files)
      HB_TRY(CreateDirectories(staging() + "/" + file.family));
    HB_TRY(local_->Commit(manifest, splits, {}));
    Status status = Publish(foreign);
    if (!status.ok()) (void)files_.Remove(hidden_);
    return status;
  }

 private:
  Status Publish(std::span<const ForeignFile> foreign) const {
    constexpr size_t kUploadsAtOnce = 8;
    const Path local = LocalPath(scratch_);
    HB_ASSIGN(std::vector<FileStatus> entries, LocalFiles().List(local));
    for (size_t i = 0, count = entries.size(); i < count; ++i) {
      if (!entries[i].is_directory) continue;
      HB_ASSIGN(const std::vector<FileStatus> family, LocalFiles().List(entries[i].path));
      entries.append_range(family);
    }
    HB_TRY(files_.MakeDirectory(hidden_));
    HB_TRY(ParallelFor(kUploadsAtOnce, entries.size(), [&](size_t i) -> Status {
      if (entries[i].is_directory) return {};
      HB_ASSIGN(const std::unique_ptr<RandomAccessFile> file, LocalFiles().Open(entries[i].path));
      return files_.Upload(*file, hidden_ / entries[i].path.Below(local), {});
    }));
    HB_TRY(MoveForeignFiles(files_, foreign, hidden_));
    // If the target exists as a directory, HDFS would move the upload into it.
    HB_TRY(CheckAbsent(files_, path_));
    HB_ASSIGN(const bool moved, files_.Move(hidden_, path_));
    return moved ? Status() : IoError("{} has vanished", hidden_);
  }

  const FileSystem& files_;
  Path path_;
  Path hidden_;  // The name under which it is uploaded.
  ScratchDirectory scratch_;
  std::unique_ptr<Output> local_;
};

}  // namespace

Result<std::unique_ptr<Output>> PrepareUploadedOutput(const Cluster& cluster, Path path,
                                                      const std::string& local_parent,
                                                      bool dry_run) {
  HB_ASSIGN(const FileSystem* files, cluster.FileSystemOf(path));
  if (!files->capabilities().atomic_rename) {
    return UnsupportedError("{} cannot be committed in one step; name another directory", path);
  }
  HB_TRY(CheckAbsent(*files, path));
  Path parent = path.Parent();
  if (dry_run) {
    HB_ASSIGN(parent, files->NearestExisting(parent));
  }
  Path hidden = parent / (std::string(kUploadPrefix) + RandomName());
  if (dry_run) {
    HB_TRY(CheckCanMake(*files, hidden));
    return nullptr;
  }
  HB_ASSIGN(ScratchDirectory scratch, ClaimScratch(cluster, local_parent));
  HB_TRY(WriteFileDurably(scratch.path() / kStagingNote, hidden.text()));
  HB_TRY(CheckCanMake(*files, hidden));
  HB_ASSIGN(auto local,
            OutputDirectory::Prepare(UploadedOutput::LocalPath(scratch), /*overwrite=*/false, {}));
  return std::make_unique<UploadedOutput>(*files, std::move(path), std::move(hidden),
                                          std::move(scratch), std::move(local));
}

}  // namespace hbulk
