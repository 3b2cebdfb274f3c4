#include <atomic>

#include "hbulk/base/errors.h"
#include "hbulk/base/random_name.h"
#include "hbulk/base/stopwatch.h"
#include "hbulk/jobs/build_job.h"
#include "hbulk/jobs/import_job.h"
#include "hbulk/jobs/load_checks.h"
#include "hbulk/jobs/load_job.h"
#include "hbulk/jobs/prepare_output.h"
#include "hbulk/jobs/resume_command.h"
#include "hbulk/jobs/table_settings.h"
#include "hbulk/loader/atomic_table.h"

namespace hbulk {

namespace {

// An import that is killed while it builds leaves copies on HBase's file system. A note in its
// scratch directory lets the next one remove them.
Result<ScratchDirectory> ClaimScratch(const Cluster& cluster, const std::string& parent,
                                      const Stager* stager) {
  const std::string note = "/staging";
  const auto remove_copies = [&](const std::string& abandoned) {
    const Result<std::string> path = ReadSmallFile(LocalFiles(), abandoned + note, 64 * kKiB);
    if (!path.ok() || !IsStagingDirectory(*path)) return;
    (void)RemoveDirectory(cluster, *path);
  };
  HB_TRY(CreateDirectories(parent));
  HB_ASSIGN(ScratchDirectory scratch, ScratchDirectory::Create(parent, remove_copies));
  if (stager != nullptr) HB_TRY(WriteFileDurably(scratch.path() + note, stager->directory()));
  return scratch;
}

}  // namespace

Status FitToDestination(const Cluster& cluster, const Destination& destination,
                        const std::optional<TableDescriptor>& table, BuildOptions& build) {
  if (table && destination.atomic) return TableExistsAlready(table->name);
  build.create = destination.create;
  std::optional<TableDescriptor> future = table;
  if (future) {
    HB_ASSIGN(TableDescriptor added, FamiliesToAdd(*table, destination, build.output.files));
    future->families.merge(added.families);
  }
  HB_TRY(FitToTable(cluster, future, build));
  if (const std::optional<uint32_t> ttl = destination.new_table.ttl_seconds; ttl && !table) {
    build.policy.expired_before[""] = NowMillis() - int64_t{*ttl} * 1000;
  }
  return {};
}

std::string NameImportDirectory(const std::string& parent) {
  return parent + "/hbulk-import-" + RandomName().substr(0, 12);
}

Status RemoveDirectory(const Cluster& cluster, const std::string& path) {
  HB_ASSIGN(const SharedFileSystem* files, cluster.FileSystemOf(path));
  return files->Remove(path);
}

Result<LoadSummary> LoadBuilt(const Cluster& cluster, const LoadOptions& load,
                              std::unique_ptr<Stager> stager, bool temporary) {
  LoadJob job(load, cluster, std::move(stager));
  job.SkipChecksums();
  Result<LoadSummary> loaded = job.Run();
  // Bad input here is no cells at all, or cells that --verify finds hidden. Loading again cures
  // neither.
  if (!loaded.ok() && loaded.status().code() != Status::Code::kBadInput) {
    const bool partial = loaded.status().code() == Status::Code::kPartial;
    return Status(
        partial ? Status::Code::kPartial : Status::Code::kIo,
        StrFormat("{}\nThe files are built, and {} loaded. To finish, run:\n  {}",
                  loaded.status().message(), partial ? "partly" : "not yet", ResumeCommand(load)));
  }
  if (temporary) HB_TRY(RemoveDirectory(cluster, load.directory));
  return loaded;
}

Result<ImportSummary> Import(const ImportOptions& options) {
  const Destination& destination = options.destination;
  BuildOptions build = options.build;
  OutputOptions& output = build.output;
  const Cluster cluster(build.cluster);
  HB_ASSIGN(const std::optional<TableDescriptor> table, CheckDestination(cluster, destination));
  HB_TRY(FitToDestination(cluster, destination, table, build));

  const bool temporary = output.directory.empty();
  const std::string directory =
      temporary ? ResolvePath(NameImportDirectory(output.resources.TmpDirOrHere()))
                : output.directory;
  std::unique_ptr<Stager> stager;
  if (destination.method == LoadMethod::kBulk) {
    HB_ASSIGN(stager, OpenStaging(cluster, destination, table.has_value(), ParentOf(directory)));
  }
  HB_ASSIGN(std::optional<ScratchDirectory> scratch,
            ClaimScratch(cluster, ParentOf(directory), stager.get()));
  if (temporary) {
    output.directory = scratch->path() + "/out";
    if (build.input.max_bad > 0 && build.input.rejects.empty() && !output.dry_run)
      build.input.rejects = directory + ".rejects";
  }
  // A failed upload must not cost the build: the load tries again, and reports it.
  std::atomic<bool> uploading = stager != nullptr;
  output.on_file = [&](const std::string& path) {
    if (uploading && !stager->Stage(path).ok()) uploading = false;
  };

  ImportSummary summary;
  HB_ASSIGN(summary.build, BuildWith(build, cluster));
  summary.load = {.table = destination.table,
                  .created = !table,
                  .cells = summary.build.cells,
                  .table_regions = summary.build.splits.size() + 1};
  if (output.dry_run) return summary;

  if (temporary) {
    HB_TRY(SharedLocalFiles().SetMode(output.directory, 0700));
    HB_TRY(Rename(output.directory, directory));
  }
  scratch.reset();  // From here on, a journal knows what there is.
  const LoadOptions load{.directory = directory,
                         .destination = destination,
                         .cluster = build.cluster,
                         .families = summary.build.families,
                         .files = options.build.output.files,
                         .resources = output.resources,
                         .progress = output.progress};
  HB_ASSIGN(summary.load, LoadBuilt(cluster, load, std::move(stager), temporary));
  return summary;
}

}  // namespace hbulk
