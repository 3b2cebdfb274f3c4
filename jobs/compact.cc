#include "hbulk/compact.h"

#include <algorithm>

#include "base/context.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "builder/file_sampler.h"
#include "hbase/cluster.h"
#include "hbase/find_table.h"
#include "jobs/output/prepare_output.h"
#include "jobs/source/snapshots.h"
#include "jobs/source/unflushed.h"
#include "jobs/target.h"
#include "loader/row_deletes.h"
#include "store/read/mob_files.h"
#include "store/read/store_finder.h"
#include "store/rewrite.h"
#include "store/table/table_settings.h"
#include "store/write/family_checks.h"

namespace hbulk {
namespace {

// Gives `output` the regions and family settings of --table or else, where no option sets them, of
// the table whose directory is read. The descriptor of --table replaces the one in `found`. An
// output that has a table's settings already, as for a copy, stays as it is.
Status ResolveOutput(const Cluster& cluster, const CompactOptions& options, FoundStores& found,
                     OutputOptions& output) {
  if (!options.table.empty()) {
    HB_ASSIGN(found.table, DescribeExisting(cluster, options.table));
    HB_ASSIGN(const Target target, Target::Resolve(cluster, output, {}, {.table = found.table}));
    target.ApplyTo(output);
    return {};
  }
  if (!output.files.table.empty()) return {};
  if (!SetsRegions(output.regions)) output.regions.splits = found.region_starts;
  if (!found.table) return {};
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  AdoptFamilies(*found.table, config->site, output.files);
  return {};
}

// A table descriptor does not say which of the two zstd framings its cluster uses, so keep the
// framing of the input files.
void KeepZstdFraming(const StoreFile& file, FileSettings& settings) {
  const auto family = settings.table.find(file.family());
  if (family == settings.table.end() || !family->second.ok()) return;
  Compression& wanted = family->second->compression;
  if (IsZstd(wanted) && IsZstd(file.reader->options().compression)) {
    wanted = file.reader->options().compression;
  }
}

using RulesByFamily = decltype(Manifest::source_rules);

// Returns the table descriptor's rules, or without one the rules that the inputs' manifests record.
RulesByFamily KnownRules(const FoundStores& found) {
  if (!found.table) return found.source_rules;
  RulesByFamily rules;
  for (const auto& [name, family] : found.table->families) rules[name] = RulesOf(family);
  return rules;
}

RetentionRules WithChoices(RetentionRules rules, const CompactOptions& options) {
  rules.max_versions = options.versions.value_or(rules.max_versions);
  rules.min_versions = options.min_versions.value_or(rules.min_versions);
  rules.keep_deleted = options.keep_deleted.value_or(rules.keep_deleted);
  if (options.ttl_seconds) rules.ttl_seconds = *options.ttl_seconds;
  return rules;
}

// A row delete needs a DeleteFamily marker in every family of the inputs and the table. Writes the
// missing markers to files in `scratch`, and adds the files to `found`. Returns whether every
// DeleteFamily marker in the inputs stands for a deleted row.
Result<bool> SpreadRowDeletes(std::span<const StoreFile> files, const RulesByFamily& known_rules,
                              const CompactOptions& options, const OutputOptions& output,
                              const ScratchDirectory& scratch, FoundStores& found) {
  std::vector<StoreFile> deleters;
  std::set<std::string> families;
  bool only_rows = true;
  for (const auto& [family, rules] : known_rules) families.insert(family);
  for (const StoreFile& file : files) {
    if (!file.reader->empty()) families.emplace(file.family());
    if (found.row_deleters.contains(file.reader->file().name())) {
      deleters.push_back(file);
    } else if (HasFamilyMarkers(file)) {
      only_rows = false;
    }
  }
  const std::string directory = scratch.path() / "markers";
  HB_TRY(CreateDirectories(directory));
  HB_TRY(CompleteRowDeletes(deleters, families, output.files, output.resources, directory));
  HB_ASSIGN(const std::vector<FileStatus> written, FindFiles(LocalFiles(), directory));
  for (const FileStatus& file : written) found.entries.push_back({file});
  if (only_rows || !std::ranges::any_of(deleters, HasFamilyMarkers)) return only_rows;
  // The output cannot tell a later load which markers delete rows and which delete one family, so
  // all families must be known now.
  if (options.major || !known_rules.empty()) return false;
  return UsageError(
      "some inputs delete whole rows and others single families, which one output cannot tell "
      "apart; give --table, so that the rows are deleted in all of its families");
}

Result<RetentionRules> RulesFor(std::string_view family, const CompactOptions& options,
                                const RulesByFamily& known_rules) {
  RetentionRules rules;
  if (const auto known = known_rules.find(family); known != known_rules.end()) {
    rules = known->second;
    if (!options.major)
      rules = {.min_versions = rules.min_versions, .keep_deleted = rules.keep_deleted};
  }
  rules = WithChoices(rules, options);
  rules.major = options.major;
  rules.expire_by_tags = options.major || options.ttl_seconds;
  if (rules.max_versions == 0 || rules.min_versions > rules.max_versions) {
    return UsageError("the family {} would keep at least {} but at most {}; raise --versions",
                      Quote(family), CountOf(rules.min_versions, "version"), rules.max_versions);
  }
  return rules;
}

Status CheckOutputIsApart(const Cluster& cluster, const CompactOptions& options) {
  const Path output = options.output.directory;
  if (output.empty()) return {};
  for (const std::string& path : options.paths) {
    if (!output.IsWithin(path)) continue;
    HB_ASSIGN(const bool inside, cluster.AreOnOneFileSystem(output, path));
    if (inside) {
      return UsageError("{} is, or lies inside, the input {}; name another directory", output,
                        path);
    }
  }
  return {};
}

}  // namespace

Result<CompactSummary> Compact(const CompactOptions& options) {
  const Context context(options.output.progress, options.output.stop);
  const Stopwatch clock;
  const Cluster cluster(options.cluster);
  HB_ASSIGN(const auto paths, PathsToRead(cluster, options.paths, options.snapshot));
  HB_TRY(CheckOutputIsApart(cluster, options));
  HB_ASSIGN(FoundStores found, FoundStores::Find(cluster, paths));
  if (!options.flushed_only) HB_TRY(CheckFlushed(cluster, found));
  // The families that have MOB files are the source's, whatever --table says.
  const FoundStores source{.table = found.table, .roots = found.roots};
  OutputOptions output = options.output;
  HB_TRY(ResolveOutput(cluster, options, found, output));
  HB_TRY(found.CheckHasDescriptor());

  CompactSummary summary{.input_files = found.entries.size(),
                         .markers_dropped = options.major || found.markers_dropped};
  std::vector<FileStatus> inputs;
  for (const StoreEntry& entry : found.entries) {
    inputs.push_back(entry.file);
    summary.input_bytes += entry.file.size;
  }
  HB_ASSIGN(const std::unique_ptr<Output> directory, PrepareOutput(cluster, output, inputs));
  const MemoryPlan memory(output.resources);
  HB_ASSIGN(std::vector<StoreFile> files,
            OpenStoreFiles(cluster, found.entries, memory.threads(), memory.overlap_bytes()));
  const RulesByFamily known_rules = KnownRules(found);
  std::optional<ScratchDirectory> scratch;
  bool deletes_rows = false;
  if (!found.row_deleters.empty()) {
    // In a dry run, the output's parent may not exist.
    HB_ASSIGN(const Path parent,
              LocalFiles().NearestExisting(Path(output.resources.tmp_dir).Resolved()));
    HB_ASSIGN(scratch, ScratchDirectory::Create(parent));
    HB_ASSIGN(deletes_rows, SpreadRowDeletes(files, known_rules, options, output, *scratch, found));
    files.clear();
    HB_ASSIGN(files,
              OpenStoreFiles(cluster, found.entries, memory.threads(), memory.overlap_bytes()));
  }
  HB_TRY(AddMobFiles(cluster, source, {}, memory, files));

  RewritePlan plan{.directory = directory == nullptr ? "" : directory->staging(),
                   .tmp_dir = output.resources.tmp_dir,
                   .splits = output.regions.splits,
                   .max_file_size = output.regions.max_file_size,
                   .settings = output.files,
                   .now = options.now.value_or(NowMillis()),
                   .on_file = output.on_file};
  for (const StoreFile& file : files) {
    if (!file.is_mob() && file.reader->info().Get(info_key::kMobCells)) {
      return UnsupportedError(
          "{} is a MOB file, which may hold deleted cells; name its table's directory, or a "
          "snapshot",
          file.reader->file().name());
    }
    if (file.reader->empty()) continue;
    if (options.table.empty() && options.output.files.table.empty())
      KeepZstdFraming(file, plan.settings);
    if (found.table) HB_TRY(CheckRulesAreKnown(*found.table, file.family()));
    HB_ASSIGN(plan.rules[std::string(file.family())],
              RulesFor(file.family(), options, known_rules));
  }
  for (auto& [family, rules] : plan.rules) {
    // HBase deletes a MOB file once its cells have expired, so their references must expire too.
    if (!source.table || !source.table->families.contains(family)) continue;
    const Attributes& attributes = source.table->families.at(family);
    if (StoresMobs(attributes) && !rules.ttl_seconds)
      rules.ttl_seconds = RulesOf(attributes).ttl_seconds;
  }
  for (const auto& [family, choices] : output.files.families) {
    if (!plan.rules.contains(family)) return NoSuchFamilyInData(family);
  }
  if (output.regions.count > 1) {
    HB_ASSIGN(plan.splits, SampleFiles(files, output.regions.count, memory));
  }

  HB_ASSIGN(Rewritten result, Rewrite(files, plan, memory));
  result.manifest.markers_dropped = summary.markers_dropped;
  result.manifest.deletes_rows = deletes_rows;
  if (found.mappings.size() == 1) result.manifest.mapping = *found.mappings.begin();
  for (const auto& [family, rules] : known_rules)
    result.manifest.source_rules[family] = WithChoices(rules, options);
  if (directory != nullptr) HB_TRY(directory->Commit(result.manifest, plan.splits, {}));

  const auto count = [&](Decision decision) {
    return result.decisions[static_cast<size_t>(decision)];
  };
  summary.cells = count(Decision::kKept);
  summary.dropped = {count(Decision::kDuplicate), count(Decision::kDeleted),
                     count(Decision::kMarkerDropped), count(Decision::kTooManyVersions),
                     count(Decision::kExpired)};
  summary.files = std::move(result.manifest.files);
  summary.splits = std::move(plan.splits);
  summary.merge_passes = result.merge_passes;
  summary.seconds = clock.Seconds();
  return summary;
}

}  // namespace hbulk
