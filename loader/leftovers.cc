#include "loader/leftovers.h"

#include <fcntl.h>

#include "base/errors.h"
#include "base/text.h"
#include "loader/load_checks.h"
#include "loader/load_resume.h"
#include "loader/loader.h"

namespace hbulk {
namespace {

constexpr const char* kRunningMarkName = "_running";

bool IsUnlocked(const std::string& path) {
  const Result<LocalFile> file = LocalFile::Open(path, O_RDWR | O_NOFOLLOW);
  return file.ok() && file->TryLock();
}

// Settles the open calls of the table's last job, and removes its staging directories. Returns
// whether the table has a job, which is then the journal's current one.
Result<bool> SettleLastJob(const Cluster& cluster, Journal& journal, const TableName& table) {
  HB_ASSIGN(HBaseClient* const hbase, cluster.hbase());
  if (!journal.ResumeLast(hbase->cluster_id(), table.ToString())) return false;
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  HB_ASSIGN(const std::optional<TableDescriptor> descriptor, hbase->Describe(table));
  LoadReport unused;
  Loader loader(cluster, *hbase, journal,
                {.target = {table, descriptor && RenameCommitsFile(*descriptor, config->site)}},
                unused);
  HB_TRY(loader.Recover());
  HB_TRY(loader.RemoveStaging());
  return true;
}

Status ClearKilledImport(const Cluster& cluster, const std::string& directory) {
  HB_ASSIGN(const std::string path, DefaultJournal(directory));
  // The journal's lock keeps out a user who is finishing the load.
  HB_ASSIGN(const std::unique_ptr<Journal> journal, Journal::Open(path));
  HB_TRY(AbandonLoads(cluster, *journal));
  if (!journal->HasUnfinishedJob()) return RemoveTree(directory);
  return IoError("it is partly loaded; finish that with `hbulk load {} --table {}`",
                 ShellWord(directory), journal->Tables().begin()->second);
}

}  // namespace

Result<ScratchDirectory> ClaimScratch(const Cluster& cluster, const Path& parent) {
  if (!parent.is_local()) return UsageError("--tmp-dir must be a local directory");
  HB_TRY(CreateDirectories(parent));
  return ScratchDirectory::Create(parent, [&](const Path& abandoned) {
    const Result<std::string> path =
        ReadSmallFile(LocalFiles(), abandoned / kStagingNote, 64 * kKiB);
    if (!path.ok() || !(IsStagingDirectory(*path) || Path(*path).name().starts_with(kUploadPrefix)))
      return;
    // The directory holds only copies, so a failure to remove it is no reason to stop this job.
    (void)cluster.Remove(*path);
  });
}

Result<std::unique_ptr<RunningMark>> RunningMark::Set(const Path& directory,
                                                      const Path& final_name) {
  HB_ASSIGN(LocalFile lock, LocalFile::Open(directory / kRunningMarkName, O_RDWR | O_CREAT));
  lock.TryLock();
  return std::unique_ptr<RunningMark>(
      new RunningMark(final_name / kRunningMarkName, std::move(lock)));
}

RunningMark::~RunningMark() { (void)RemoveTree(path_); }

std::set<std::string> ClearKilledImports(const Cluster& cluster, const ScratchDirectory& own) {
  std::set<std::string> notes;
  const Result<std::vector<FileStatus>> siblings =
      LocalFiles().List(own.path().Resolved().Parent());
  // On a file system without locks every job looks dead, even this one, so clear nothing.
  if (!siblings.ok() || IsUnlocked(own.path() / "lock")) return notes;
  for (const FileStatus& sibling : *siblings) {
    if (!sibling.name().starts_with(kImportPrefix) || !IsUnlocked(sibling.path / kRunningMarkName))
      continue;
    if (const Status status = ClearKilledImport(cluster, sibling.path); !status.ok()) {
      notes.insert(
          StrFormat("A killed import left {}, which stays: {}", sibling.path, status.message()));
    }
  }
  return notes;
}

Status AbandonLoads(const Cluster& cluster, Journal& journal) {
  for (const auto& [id, name] : journal.Tables()) {
    HB_ASSIGN(HBaseClient* const hbase, cluster.hbase());
    if (id != hbase->cluster_id()) return IoError("its journal is for another cluster");
    HB_ASSIGN(const TableName table, TableName::Parse(name));
    HB_TRY(SettleLastJob(cluster, journal, table).status());
    AtomicTable atomic(*hbase, journal, table);
    HB_TRY(DiscardTemporaryTable(cluster, journal, atomic));
  }
  return {};
}

Status DiscardTemporaryTable(const Cluster& cluster, Journal& journal, AtomicTable& table) {
  HB_ASSIGN(const std::optional<TableName> temporary, table.Unfinished());
  if (!temporary) return {};
  HB_ASSIGN(const bool has_job, SettleLastJob(cluster, journal, *temporary));
  const bool holds_originals = has_job && journal.job().moves && !journal.job().loaded.empty();
  return holds_originals ? Status() : table.Discard();
}

}  // namespace hbulk
