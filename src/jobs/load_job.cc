#include "hbulk/jobs/load_job.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/stopwatch.h"
#include "hbulk/base/text.h"
#include "hbulk/jobs/load_checks.h"
#include "hbulk/jobs/load_resume.h"
#include "hbulk/jobs/put_files.h"
#include "hbulk/jobs/resume_command.h"
#include "hbulk/jobs/rewrite.h"
#include "hbulk/jobs/table_settings.h"
#include "hbulk/loader/atomic_table.h"

namespace hbulk {

LoadJob::LoadJob(LoadOptions options, const Cluster& cluster, std::unique_ptr<Stager> stager)
    : options_(std::move(options)), cluster_(cluster), stager_(std::move(stager)) {
  std::string& directory = options_.directory;
  while (directory.size() > 1 && directory.ends_with('/')) directory.pop_back();
}

Result<LoadSummary> LoadJob::Run() {
  const Stopwatch clock;
  HB_TRY(Execute());
  if (read_back_) {
    HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
    HB_ASSIGN(const TableName table, TableName::Parse(summary_.table));
    const Result<uint64_t> found = read_back_->Check(*catalog, table);
    if (!found.ok()) return InputError("the cells are loaded, but {}", found.status().message());
    summary_.cells_verified = *found;
    if (*found == 0)
      summary_.report.notes.insert(
          "--verify had nothing to read back: no sampled row has a live cell.");
  }
  summary_.seconds = clock.Seconds();
  return summary_;
}

Status LoadJob::Execute() {
  const Destination& destination = options_.destination;
  HB_ASSIGN(options_.resources, ResolveResources(options_.resources));
  HB_ASSIGN(const FileStatus top, cluster_.Stat(options_.directory));
  if (!top.is_directory)
    return UsageError("{} is a file; name a directory laid out as DIR/FAMILY/FILE", top.path);
  HB_ASSIGN(descriptor_, CheckDestination(cluster_, destination));
  HB_ASSIGN(table_, TableName::Parse(destination.table));
  summary_.table = table_.ToString();
  if (destination.method == LoadMethod::kBulk) HB_TRY(OpenJournal());
  if (options_.dry_run) return DescribePlan();
  if (destination.method == LoadMethod::kPuts) {
    HB_TRY(PutCells());
  } else {
    HB_TRY(destination.atomic ? LoadAtomically() : LoadInBulk());
  }
  return options_.move ? RemoveSources() : Status();
}

Status LoadJob::OpenJournal() {
  HB_ASSIGN(const std::string path,
            options_.journal.empty() ? DefaultJournal(options_.directory) : options_.journal);
  summary_.journal = path;
  HB_ASSIGN(journal_, options_.dry_run ? Journal::Peek(path) : Journal::Open(path));
  return {};
}

Status LoadJob::ReadSources(bool complete) {
  HB_ASSIGN(sources_, LoadSources::Read(cluster_, options_.directory, complete));
  summary_.source_files = sources_->files.size();
  summary_.cells = sources_->cells;
  if (complete) HB_TRY(CheckForDamage());
  if (!options_.destination.verify || options_.dry_run) return {};
  HB_ASSIGN(const std::vector<StoreFile> files, OpenLoadFiles(cluster_, sources_->files));
  HB_ASSIGN(read_back_, ReadBack::Sample(files));
  return {};
}

bool LoadJob::HasSourcesOfJob() const {
  const bool apart = !IsLocalPath(options_.directory) || !options_.journal.empty();
  return AreFilesOf(journal_->job(), sources_->WithRelativePaths(), apart);
}

Status LoadJob::CheckForDamage() {
  // Handing files over on HDFS is worth having because it reads none of them.
  if (trusts_files_ || (options_.move && !IsLocalPath(options_.directory))) return {};
  return sources_->CheckForDamage(cluster_, options_.progress);
}

// Requires the sources, and a table that nothing of them has been loaded into.
Status LoadJob::CheckTable() {
  HB_ASSIGN(TableDescriptor added,
            FamiliesToAdd(*descriptor_, options_.destination, options_.files));
  if (!added.families.empty() && !options_.dry_run) {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_TRY(hbase->master().AddFamilies(added));
  }
  const NewTableOptions& wanted = options_.destination.new_table;
  if (!summary_.created && added.families.empty() && !options_.destination.atomic &&
      (wanted.versions || wanted.ttl_seconds))
    summary_.report.notes.insert(
        "The table was there already, so --versions and --ttl were not applied.");
  descriptor_->families.merge(added.families);
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  FileSettings settings;
  AdoptFamilies(*descriptor_, config->site, settings);
  for (const auto& [family, options] : sources_->families) HB_TRY(settings.For(family).status());
  if (!summary_.created) NoteHiddenVersions();
  if (!sources_->markers_dropped || options_.destination.allow_dropped_markers) return {};
  TableScan any{.raw = true, .rows_per_call = 1};
  for (const auto& [family, options] : sources_->families) any.columns.push_back({family});
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
  return catalog->Scan(table_, any, [&](std::span<const Cell> cells) -> Result<bool> {
    if (cells.empty()) return true;
    return UsageError(
        "{} comes from a major compaction, which dropped its delete markers, and {} has data "
        "that they may have deleted; load into an empty table, or give --allow-dropped-markers",
        options_.directory, summary_.table);
  });
}

void LoadJob::NoteHiddenVersions() {
  for (const auto& [name, family] : descriptor_->families) {
    const uint32_t kept = RulesOf(family).max_versions;
    const auto has_more = [&name = name, kept](const OutputFile& file) {
      return file.family == name && file.versions > kept;
    };
    if (std::ranges::none_of(sources_->listed, has_more)) continue;
    summary_.report.notes.insert(
        StrFormat("The family {} keeps {}, so older ones in the data do not show.", Quote(name),
                  CountOf(kept, "version")));
  }
}

Status LoadJob::CreateTable() {
  std::map<std::string, FileOptions> families;
  for (const std::vector<std::string>* list :
       {&options_.families, &options_.destination.added_families}) {
    for (const std::string& family : *list) {
      HB_ASSIGN(families[family], options_.files.For(family));
    }
  }
  for (const auto& [family, options] : sources_->families) {
    HB_ASSIGN(families[family], options_.files.For(family, options));
  }
  if (families.empty())
    return InputError("there are no cells, and so no families to make a table of");
  HB_ASSIGN(const std::vector<std::string> splits, sources_->SuggestSplits(cluster_));
  summary_.created = true;
  summary_.table_regions = splits.size() + 1;
  NewTableOptions settings = options_.destination.new_table;
  if (const uint32_t needed = VersionsNeeded(sources_->listed); !settings.versions && needed > 1) {
    settings.versions = needed;
    summary_.report.notes.insert(StrFormat(
        "The table keeps {} versions, as the data has that many; --versions sets another.",
        FormatCount(needed)));
  }
  if (options_.dry_run) return {};
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
  TableDescriptor table = NewDescriptor(table_, families, settings);
  if (options_.destination.atomic) table.attributes.values[AtomicTable::kMark] = table_.qualifier;
  const Status created = catalog->Create(table, splits);
  // The master may still have been working on the request of a run that was killed.
  if (created.code() != Status::Code::kExists)
    HB_TRY(created.Within("cannot create " + table_.ToString()));
  HB_TRY(catalog->Regions(table_).status());
  HB_ASSIGN(descriptor_, DescribeExisting(cluster_, table_.ToString()));
  return {};
}

Status LoadJob::DescribePlan() {
  std::vector<Region> regions;
  bool resumes = false;
  if (descriptor_ && journal_ != nullptr) {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_ASSIGN(const TableIdentity identity, IdentityOf(*hbase, table_, regions));
    resumes = journal_->Resume(identity);
  }
  HB_TRY(ReadSources(!resumes));
  resumes = resumes && HasSourcesOfJob();
  if (descriptor_ && options_.destination.atomic) return TableExistsAlready(table_);
  if (!resumes) HB_TRY(descriptor_ ? CheckTable() : CreateTable());
  if (journal_ == nullptr) return {};
  HB_TRY(
      OpenStaging(cluster_, options_.destination, descriptor_.has_value(), LocalParent()).status());
  if (!descriptor_) {
    HB_ASSIGN(const std::vector<std::string> splits, sources_->SuggestSplits(cluster_));
    for (const std::string& split : splits) regions.push_back({split});
  } else {
    summary_.table_regions = regions.size();
  }
  const LoadPlan plan = LoadPlan::Make(sources_->files, regions,
                                       resumes ? journal_->job().loaded : std::vector<RowRange>());
  summary_.already_loaded = resumes && journal_->job().done;
  summary_.report.regions = plan.calls.size();
  summary_.report.files_cut = plan.to_cut.size();
  for (const LoadPlan::Call& call : plan.calls) summary_.report.files += call.files.size();
  return {};
}

Status LoadJob::PutCells() {
  HB_TRY(ReadSources(true));
  HB_TRY(descriptor_ ? CheckTable() : CreateTable());
  HB_ASSIGN(ThriftCatalog* const gateway, cluster_.thrift());
  HB_ASSIGN(const std::vector<Region> regions, gateway->Regions(table_));
  summary_.table_regions = regions.size();
  HB_ASSIGN(const std::vector<StoreFile> files, OpenLoadFiles(cluster_, sources_->files));
  return PutFiles(files, *gateway, table_, options_.progress);
}

Status LoadJob::LoadAtomically() {
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  AtomicTable atomic(*hbase, *journal_, table_);
  HB_ASSIGN(const std::optional<TableName> understudy, atomic.Begin());
  summary_.already_loaded = !understudy;
  Status status;
  if (understudy) {
    table_ = *understudy;
    options_.destination.table = table_.ToString();
    HB_ASSIGN(descriptor_, hbase->Describe(table_));
    status = LoadInBulk();
    summary_.already_loaded = false;
    summary_.created = true;
  } else {
    HB_TRY(ReadSources(false));
    if (!journal_->Resume(atomic.understudy().ToString()) || !HasSourcesOfJob())
      return TableExistsAlready(table_);
  }
  if (status.ok()) status = atomic.Publish();
  if (status.ok() || !descriptor_) return status;
  return {Status::Code::kPartial, StrFormat("{}\nWhat has been loaded is in the table {}.",
                                            status.message(), table_.ToString())};
}

Status LoadJob::LoadInBulk() {
  if (!descriptor_) {
    HB_TRY(ReadSources(true));
    if (stager_ == nullptr) {
      HB_ASSIGN(stager_, OpenStaging(cluster_, options_.destination, false, LocalParent()));
    }
    HB_TRY(CreateTable());
  }
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  std::vector<Region> regions;
  HB_ASSIGN(const TableIdentity identity, IdentityOf(*hbase, table_, regions));
  summary_.table_regions = regions.size();
  Loader loader(cluster_, *hbase, *journal_,
                {.table = table_,
                 .move = options_.move,
                 .renames_prove = RenamesProveALoad(*descriptor_, config->site),
                 .cut = std::bind_front(&LoadJob::Cut, this),
                 .progress = options_.progress},
                summary_.report);
  const Result<bool> resumes = ResumeOrBegin(loader, identity);
  if (!journal_->Resume(identity)) return resumes.status();
  const Journal::Job& job = journal_->job();
  summary_.already_loaded = resumes.ok() && job.done;
  Status status = !resumes.ok() || job.done ? resumes.status() : SendFiles(loader);
  if (status.ok() && !job.done) status = journal_->RecordDone();
  if (status.ok()) status = journal_->Sync();
  if (const Status tidied = loader.Tidy(); !tidied.ok()) {
    summary_.report.notes.insert(
        StrFormat("Temporary files remain until this is run again: {}", tidied.message()));
  }
  if (status.ok() || job.done || (job.loaded.empty() && job.open_calls.empty())) return status;
  return {Status::Code::kPartial, std::string(status.message())};
}

// Returns whether an earlier job goes on.
Result<bool> LoadJob::ResumeOrBegin(Loader& loader, const TableIdentity& identity) {
  if (journal_->Resume(identity)) {
    HB_TRY(loader.Recover());
    HB_TRY(ReadSources(false));
    const Journal::Job& job = journal_->job();
    if (HasSourcesOfJob()) {
      summary_.resumed = !job.done && !job.loaded.empty();
      if (!job.done) HB_TRY(CheckForDamage());
      return true;
    }
    if (!job.done && !job.loaded.empty()) {
      return InputError(
          "the files in {} have changed since they were partly loaded; put them back, or "
          "remove the journal and any _manifest.json to load what is there now",
          options_.directory);
    }
    HB_TRY(loader.Tidy());
    sources_.reset();
  }
  if (!sources_) HB_TRY(ReadSources(true));
  HB_TRY(CheckTable());
  HB_TRY(journal_->Begin(identity, sources_->WithRelativePaths()));
  return false;
}

Status LoadJob::SendFiles(Loader& loader) {
  if (stager_ == nullptr) {
    HB_ASSIGN(stager_, OpenStaging(cluster_, options_.destination, true, LocalParent()));
  }
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_ASSIGN(const std::string token, hbase->PrepareBulkLoad(table_));
  std::vector<LoadFile> files = sources_->files;
  // The loader knows a file on HBase's own file system by its full URI.
  if (!IsLocalPath(options_.directory)) {
    HB_ASSIGN(const bool shared, cluster_.IsOnSameHdfs(options_.directory, token));
    for (LoadFile& file : files) file.path = shared ? stager_->files().UriOf(file.path) : file.path;
  }
  return loader.Run(std::move(files), token, *stager_);
}

Result<std::vector<LoadFile>> LoadJob::Cut(std::span<const LoadFile> files,
                                           std::span<const std::string> boundaries) {
  if (!pieces_) {
    HB_ASSIGN(pieces_, ScratchDirectory::Create(LocalParent()));
  }
  const RewritePlan plan{.directory = StrFormat("{}/{}", pieces_->path(), cuts_++),
                         .tmp_dir = LocalParent(),
                         .splits = {boundaries.begin(), boundaries.end()},
                         .max_file_size = RegionOptions().max_file_size,
                         .settings = options_.files,
                         .now = NowMillis(),
                         .progress = options_.progress};
  HB_ASSIGN(const std::vector<StoreFile> opened, OpenLoadFiles(cluster_, files));
  HB_ASSIGN(const Rewritten rewritten, Rewrite(opened, plan, MemoryPlan(options_.resources)));
  std::vector<LoadFile> pieces;
  for (const OutputFile& file : rewritten.manifest.files) {
    pieces.push_back({plan.directory + "/" + file.path(), file.family, file.first_row,
                      file.last_row, file.size});
  }
  return pieces;
}

// Those that were handed over are gone already.
Status LoadJob::RemoveSources() {
  if (!sources_) return {};
  HB_ASSIGN(const SharedFileSystem* files, cluster_.FileSystemOf(options_.directory));
  HB_ASSIGN(const std::vector<FileStatus> left, FindFiles(*files, {&options_.directory, 1}));
  std::set<std::string> ours(sources_->empty_files.begin(), sources_->empty_files.end());
  for (const LoadFile& file : sources_->files) ours.insert(file.path);
  for (const FileStatus& file : left) {
    if (ours.contains(file.path)) HB_TRY(files->Remove(file.path));
  }
  return {};
}

std::string LoadJob::LocalParent() const {
  if (!options_.resources.tmp_dir.empty()) return options_.resources.tmp_dir;
  return IsLocalPath(options_.directory) ? ParentOf(options_.directory) : ".";
}

Result<LoadSummary> Load(const LoadOptions& options) {
  const Cluster cluster(options.cluster);
  Result<LoadSummary> summary = LoadJob(options, cluster, nullptr).Run();
  if (summary.status().code() != Status::Code::kPartial) return summary;
  return Status(Status::Code::kPartial,
                StrFormat("{}\nThe load is unfinished. To finish it, run:\n  {}",
                          summary.status().message(), ResumeCommand(options)));
}

}  // namespace hbulk
