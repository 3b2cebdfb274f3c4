#include "jobs/output/hdfs_output.h"

#include <set>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/random_name.h"
#include "loader/leftovers.h"
#include "loader/stager.h"

namespace hbulk {

Status MoveFiles(const SharedFileSystem& files, const HdfsOutput::Moves& moves,
                 const std::string& directory) {
  constexpr size_t kMovesAtOnce = 16;
  std::set<std::string> families;
  for (const auto& [from, to] : moves)
    families.insert(directory + "/" + to.substr(0, to.rfind('/')));
  for (const std::string& family : families) {
    HB_TRY(IsLocalPath(family) ? CreateDirectories(family) : files.MakeDirectory(family));
  }
  return ParallelFor(kMovesAtOnce, moves.size(), [&](size_t i) -> Status {
    HB_ASSIGN(const bool moved, files.Move(moves[i].first, directory + "/" + moves[i].second));
    return moved ? Status()
                 : IoError(
                       "{} is not there; the output must be on HDFS, or on a file system that all "
                       "the machines share",
                       moves[i].first);
  });
}

Result<HdfsOutput> HdfsOutput::Prepare(const Cluster& cluster, OutputOptions& options) {
  std::string& directory = options.directory;
  HB_ASSIGN(const SharedFileSystem* files, cluster.FileSystemOf(directory));
  directory.erase(directory.find_last_not_of('/') + 1);
  HdfsOutput output(*files, directory);
  HB_TRY(output.CheckAbsent());
  std::string parent = directory.substr(0, directory.rfind('/'));
  if (options.dry_run) {
    HB_ASSIGN(parent, files->NearestExisting(parent));
  }
  output.hidden_ = StrFormat("{}/{}{}", parent, kUploadPrefix, RandomName());
  if (!options.dry_run) {
    HB_ASSIGN(output.scratch_, ClaimScratch(cluster, options.resources.TmpDirOrHere()));
    HB_TRY(WriteFileDurably(output.scratch_->path() + kStagingNote, output.hidden_));
  }
  HB_TRY(files->MakeDirectory(output.hidden_));
  HB_TRY(files->Remove(output.hidden_));
  directory = options.dry_run ? "" : output.local();
  return output;
}

Result<HdfsOutput> HdfsOutput::Prepare(const Cluster& cluster, BuildOptions& options) {
  HB_ASSIGN(HdfsOutput output, Prepare(cluster, options.output));
  if (options.input.max_bad > 0 && options.input.rejects.empty() && !options.output.dry_run) {
    options.input.rejects =
        StrFormat("{}-{}.rejects", FileStatus{output.path_}.name(), RandomName().substr(0, 12));
  }
  return output;
}

Status HdfsOutput::CheckAbsent() const {
  HB_ASSIGN(const bool exists, files_->Exists(path_));
  return exists ? UsageError("{} exists; remove it, or name another directory", path_) : Status();
}

Status HdfsOutput::Commit(const Moves& adopted) const {
  const auto publish = [&]() -> Status {
    HB_TRY(Upload(hidden_));
    HB_TRY(MoveFiles(*files_, adopted, hidden_));
    // If the target exists as a directory, HDFS would move the upload into it.
    HB_TRY(CheckAbsent());
    HB_ASSIGN(const bool moved, files_->Move(hidden_, path_));
    return moved ? Status() : IoError("{} has vanished", hidden_);
  };
  Status status = publish();
  if (!status.ok()) (void)files_->Remove(hidden_);
  return status;
}

Status HdfsOutput::Upload(const std::string& to) const {
  constexpr size_t kUploadsAtOnce = 8;
  HB_ASSIGN(std::vector<FileStatus> entries, LocalFiles().List(local()));
  HB_TRY(files_->MakeDirectory(to));
  for (size_t i = 0, count = entries.size(); i < count; ++i) {
    if (!entries[i].is_directory) continue;
    HB_ASSIGN(const std::vector<FileStatus> family, LocalFiles().List(entries[i].path));
    entries.insert(entries.end(), family.begin(), family.end());
  }
  return ParallelFor(kUploadsAtOnce, entries.size(), [&](size_t i) -> Status {
    if (entries[i].is_directory) return {};
    HB_ASSIGN(const std::unique_ptr<RandomAccessFile> file, LocalFiles().Open(entries[i].path));
    return files_->Upload(*file, to + entries[i].path.substr(local().size()));
  });
}

}  // namespace hbulk
