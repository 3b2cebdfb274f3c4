#include "base/frames.h"
#include "base/random_name.h"
#include "base/text.h"
#include "builder/directory_builder.h"
#include "builder/rejects_file.h"
#include "hbulk/import.h"
#include "io/web_hdfs.h"
#include "jobs/build_job.h"
#include "jobs/import_job.h"
#include "jobs/output/hdfs_output.h"
#include "jobs/output/prepare_output.h"
#include "jobs/spark/messages.h"
#include "loader/load_checks.h"
#include "records/batch_source.h"
#include "records/text/input_files.h"
#include "store/write/splits.h"

namespace hbulk::spark {
namespace {

// Checks the mapping, the file settings and the output as a job on one machine would. Returns a
// summary that has only the families and the columns.
Result<BuildSummary> CheckBuild(const Step& step, const Cluster& cluster, BuildOptions options,
                                const std::string& schema) {
  std::optional<HdfsOutput> remote;
  if (!IsLocalPath(options.output.directory)) {
    HB_ASSIGN(remote, HdfsOutput::Prepare(cluster, options));
  }
  options.output.dry_run = true;
  HB_ASSIGN(const auto builder, StartBuilder(options.output, options.policy, {}));
  HB_ASSIGN(const auto source,
            OpenBatchSource(SettingsOfSource(options, builder->timestamps(), builder->memory()),
                            schema, "", step.in));
  HB_TRY(builder->CheckFamilies(source->format().families(), true));
  return BuildSummary{.families = source->first_mapping()->families,
                      .columns = source->first_mapping()->Describe()};
}

// Checks the destination and fits `build` to it. Without an output directory, the files go beside
// the staging directory.
Status FitToCluster(const Cluster& cluster, const Destination& destination, BuildOptions& build) {
  HB_TRY(CheckOverwrite(build.output));
  HB_ASSIGN(const std::optional<TableDescriptor> table, CheckDestination(cluster, destination));
  HB_TRY(FitToDestination(cluster, destination, table, build));
  std::string parent = ResolvePath(".");
  if (destination.method == LoadMethod::kBulk) {
    HB_ASSIGN(const std::unique_ptr<Stager> stager,
              OpenStaging(cluster, destination, table.has_value(), ".",
                          {.dry_run = build.output.dry_run}));
    HB_ASSIGN(const ClusterConfig* config, cluster.config());
    if (stager != nullptr) {
      parent = stager->directory().substr(0, stager->directory().rfind('/'));
    } else if (const std::string root = config->site.Get("hbase.rootdir");
               Uri::Parse(root).scheme == "hdfs") {
      HB_ASSIGN(const std::unique_ptr<Stager> guess,
                Stager::Create(cluster, root, destination.staging, ".",
                               {.dry_run = build.output.dry_run}));
      parent = guess->directory().substr(0, guess->directory().rfind('/'));
    }
  }
  if (build.output.directory.empty()) build.output.directory = NameImportDirectory(parent);
  return {};
}

// Puts into `plan` what an executor needs to reach the HDFS of `plan.workspace`.
Status CopyHdfsConfig(const Cluster& cluster, Plan& plan) {
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  const std::string authority = Uri::Parse(plan.workspace).authority;
  HB_ASSIGN(const WebHdfs* hdfs, cluster.hdfs(authority));
  plan.properties["fs.defaultFS"] = "hdfs://" + authority;
  for (const Address& server : hdfs->servers()) {
    plan.webhdfs +=
        StrFormat("{}://{},", config->webhdfs_over_https ? "https" : "http", server.ToString());
  }
  if (!config->webhdfs_needs_kerberos) plan.user = config->user;
  for (const char* key : {"hadoop.security.authentication", "ssl.client.truststore.location"}) {
    plan.properties[key] = config->site.Get(key);
  }
  return {};
}

Status Commit(const Cluster& cluster, const Plan& plan, BuildOptions options, const Report& report,
              Manifest& manifest) {
  HdfsOutput::Moves moves;
  for (const auto& [attempt, file] : report.files) {
    moves.emplace_back(attempt + "/" + file.path(), file.path());
    manifest.files.push_back(file);
  }
  std::ranges::sort(manifest.files, {},
                    [](const OutputFile& file) { return std::tie(file.family, file.first_row); });
  std::optional<HdfsOutput> remote;
  if (!IsLocalPath(plan.directory)) {
    HB_ASSIGN(remote, HdfsOutput::Prepare(cluster, options));
  }
  HB_ASSIGN(const std::unique_ptr<OutputDirectory> output, PrepareOutput(options.output, {}));
  if (output == nullptr) return {};
  if (remote) {
    for (const OutputFile& file : manifest.files)
      HB_TRY(CreateDirectories(output->staging() + "/" + file.family));
  } else {
    HB_TRY(MoveFiles(SharedLocalFiles(), moves, output->staging()));
  }
  HB_TRY(output->Commit(manifest, plan.splits));
  return remote ? remote->Commit(moves) : Status();
}

}  // namespace

Status CheckOrder(const BuildOptions& options, bool ordered) {
  const bool picks = options.policy.duplicates != Duplicates::kError;
  // In Hive the later Put wins, so the order in which the query gives its rows is enough.
  if (picks == ordered || (picks && options.input.mapping.manner == Manner::kHive)) return {};
  return UsageError(
      "Spark has no input order, so --duplicates last or first goes with --order-by COLUMN");
}

Status CheckHasTarget(const ImportOptions& options) {
  const OutputOptions& output = options.build.output;
  if (!options.destination.table.empty() || !output.directory.empty() || output.dry_run) return {};
  return UsageError("name a table with --table, or an output directory with -o");
}

Status ListFiles(const Step& step) {
  const Cluster cluster(step.options.build.cluster);
  for (Buffer frame;;) {
    HB_ASSIGN(const bool more, ReadFrame(step.in, frame));
    if (!more) return {};
    Plan plan{.workspace = std::string(frame.view())};
    if (!IsLocalPath(plan.workspace)) HB_TRY(CopyHdfsConfig(cluster, plan));
    HB_ASSIGN(const InputFiles inputs, InputFiles::Find(cluster, std::vector{plan.workspace}));
    for (const FileStatus& file : inputs.files) {
      HB_TRY(WriteFrame(step.out, file.path));
      HB_TRY(plan.Write(step.out));
    }
  }
}

Status Prepare(const Step& step) {
  BuildOptions build = step.options.build;
  HB_TRY(CheckOrder(build, step.ordered));
  HB_TRY(CheckHasTarget(step.options));
  const Cluster cluster(build.cluster);
  if (!step.options.destination.table.empty())
    HB_TRY(FitToCluster(cluster, step.options.destination, build));
  std::string& directory = build.output.directory;
  if (directory.empty()) directory = "hbulk-dry-run";
  if (IsLocalPath(directory)) directory = ResolvePath(directory);
  directory.erase(directory.find_last_not_of('/') + 1);
  if (IsSplitBySalt(build))
    build.output.regions = {.splits = RowKey::SaltSplits(build.input.mapping.salt)};
  HB_ASSIGN(build.output.regions.splits, NormaliseSplits(build.output.regions.splits));
  build.policy.timestamp = build.policy.timestamp.value_or(NowMillis());

  Buffer schema;
  HB_TRY(ReadFrame(step.in, schema).status());
  Plan plan = Plan::Of(build);
  plan.schema = schema.view();
  HB_TRY(CheckBuild(step, cluster, build, plan.schema).status());
  plan.directory = directory;
  plan.workspace = directory.substr(0, directory.rfind('/')) + "/.hbulk-spark-" + RandomName();
  if (!IsLocalPath(directory)) HB_TRY(CopyHdfsConfig(cluster, plan));
  return plan.Write(step.out);
}

Status ChooseSplits(const Step& step) {
  HB_ASSIGN(Plan plan, Plan::Read(step.in));
  HB_ASSIGN(Resources resources, ResolveResources(step.options.build.output.resources));
  KeySampler sampler(kMaxRegions, resources);
  uint64_t count = 0;
  uint64_t weight = 0;
  RecordBuffer sample;
  for (Buffer frame;; sample.Clear()) {
    HB_ASSIGN(const bool more, ReadFrame(step.in, frame));
    if (!more) break;
    HB_TRY(AddRecords(frame.view(), sample));
    HB_TRY(sampler.Add(sample, std::exchange(count, count + sample.size())));
    weight += sample.weight();
  }
  HB_ASSIGN(plan.splits,
            sampler.SplitKeys(ChooseRegionCount(plan.region_count, plan.region_bytes, weight)));
  plan.region_count = plan.region_bytes = 0;
  return plan.Write(step.out);
}

Result<ImportSummary> Finish(const Step& step) {
  HB_ASSIGN(const Plan plan, Plan::Read(step.in));
  Report report;
  Buffer frame;
  for (size_t i = 0; i < step.partitions; ++i) {
    HB_ASSIGN(const bool more, ReadFrame(step.in, frame));
    if (!more) return IoError("the driver ended before it had passed on every task's report");
    HB_ASSIGN(Report part, Report::Parse(frame.view()));
    report.Add(std::move(part));
  }
  BuildOptions build = step.options.build;
  const bool temporary = build.output.directory.empty();
  plan.ApplyTo(build);
  build.output.directory = plan.directory;
  if (report.rejects.size() > build.input.max_bad) {
    return InputError("{}\nThere are {}, which is more than --max-bad allows.",
                      report.rejects[0].second, CountOf(report.rejects.size(), "bad record"));
  }
  RejectsFile rejects;
  const std::string beside = IsLocalPath(plan.directory)
                                 ? plan.directory
                                 : plan.directory.substr(plan.directory.rfind('/') + 1);
  HB_TRY(rejects.Prepare(build.input, beside, build.output.overwrite, {}, build.output.dry_run));
  for (const auto& [record, reason] : report.rejects) HB_TRY(rejects.Add(record, reason));
  HB_TRY(rejects.Sync());

  const Cluster cluster(build.cluster);
  ImportSummary summary;
  HB_ASSIGN(summary.build, CheckBuild(step, cluster, build, plan.schema));
  BuildSummary& built = summary.build;
  built.records = {report.read,
                   report.read - report.rejects.size() - report.merged - report.without_cells,
                   report.rejects.size(),
                   report.merged,
                   report.without_cells,
                   report.altered};
  built.first_rejects = rejects.first_reasons();
  HB_TRY(CheckSomeRecordIsLeft(built));
  Manifest manifest{.deletes_rows = report.deletes > 0};
  HB_TRY(Commit(cluster, plan, build, report, manifest));
  HB_TRY(rejects.Commit());
  std::tie(built.cells, built.files, built.splits, built.input_bytes, built.spilled_bytes,
           built.rejects_path) =
      std::tuple(report.cells, manifest.files, plan.splits, report.input_bytes,
                 report.spilled_bytes, rejects.path());
  built.deletes = report.deletes;
  built.splits_are_the_tables = !plan.table.empty();

  const Destination& destination = step.options.destination;
  summary.load = {.table = destination.table, .cells = built.cells};
  if (destination.table.empty() || build.output.dry_run) return summary;
  const LoadOptions load{.directory = plan.directory,
                         .destination = destination,
                         .cluster = build.cluster,
                         .move = temporary,
                         .families = built.families,
                         .files = step.options.build.output.files,
                         .resources = build.output.resources};
  HB_ASSIGN(summary.load, LoadBuilt(cluster, load, nullptr, temporary));
  return summary;
}

Status CleanUp(const Step& step) {
  HB_ASSIGN(const Plan plan, Plan::Read(step.in));
  return RemoveDirectory(Cluster(step.options.build.cluster), plan.workspace);
}

}  // namespace hbulk::spark
