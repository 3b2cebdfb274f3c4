#include "hbulk/jobs/compact.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/local_file.h"
#include "hbulk/base/stopwatch.h"
#include "hbulk/base/text.h"
#include "hbulk/cluster/cluster.h"
#include "hbulk/jobs/file_sampler.h"
#include "hbulk/jobs/prepare_output.h"
#include "hbulk/jobs/rewrite.h"
#include "hbulk/jobs/store_finder.h"
#include "hbulk/jobs/table_settings.h"

namespace hbulk {
namespace {

// Gives the output the table's regions, unless others were asked for, and its families' settings.
Status FitToTable(const Cluster& cluster, const CompactOptions& options, FoundStores& found,
                  OutputOptions& output) {
  const bool chosen = output.regions.count != 0 || !output.regions.splits.empty();
  if (!options.table.empty()) {
    if (chosen) return TableDecidesRegions();
    HB_ASSIGN(found.table, DescribeExisting(cluster, options.table));
    CellPolicy unused;
    return AdoptTable(cluster, *found.table, output, unused);
  }
  if (!chosen) output.regions.splits = found.region_starts;
  if (!found.table) return {};
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  AdoptFamilies(*found.table, config->site, output.files);
  return {};
}

// A descriptor does not say which zstd its cluster has, but the cluster's files do.
void KeepZstdFraming(const StoreFile& file, FileSettings& settings) {
  const auto family = settings.table.find(file.family());
  if (family == settings.table.end() || !family->second.ok()) return;
  Compression& wanted = family->second->compression;
  if (IsZstd(wanted) && IsZstd(file.reader->options().compression)) {
    wanted = file.reader->options().compression;
  }
}

Result<RetentionRules> RulesFor(std::string_view family, const CompactOptions& options,
                                const std::optional<TableDescriptor>& table) {
  RetentionRules rules;
  if (table && table->families.contains(family)) {
    HB_TRY(CheckRulesAreKnown(*table, family));
    rules = RulesOf(table->families.find(family)->second);
    if (!options.major)
      rules = {.min_versions = rules.min_versions, .keep_deleted = rules.keep_deleted};
  }
  rules.major = options.major;
  rules.expire_by_tags = options.major || options.ttl_seconds;
  rules.max_versions = options.versions.value_or(rules.max_versions);
  rules.min_versions = options.min_versions.value_or(rules.min_versions);
  rules.keep_deleted = options.keep_deleted.value_or(rules.keep_deleted);
  if (options.ttl_seconds) rules.ttl_seconds = *options.ttl_seconds;
  if (rules.max_versions == 0 || rules.min_versions > rules.max_versions) {
    return UsageError("the family {} would keep at least {} but at most {}; raise --versions",
                      Quote(family), CountOf(rules.min_versions, "version"), rules.max_versions);
  }
  return rules;
}

Status CheckOutputIsApart(const CompactOptions& options) {
  const std::string& output = options.output.directory;
  for (const std::string& path : options.paths) {
    if (!output.empty() && IsLocalPath(path) && IsWithin(output, path)) {
      return UsageError("{} is, or lies inside, the input {}; name another directory", output,
                        path);
    }
  }
  return {};
}

}  // namespace

Result<CompactSummary> Compact(const CompactOptions& options) {
  const Stopwatch clock;
  if (options.paths.empty()) return UsageError("name the HFiles, or their directories");
  HB_TRY(CheckOutputIsApart(options));
  const Cluster cluster(options.cluster);
  HB_ASSIGN(FoundStores found, FoundStores::Find(cluster, options.paths));
  OutputOptions output = options.output;
  HB_TRY(FitToTable(cluster, options, found, output));

  CompactSummary summary{.input_files = found.entries.size(),
                         .markers_dropped = options.major || found.markers_dropped};
  std::vector<FileStatus> inputs;
  for (const StoreEntry& entry : found.entries) {
    inputs.push_back(entry.file);
    summary.input_bytes += entry.file.size;
  }
  HB_ASSIGN(const std::unique_ptr<OutputDirectory> directory, PrepareOutput(output, inputs));
  const MemoryPlan memory(output.resources);
  HB_ASSIGN(const std::vector<StoreFile> files,
            OpenStoreFiles(cluster, found.entries, memory.threads()));

  RewritePlan plan{.directory = directory == nullptr ? "" : directory->staging(),
                   .tmp_dir = output.resources.tmp_dir,
                   .splits = output.regions.splits,
                   .max_file_size = output.regions.max_file_size,
                   .settings = output.files,
                   .now = options.now.value_or(NowMillis()),
                   .progress = output.progress,
                   .on_file = output.on_file};
  for (const StoreFile& file : files) {
    if (file.reader->info().Get(info_key::kMobCells)) {
      return UnsupportedError("{} is a MOB file, whose rules hbulk lacks; leave it to HBase",
                              file.reader->file().name());
    }
    if (file.reader->empty()) continue;
    if (options.table.empty()) KeepZstdFraming(file, plan.settings);
    HB_ASSIGN(plan.rules[std::string(file.family())],
              RulesFor(file.family(), options, found.table));
  }
  for (const auto& [family, choices] : output.files.families) {
    if (!plan.rules.contains(family)) return NoSuchFamilyInData(family);
  }
  if (output.regions.count > 1) {
    HB_ASSIGN(plan.splits, SampleFiles(files, output.regions.count, memory));
  }

  HB_ASSIGN(Rewritten result, Rewrite(files, plan, memory));
  result.manifest.markers_dropped = summary.markers_dropped;
  if (directory != nullptr) HB_TRY(directory->Commit(result.manifest, plan.splits));

  const auto count = [&](Fate fate) { return result.fates[static_cast<size_t>(fate)]; };
  summary.cells = count(Fate::kKept);
  summary.dropped = {count(Fate::kDuplicate), count(Fate::kDeleted), count(Fate::kMarkerDropped),
                     count(Fate::kTooManyVersions), count(Fate::kExpired)};
  summary.files = std::move(result.manifest.files);
  summary.splits = std::move(plan.splits);
  summary.merge_passes = result.merge_passes;
  summary.seconds = clock.Seconds();
  return summary;
}

}  // namespace hbulk
