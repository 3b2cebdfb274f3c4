#include "hbulk/bench.h"

#include <fcntl.h>
#include <malloc.h>

#include <fstream>

#include "base/context.h"
#include "base/errors.h"
#include "base/random_name.h"
#include "base/stopwatch.h"
#include "hbase/cluster.h"
#include "hbulk/interrupt.h"
#include "hbulk/load.h"
#include "hbulk/tables.h"
#include "io/scratch_directory.h"
#include "loader/put_files.h"
#include "store/read/store_file.h"
#include "store/read/store_finder.h"

namespace hbulk {
namespace {

constexpr size_t kDefaultRegions = 16;

void ResetPeakMemory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

uint64_t PeakMemory() {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * kKiB;
}

// The runs of one call of Bench.
class Benchmark {
 public:
  Benchmark(const BenchOptions& options, const std::string& scratch)
      : options_(options), build_(options.build), scratch_(scratch) {
    OutputOptions& output = build_.output;
    output.directory = scratch + "/out";
    if (output.regions.count == 0 && build_.input.mapping.salt == 0)
      output.regions.count = kDefaultRegions;
    if (build_.input.rejects.empty()) build_.input.rejects = scratch + "/rejects";
  }

  Result<std::vector<BenchResult>> Run() {
    // Connect first, so that a wrong address fails before the slow runs.
    ClusterOptions native = build_.cluster;
    native.thrift.clear();
    HB_ASSIGN(const ClusterConfig config, ClusterConfig::Resolve(native));
    const bool loads = !config.zookeeper.empty() || !config.registry.empty();
    if (loads) HB_TRY(Cluster(native).hbase().status());

    HB_TRY(PrepareInput());
    const FileChoices chosen = build_.output.files.all;
    using enum Encoding;
    for (const Compression codec :
         chosen.compression
             ? std::vector{*chosen.compression}
             : std::vector{Compression::kNone, Compression::kSnappy, Compression::kLz4,
                           Compression::kZstd, Compression::kGzip}) {
      for (const Encoding encoding :
           chosen.encoding ? std::vector{*chosen.encoding}
                           : std::vector{kNone, kPrefix, kDiff, kFastDiff, kRowIndexV1}) {
        HB_ASSIGN(results_.emplace_back(), MakeFiles(codec, encoding));
      }
    }
    if (!loads && build_.cluster.thrift.empty()) return results_;
    HB_ASSIGN(const BenchResult files, MakeFiles(chosen.compression.value_or(Compression::kSnappy),
                                                 chosen.encoding.value_or(kNone)));
    if (loads) HB_TRY(WithTable(native, std::bind_front(&Benchmark::LoadInBulk, this, files)));
    if (!build_.cluster.thrift.empty())
      HB_TRY(WithTable(build_.cluster, std::bind_front(&Benchmark::Put, this, files)));
    return results_;
  }

 private:
  // Saves generated records, or standard input, to a file, so that every run reads the same bytes.
  Status PrepareInput() {
    InputOptions& input = build_.input;
    const auto pipe = std::ranges::find(input.paths, "-");
    const bool generates = input.paths.empty() && input.sql.query.empty() && input.values.empty();
    if (!generates && pipe == input.paths.end()) return {};
    const std::string path = scratch_ + "/records";
    HB_ASSIGN(LocalFile file, LocalFile::Open(path, O_WRONLY | O_CREAT));
    if (generates) {
      input.paths = {path};
      input.text.header = false;
      if (input.mapping.columns.empty())
        input.mapping.columns = GeneratedColumns(options_.generator);
      HB_TRY(GenerateRecords(options_.generator, file));
      return file.Sync();
    }
    *pipe = path;
    HB_ASSIGN(LocalFile in, LocalFile::StandardInput());
    HB_TRY(CopyStream(in, file));
    return file.Sync();
  }

  Result<BenchResult> MakeFiles(Compression codec, Encoding encoding) {
    build_.output.files.all.compression = codec;
    build_.output.files.all.encoding = encoding;
    HB_TRY(RemoveTree(build_.output.directory));
    ResetPeakMemory();
    HB_ASSIGN(built_, Build(build_));
    if (built_.cells == 0) return InputError("the input has no cells, so there is nothing to time");
    const BuildSummary::Seconds& seconds = built_.seconds;
    BenchResult result{
        "files",
        codec,
        encoding,
        built_.cells,
        built_.input_bytes,
        0,
        PeakMemory(),
        seconds.total(),
        {{"sort", seconds.read + seconds.merge}, {"write", seconds.write + seconds.sync}}};
    for (const OutputFile& file : built_.files) result.output_bytes += file.size;
    return result;
  }

  // Runs `work` on a new table that fits the last files made.
  Status WithTable(const ClusterOptions& address,
                   const std::function<Status(const ClusterOptions&, const TableName&)>& work) {
    HB_ASSIGN(const TableName table,
              TableName::Parse(options_.name_space + ":hbulk_bench_" + RandomName().substr(0, 12)));
    const Cluster cluster(address);
    HB_ASSIGN(Catalog* const catalog, cluster.catalog());
    std::optional<InterruptShield> shield(std::in_place);
    Status status = CreateTable(
        {table.ToString(), address, built_.families, built_.splits, build_.output.files});
    shield.reset();
    if (status.ok()) status = work(address, table);
    shield.emplace();
    const Status dropped = catalog->Drop(table).Within("cannot drop " + table.ToString());
    shield.reset();
    HB_TRY(dropped);
    HB_TRY(CheckInterrupt());
    // The table is dropped, so cut off the advice on how to finish the load.
    return status.code() == Status::Code::kPartial
               ? IoError("{}", status.message().substr(0, status.message().find('\n')))
               : status;
  }

  Status LoadInBulk(BenchResult result, const ClusterOptions& address, const TableName& table) {
    HB_ASSIGN(const LoadSummary load, Load({.directory = build_.output.directory,
                                            .destination = {.table = table.ToString()},
                                            .cluster = address,
                                            .resources = build_.output.resources}));
    result.path = "bulk";
    result.seconds += load.seconds;
    result.phase_seconds.emplace_back("upload", load.report.seconds.upload);
    result.phase_seconds.emplace_back("commit", load.seconds - load.report.seconds.upload);
    results_.push_back(result);
    return {};
  }

  Status Put(BenchResult result, const ClusterOptions& address, const TableName& table) {
    const Cluster cluster(address);
    HB_ASSIGN(ThriftCatalog* const gateway, cluster.thrift());
    HB_ASSIGN(const FoundStores found, FoundStores::Find(cluster, {&build_.output.directory, 1}));
    HB_ASSIGN(const std::vector<StoreFile> files, OpenStoreFiles(cluster, found.entries, 1));
    std::vector<double> batches;
    ResetPeakMemory();
    const Stopwatch clock;
    HB_TRY(PutFiles(files, *gateway, table, &batches));
    result = {"puts", result.compression, result.encoding, result.cells, result.input_bytes,
              0,      PeakMemory(),       clock.Seconds()};
    std::ranges::sort(batches);
    for (const size_t percent : {50, 95, 99, 100}) {
      result.batch_milliseconds.emplace_back(
          percent == 100 ? "max" : StrFormat("p{}", percent),
          1000 * batches[DivideUp(batches.size() * percent, 100) - 1]);
    }
    results_.push_back(result);
    return {};
  }

  const BenchOptions& options_;
  BuildOptions build_;
  std::string scratch_;
  BuildSummary built_;
  std::vector<BenchResult> results_;
};

}  // namespace

Result<std::vector<BenchResult>> Bench(const BenchOptions& options) {
  const Context context(options.build.output.progress, options.build.output.stop);
  HB_ASSIGN(const ScratchDirectory scratch,
            ScratchDirectory::Create(options.build.output.resources.TmpDirOrHere()));
  return Benchmark(options, scratch.path()).Run();
}

}  // namespace hbulk
