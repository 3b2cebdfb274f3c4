#include "hbulk/build.h"

#include "base/errors.h"
#include "base/text.h"
#include "builder/directory_builder.h"
#include "builder/rejects_file.h"
#include "hbase/find_table.h"
#include "hbulk/load.h"
#include "hbulk/tables.h"
#include "jobs/adopt_table.h"
#include "jobs/build_job.h"
#include "jobs/output/hdfs_output.h"
#include "jobs/output/prepare_output.h"
#include "records/record_reader.h"
#include "records/sql/sql_source.h"
#include "records/text/text_source.h"
#include "store/table/table_settings.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

Result<InputFiles> FindInputs(const FileSystem& file_system, const InputOptions& options) {
  if (options.sql.connection.empty() != options.sql.query.empty()) {
    return UsageError("--odbc and --query go together");
  }
  if (options.paths.empty() == options.sql.query.empty()) {
    return UsageError("name input files, or - for standard input, or else give --odbc and --query");
  }
  if (options.paths.empty()) return InputFiles();
  HB_ASSIGN(InputFiles inputs, InputFiles::Find(file_system, options.paths));
  if (inputs.files.empty()) {
    return InputError("there are no files in {}; names that start with '_' or '.' do not count",
                      Join(options.paths, ", "));
  }
  return inputs;
}

Result<std::unique_ptr<RecordSource>> OpenSource(const BuildOptions& options,
                                                 const TimestampRule& timestamps,
                                                 const MemoryPlan& memory,
                                                 const FileSystem& file_system,
                                                 const InputFiles& inputs) {
  const SourceSettings settings = SettingsOfSource(options, timestamps, memory);
  return inputs.files.empty() ? OpenSqlSource(settings)
                              : OpenTextSource(settings, file_system, inputs);
}

Status ReadAll(RecordReader& reader, size_t threads, const RecordSink& sink, RejectsFile& rejects,
               const ProgressCallback& progress) {
  HB_TRY(reader.Run(threads, sink, std::bind_front(&RejectsFile::Add, &rejects), progress));
  return rejects.Sync();
}

}  // namespace

SourceSettings SettingsOfSource(const BuildOptions& options, const TimestampRule& timestamps,
                                const MemoryPlan& memory) {
  SourceSettings settings{options.input, timestamps, memory.max_record_size()};
  for (const auto& [family, ignored] : options.output.files.table)
    settings.table_families.push_back(family);
  return settings;
}

Status CheckSomeRecordIsLeft(const BuildSummary& summary) {
  const BuildSummary::Records& records = summary.records;
  if (records.rejected == 0 || records.rejected + records.without_cells < records.read) return {};
  return InputError(
      "no record gave a cell, and {} of {} were rejected{}", FormatCount(records.rejected),
      FormatCount(records.read),
      summary.first_rejects.empty() ? "" : "; the first is " + summary.first_rejects[0]);
}

bool IsSplitBySalt(const BuildOptions& options) {
  const OutputOptions& output = options.output;
  return options.input.mapping.salt > 0 && output.regions.count == 0 &&
         output.regions.splits.empty() && output.files.table.empty();
}

Status FitToTable(const Cluster& cluster, const std::optional<TableDescriptor>& table,
                  BuildOptions& options) {
  // Bytes of cells before compression. It leaves a region room to grow before HBase splits it.
  constexpr uint64_t kNewRegionBytes = 2 * kGiB;
  RegionOptions& regions = options.output.regions;
  const bool chosen = regions.count != 0 || !regions.splits.empty();
  if (table) {
    if (chosen && !options.create) return TableDecidesRegions();
    return AdoptTable(cluster, *table, options.output, options.policy);
  }
  if (!chosen) regions.bytes_each = kNewRegionBytes;
  return {};
}

Result<BuildSummary> Build(const BuildOptions& options) {
  const Cluster cluster(options.cluster);
  BuildOptions fitted = options;
  bool creates = false;
  if (!options.table.empty()) {
    HB_ASSIGN(const auto table, FindTable(cluster, options.table, options.create));
    creates = !table && !options.output.dry_run;
    HB_TRY(FitToTable(cluster, table, fitted));
  } else if (options.create) {
    return UsageError("--create goes with --table");
  }
  std::optional<HdfsOutput> remote;
  if (!IsLocalPath(options.output.directory)) {
    HB_ASSIGN(remote, HdfsOutput::Prepare(cluster, fitted));
  }
  HB_ASSIGN(BuildSummary summary, BuildWith(fitted, cluster));
  if (remote && !options.output.dry_run) HB_TRY(remote->Commit());
  if (creates) {
    HB_TRY(CreateTable({options.table,
                        options.cluster,
                        summary.families,
                        summary.splits,
                        options.output.files,
                        {.versions = VersionsNeeded(summary.files)}}));
  }
  return summary;
}

Result<BuildSummary> BuildWith(const BuildOptions& options, const FileSystem& file_system) {
  HB_ASSIGN(const InputFiles inputs, FindInputs(file_system, options.input));
  const std::vector<FileStatus>& files = inputs.files;
  OutputOptions output = options.output;
  if (IsSplitBySalt(options)) {
    output.regions.splits = RowKey::SaltSplits(options.input.mapping.salt);
    output.regions.bytes_each = 0;
  }
  RejectsFile rejects;
  HB_TRY(rejects.Prepare(options.input, output.directory, output.overwrite, files, output.dry_run));
  HB_ASSIGN(const auto builder, StartBuilder(output, options.policy, files,
                                             /*reads_database=*/files.empty()));
  const MemoryPlan& memory = builder->memory();
  HB_ASSIGN(const auto source,
            OpenSource(options, builder->timestamps(), memory, file_system, inputs));
  RecordReader reader(*source);
  const auto sink = [&](const RecordBuffer& records, uint64_t first_number) -> Status {
    // A mistake in the families or their settings should not cost a pass over the input.
    if (records.empty()) return {};
    if (first_number == 0)
      HB_TRY(builder->CheckFamilies(source->FamiliesSoFar(),
                                    source->fixed_column_payload() != nullptr));
    return builder->Add(records, first_number, source->format());
  };
  HB_TRY(ReadAll(reader, memory.read_threads(), sink, rejects, options.output.progress));

  const ReadCounts& counts = reader.counts();
  BuildSummary summary{.records = {.read = counts.records,
                                   .rejected = counts.rejected,
                                   .without_cells = counts.without_cells,
                                   .altered = counts.altered},
                       .input_bytes = source->bytes_read(),
                       .text = reader.Report(),
                       .rejects_path = rejects.path(),
                       .first_rejects = rejects.first_reasons()};
  HB_TRY(CheckSomeRecordIsLeft(summary));
  const MappingOptions& mapping = options.input.mapping;
  summary.key =
      Trim(mapping.key + (mapping.salt > 0 ? StrFormat(" in {} salt buckets", mapping.salt) : ""));
  if (source->first_mapping() != nullptr) summary.columns = source->first_mapping()->Describe();
  HB_ASSIGN(summary, builder->Finish(source->format(),
                                     std::bind_front(&RecordReader::Locate, &reader), summary));
  HB_TRY(rejects.Commit());
  return summary;
}

Result<SampledSplits> SampleSplits(const BuildOptions& options) {
  const Cluster file_system(options.cluster);
  const size_t regions = std::max<size_t>(options.output.regions.count, 1);
  HB_TRY(CheckRegionCount(regions));
  HB_ASSIGN(const InputFiles inputs, FindInputs(file_system, options.input));
  const std::vector<FileStatus>& files = inputs.files;
  RejectsFile rejects;
  HB_TRY(rejects.Prepare(options.input, "", false, files));
  HB_ASSIGN(const TimestampRule timestamps, MakeTimestampRule(options.policy));
  HB_ASSIGN(Resources resources, ResolveResources(options.output.resources));
  const MemoryPlan memory(resources, /*reads_database=*/files.empty());
  HB_ASSIGN(const auto source, OpenSource(options, timestamps, memory, file_system, inputs));
  RecordReader reader(*source);
  KeySampler sampler(regions, memory.main_sorter());
  const auto sink = [&](const RecordBuffer& records, uint64_t first_number) -> Status {
    if (records.empty()) return {};
    return sampler.AddRepeating(records, first_number, source->format().Identify(records));
  };
  HB_TRY(ReadAll(reader, memory.read_threads(), sink, rejects, options.output.progress));
  const ReadCounts& counts = reader.counts();
  HB_TRY(CheckSomeRecordIsLeft({.records = {.read = counts.records,
                                            .rejected = counts.rejected,
                                            .without_cells = counts.without_cells},
                                .first_rejects = rejects.first_reasons()}));
  HB_TRY(rejects.Commit());
  SampledSplits sampled;
  HB_ASSIGN(sampled.keys, IsSplitBySalt(options) ? RowKey::SaltSplits(options.input.mapping.salt)
                                                 : sampler.SplitKeys(regions));
  for (const Family& family : source->format().families()) sampled.families.push_back(family.name);
  return sampled;
}

}  // namespace hbulk
