#include "loader/load_job.h"

#include <algorithm>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "hbase/find_table.h"
#include "loader/evidence.h"
#include "loader/leftovers.h"
#include "loader/load_checks.h"
#include "loader/load_resume.h"
#include "loader/put_files.h"
#include "loader/resume_command.h"
#include "loader/row_deletes.h"
#include "store/rewrite.h"
#include "store/table/table_settings.h"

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
    if (*found == 0 && sources_->files.empty() && options_.move &&
        (summary_.already_loaded || summary_.resumed)) {
      summary_.report.notes.insert(
          "An earlier run moved every file, so --verify had none to read.");
    } else if (*found == 0) {
      return InputError(
          "the load is complete, but --verify has nothing to read back, since {}; leave out "
          "--verify",
          sources_->files.empty() ? "the directory has no cells"
                                  : "the sampled cells have expired");
    }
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
  if (options_.dry_run) return {};
  HB_TRY(AddRowDeletes());
  if (!options_.destination.verify) return {};
  HB_ASSIGN(const std::vector<StoreFile> files, OpenLoadFiles(cluster_, AllFiles()));
  HB_ASSIGN(read_back_, ReadBack::Sample(files, options_.resources));
  return {};
}

Status LoadJob::AddRowDeletes() {
  row_deletes_.clear();
  // An import has built for all of the table's families, and a new table has nothing to delete.
  if (!sources_->manifest.deletes_rows || trusts_files_ || !descriptor_ || atomic_) return {};
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  FileSettings settings = options_.files;
  AdoptFamilies(*descriptor_, config->site, settings);
  std::set<std::string> families;
  for (const auto& [name, family] : descriptor_->families) families.insert(name);
  if (families.size() < 2) return {};
  HB_ASSIGN(const std::vector<StoreFile> files, OpenLoadFiles(cluster_, sources_->files));
  HB_ASSIGN(const std::string directory, NewPiecesDirectory());
  HB_TRY(CompleteRowDeletes(files, families, settings, options_.resources, directory));
  HB_ASSIGN(row_deletes_, ReadPieces(directory));
  return {};
}

std::vector<LoadFile> LoadJob::AllFiles() const {
  std::vector<LoadFile> files = sources_->files;
  files.insert(files.end(), row_deletes_.begin(), row_deletes_.end());
  return files;
}

// Whether the table is the one that the journal's current job was for, and still has the files that
// the job loaded.
Result<bool> LoadJob::TableHoldsJob() const {
  if (!descriptor_) return false;
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  std::vector<Region> regions;
  HB_ASSIGN(const TableIdentity identity, IdentityOf(*hbase, table_, regions));
  if (!journal_->job().identity.Matches(identity)) return false;
  const Result<bool> lost = HasLostFilesOf(*hbase, *descriptor_, journal_->job());
  // A user may load without the right to read. Then the table's identity has to be enough.
  if (lost.status().code() == Status::Code::kDenied) return true;
  HB_TRY(lost.status());
  return !*lost;
}

bool LoadJob::HasSourcesOfJob() const {
  const bool apart = !IsLocalPath(options_.directory) || !options_.journal.empty();
  return SourcesMatchJournal(journal_->job(), sources_->WithRelativePaths(), apart);
}

Status LoadJob::CheckForDamage() {
  if (trusts_files_) return {};
  return sources_->CheckForDamage(cluster_, options_.progress);
}

// Adds the families of --add-families, and checks that the table suits the sources. Requires that
// the sources have been read, and that none of them has been loaded.
Status LoadJob::CheckTable() {
  HB_ASSIGN(const TableDescriptor added,
            FamiliesToAdd(*descriptor_, options_.destination, options_.files));
  if (!added.families.empty() && options_.destination.method == LoadMethod::kPuts) {
    return UsageError(
        "hbulk adds no family through a Thrift gateway; in HBase's shell, run: alter '{}', {}",
        summary_.table, Quote(added.families.begin()->first));
  }
  const NewTableOptions& wanted = options_.destination.new_table;
  if (!summary_.created && added.families.empty() && !options_.destination.atomic &&
      wanted.versions)
    summary_.report.notes.insert(
        "The table was there already, so --versions and --ttl were not applied.");
  descriptor_->families.insert(added.families.begin(), added.families.end());
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  FileSettings settings;
  AdoptFamilies(*descriptor_, config->site, settings);
  for (const auto& [family, options] : sources_->families) HB_TRY(settings.For(family).status());
  if (!summary_.created) HB_TRY(CheckVersions());
  if (!added.families.empty() && !options_.dry_run) {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_TRY(hbase->master().AddFamilies(added));
  }
  if (!sources_->manifest.markers_dropped || options_.destination.allow_dropped_markers) return {};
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

// Fails if a family keeps fewer versions than the data has, and either hbulk only assumed that
// limit, or --versions or the table that the cells came from asks for more. A limit that the
// table's owner chose applies as it does to Puts, with at most a note.
Status LoadJob::CheckVersions() {
  std::optional<std::map<std::string, uint32_t>> present;
  for (const auto& [name, family] : descriptor_->families) {
    const uint32_t kept = RulesOf(family).max_versions;
    uint32_t wanted = kept == 1 && family.values.contains(kAssumedVersionsMark) ? UINT32_MAX : kept;
    if (const auto& rules = sources_->manifest.source_rules; rules.contains(name))
      wanted = rules.at(name).max_versions;
    wanted = options_.destination.new_table.versions.value_or(wanted);
    if (wanted <= kept && sources_->manifest.files.empty()) continue;
    if (!present) {
      HB_ASSIGN(present, sources_->CountVersions(cluster_, options_.resources));
    }
    if (const uint32_t needed = std::min(wanted, (*present)[name]); needed > kept) {
      return UsageError(
          "the family {0} of {1} keeps {2}, and would drop the rest of the {3} that the data has; "
          "to accept that, give --create --versions {4}, or else run in HBase's shell: alter "
          "'{1}', NAME => {0}, VERSIONS => {3}",
          Quote(name), summary_.table, CountOf(kept, "version"), needed, kept);
    }
    if ((*present)[name] <= kept) continue;
    summary_.report.notes.insert(
        StrFormat("The family {} keeps {}, so older ones in the data do not show.", Quote(name),
                  CountOf(kept, "version")));
  }
  return {};
}

Result<TableDescriptor> LoadJob::DescribeNewTable() {
  const auto& source_rules = sources_->manifest.source_rules;
  std::map<std::string, FileOptions> families;
  for (const std::vector<std::string>* list :
       {&options_.families, &options_.destination.added_families}) {
    for (const std::string& family : *list) {
      HB_ASSIGN(families[family], options_.files.For(family));
    }
  }
  for (const auto& [family, rules] : source_rules) {
    HB_ASSIGN(families[family], options_.files.For(family));
  }
  for (const auto& [family, options] : sources_->families) {
    HB_ASSIGN(families[family], options_.files.For(family, options));
  }
  if (families.empty())
    return InputError("there are no cells, and so no families to make a table of");
  const NewTableOptions& chosen = options_.destination.new_table;
  NewTableOptions settings = chosen;
  if (!chosen.versions) {
    HB_ASSIGN(const auto present, sources_->CountVersions(cluster_, options_.resources));
    for (const auto& [family, versions] : present) {
      if (versions > settings.versions.value_or(1) && !source_rules.contains(family))
        settings.versions = versions;
    }
  }
  if (settings.versions != chosen.versions) {
    summary_.report.notes.insert(StrFormat(
        "The table keeps {} versions, as the data has that many; --versions sets another.",
        FormatCount(*settings.versions)));
  }
  TableDescriptor table = NewDescriptor(table_, families, settings);
  for (const auto& [family, rules] : source_rules)
    ApplyRules(rules, chosen, table.families[family]);
  return table;
}

Status LoadJob::CreateTable() {
  HB_ASSIGN(TableDescriptor table, DescribeNewTable());
  HB_ASSIGN(const std::vector<std::string> splits, sources_->SuggestSplits(cluster_));
  summary_.created = true;
  summary_.table_regions = splits.size() + 1;
  if (options_.dry_run) return {};
  HB_ASSIGN(Catalog* const catalog, cluster_.catalog());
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
    if (journal_->ResumeLast(identity.cluster, identity.table)) {
      HB_ASSIGN(resumes, TableHoldsJob());
    }
  }
  HB_TRY(ReadSources(!resumes));
  resumes = resumes && HasSourcesOfJob();
  if (descriptor_ && options_.destination.atomic) return TableExistsAlready(table_);
  if (!resumes) HB_TRY(descriptor_ ? CheckTable() : CreateTable());
  if (journal_ == nullptr) return {};
  HB_TRY(OpenStaging(cluster_, options_.destination, descriptor_.has_value(), LocalParent(),
                     {.dry_run = true})
             .status());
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
  HB_ASSIGN(const std::vector<StoreFile> files, OpenLoadFiles(cluster_, AllFiles()));
  return PutFiles(files, *gateway, table_, options_.progress);
}

Status LoadJob::LoadAtomically() {
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  atomic_.emplace(*hbase, *journal_, table_);
  const Status status = FillAndPublish();
  if (status.ok()) return status;
  // Another job has made the table, so the temporary one will never be needed.
  if (status.code() == Status::Code::kExists)
    HB_TRY(DiscardTemporaryTable(cluster_, *journal_, *atomic_).Within(status.message()));
  HB_ASSIGN(const std::optional<TableName> left, atomic_->Unfinished());
  if (!left || !descriptor_) return status;
  return {Status::Code::kPartial,
          StrFormat("{}\nWhat has been loaded is in the table {}.",
                    status.code() == Status::Code::kExists
                        ? StrFormat("the table {} exists, and --move has taken the files; drop "
                                    "that table to let them take its place",
                                    summary_.table)
                        : status.message(),
                    left->ToString())};
}

// Makes the temporary table the job's destination. Returns false if an earlier run has cloned it.
Result<bool> LoadJob::AimAtTemporaryTable() {
  HB_ASSIGN(const std::optional<TableName> temporary, atomic_->Begin());
  if (!temporary) return false;
  table_ = *temporary;
  options_.destination.table = table_.ToString();
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_ASSIGN(descriptor_, hbase->Describe(table_));
  return true;
}

Status LoadJob::FillAndPublish() {
  HB_ASSIGN(const bool fills, AimAtTemporaryTable());
  if (fills) {
    HB_TRY(LoadInBulk());
    summary_.created = true;
  } else {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_TRY(ReadSources(false));
    if (!journal_->ResumeLast(hbase->cluster_id(), atomic_->temporary().ToString()) ||
        !HasSourcesOfJob() || !descriptor_)
      return TableExistsAlready(table_);
    // A truncated clone still has AtomicTable::kMark, so check that the files are there too.
    const Result<bool> lost = HasLostFilesOf(*hbase, *descriptor_, journal_->job());
    if (lost.status().code() != Status::Code::kDenied) HB_TRY(lost.status());
    if (lost.ok() && *lost) return TableExistsAlready(table_);
  }
  summary_.already_loaded = !fills;
  return atomic_->Publish();
}

Result<std::unique_ptr<Loader>> LoadJob::MakeLoader() {
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  Loader::Options options{
      .target = {.table = table_,
                 .renames_prove = descriptor_ && RenameCommitsFile(*descriptor_, config->site),
                 .replicate = !options_.destination.allow_unreplicated},
      // A later run could not rebuild the row delete markers from sources that were moved.
      .move = options_.move && row_deletes_.empty(),
      .cut = std::bind_front(&LoadJob::Cut, this),
      .progress = options_.progress};
  return std::make_unique<Loader>(cluster_, *hbase, *journal_, std::move(options), summary_.report);
}

Status LoadJob::LoadInBulk() {
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  const bool has_job = journal_->ResumeLast(hbase->cluster_id(), table_.ToString());
  const Result<bool> resumes = has_job ? CanResume() : false;
  if (resumes.ok() && !*resumes) HB_TRY(BeginJob());
  HB_ASSIGN(const std::unique_ptr<Loader> loader, MakeLoader());
  const Journal::Job& job = journal_->job();
  summary_.already_loaded = resumes.ok() && job.done;
  Status status = !resumes.ok() || job.done ? resumes.status() : SendFiles(*loader);
  if (status.ok() && !job.done) status = journal_->RecordDone();
  if (status.ok()) status = journal_->Sync();
  if (const Status tidied = loader->RemoveStaging(); !tidied.ok()) {
    summary_.report.notes.insert(
        StrFormat("Temporary files remain until this is run again: {}", tidied.message()));
  }
  if (status.ok() || job.done || (job.loaded.empty() && job.open_calls.empty())) return status;
  return {Status::Code::kPartial, std::string(status.message())};
}

// Settles the open calls of the journal's current job, and reads the sources. Returns true if this
// run continues that job, and false if it must begin a new one.
Result<bool> LoadJob::CanResume() {
  HB_ASSIGN(const bool held, TableHoldsJob());
  HB_ASSIGN(const std::unique_ptr<Loader> loader, MakeLoader());
  HB_TRY(loader->Recover());
  HB_TRY(ReadSources(false));
  const Journal::Job& job = journal_->job();
  if (held && HasSourcesOfJob()) {
    summary_.resumed = !job.done && !job.loaded.empty();
    if (!job.done) HB_TRY(CheckForDamage());
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    HB_ASSIGN(const std::vector<Region> regions, hbase->Regions(table_));
    summary_.table_regions = regions.size();
    return true;
  }
  if (LacksMovedFiles(job, sources_->WithRelativePaths())) {
    return InputError(
        "--move took files from {} that are not in the table, as when a staging directory was "
        "cleared, or the table truncated or restored; put them back, or remove the journal and "
        "any _manifest.json to load what is there now",
        options_.directory);
  }
  if (held && !atomic_ && !job.done && !job.loaded.empty()) {
    return InputError(
        "the files in {} have changed since they were partly loaded; put them back, or "
        "remove the journal and any _manifest.json to load what is there now",
        options_.directory);
  }
  HB_TRY(loader->RemoveStaging());
  return false;
}

Status LoadJob::BeginJob() {
  HB_TRY(ReadSources(true));
  if (atomic_ && descriptor_) {
    // The temporary table may hold an earlier job's files, which must not be published.
    HB_TRY(atomic_->Discard());
    HB_ASSIGN(const bool fills, AimAtTemporaryTable());
    if (!fills) return TableExistsAlready(*TableName::Parse(summary_.table));
  }
  if (!descriptor_) {
    if (stager_ == nullptr) {
      HB_ASSIGN(stager_, OpenStaging(cluster_, options_.destination, false, LocalParent()));
    }
    HB_TRY(CreateTable());
  }
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  std::vector<Region> regions;
  HB_ASSIGN(const TableIdentity identity, IdentityOf(*hbase, table_, regions));
  summary_.table_regions = regions.size();
  HB_TRY(CheckTable());
  return journal_->Begin(identity, sources_->WithRelativePaths());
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
  files.insert(files.end(), row_deletes_.begin(), row_deletes_.end());
  return loader.Run(std::move(files), token, *stager_);
}

Result<std::string> LoadJob::NewPiecesDirectory() {
  if (!pieces_) {
    HB_ASSIGN(pieces_, ClaimScratch(cluster_, LocalParent()));
  }
  std::string directory = StrFormat("{}/{}", pieces_->path(), cuts_++);
  HB_TRY(CreateDirectories(directory));
  return directory;
}

Result<std::vector<LoadFile>> LoadJob::Cut(std::span<const LoadFile> files,
                                           std::span<const std::string> boundaries) {
  HB_ASSIGN(const std::string directory, NewPiecesDirectory());
  const RewritePlan plan{.directory = directory,
                         .tmp_dir = LocalParent(),
                         .splits = {boundaries.begin(), boundaries.end()},
                         .max_file_size = RegionOptions().max_file_size,
                         .settings = options_.files,
                         .now = NowMillis(),
                         .progress = options_.progress};
  HB_ASSIGN(const std::vector<StoreFile> opened, OpenLoadFiles(cluster_, files));
  HB_TRY(Rewrite(opened, plan, MemoryPlan(options_.resources)).status());
  return ReadPieces(directory);
}

// Ends a load with --move by deleting the sources that were not handed over to a server.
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
