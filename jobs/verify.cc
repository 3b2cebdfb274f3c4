#include "hbulk/verify.h"

#include <map>

#include "base/context.h"
#include "base/errors.h"
#include "base/hash.h"
#include "base/memory_plan.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "hbase/cluster.h"
#include "hbulk/interrupt.h"
#include "hfile/verifier.h"
#include "jobs/source/snapshots.h"
#include "store/read/store_file.h"
#include "store/read/store_finder.h"
#include "store/write/manifest.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

// Files below this size are checked in parallel, one on each thread. A larger file gets all
// threads.
constexpr uint64_t kLargeFile = 8 * kMiB;

// One file to check, and the result.
struct Task {
  StoreEntry entry;
  std::optional<OutputFile> listed;  // What a manifest says of it.
  Status fault;
  uint64_t cells = 0;
};

Result<std::string> HashOf(const RandomAccessFile& file) {
  Hasher hasher;
  Buffer bytes;
  for (uint64_t offset = 0; offset < file.size(); offset += bytes.size()) {
    const size_t size = std::min<uint64_t>(256 * kKiB, file.size() - offset);
    HB_TRY(CheckInterrupt());
    HB_TRY(file.ReadAt(offset, {bytes.Resize(size), size}));
    hasher.Add(bytes.view());
  }
  return hasher.HexDigest();
}

Status CheckAgainstManifest(const OpenHFile& reader, const OutputFile& listed) {
  HB_ASSIGN(const std::string hash, HashOf(reader.file()));
  if (hash != listed.hash || reader.file().size() != listed.size) {
    return reader.Fault(0, "the file's hash or size is not the one in the manifest");
  }
  if (reader.empty() || reader.trailer().cells != listed.cells ||
      reader.first_key().family() != listed.family ||
      reader.first_key().row() != listed.first_row || reader.last_key().row() != listed.last_row) {
    return reader.Fault(0, "the file's family, rows or cell count are not those in the manifest");
  }
  return {};
}

Status Check(const Cluster& cluster, Task& task, size_t threads, const BlockLimits& limits) {
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, task.entry.Open(cluster));
  HB_ASSIGN(const std::shared_ptr<const OpenHFile> reader, OpenHFile::Open(std::move(file)));
  HB_TRY(VerifyFile(*reader, threads, limits));
  task.cells = reader->trailer().cells;
  return task.listed ? CheckAgainstManifest(*reader, *task.listed) : Status();
}

// Attaches the manifest's entries to the directory's `tasks`.
Status MatchManifest(const Cluster& cluster, const Path& directory, std::span<Task> tasks,
                     std::vector<std::string>& faults) {
  HB_ASSIGN(const Manifest manifest, Manifest::Read(cluster, directory));
  HB_ASSIGN(const std::vector<std::string> splits, ReadSplitsOf(cluster, directory));
  std::map<std::string, const OutputFile*> unmatched;
  for (const OutputFile& file : manifest.files) {
    unmatched[file.path()] = &file;
    if (RegionOf(splits, file.first_row) != file.region ||
        RegionOf(splits, file.last_row) != file.region) {
      faults.push_back(StrFormat("{}/{}: the file does not lie in region {} of {}", directory,
                                 file.path(), file.region, Manifest::kSplitsFileName));
    }
  }
  for (Task& task : tasks) {
    const auto entry = unmatched.extract(task.entry.file.path.Below(directory));
    if (entry) {
      task.listed = *entry.mapped();
    } else {
      faults.push_back(task.entry.file.path.text() + ": the file is not in the manifest");
    }
  }
  for (const auto& [path, file] : unmatched) {
    faults.push_back(
        StrFormat("{}/{}: the manifest lists this file, but it is missing", directory, path));
  }
  return {};
}

Result<std::vector<Task>> Plan(const Cluster& cluster, const VerifyOptions& options,
                               VerifySummary& summary) {
  std::vector<Task> tasks;
  HB_ASSIGN(const auto paths, PathsToRead(cluster, options.paths, options.snapshot));
  for (const std::string& path : paths) {
    HB_ASSIGN(FoundStores found,
              FoundStores::Find(cluster, {&path, 1}, FoundStores::Purpose::kFiles));
    std::vector<StoreEntry>& files = found.entries;
    for (StoreEntry& entry : files) tasks.push_back({std::move(entry)});
    if (Manifest::IsIn(cluster, path)) {
      ++summary.manifests;
      const Status status =
          MatchManifest(cluster, path, std::span(tasks).last(files.size()), summary.faults);
      if (!status.ok()) summary.faults.emplace_back(status.message());
    }
  }
  if (tasks.empty() && summary.faults.empty()) {
    return InputError("there are no HFiles in {}, so nothing was checked", Join(paths, ", "));
  }
  return tasks;
}

}  // namespace

Result<VerifySummary> Verify(const VerifyOptions& options) {
  const Context context(options.progress, options.stop);
  const Cluster cluster(options.cluster);
  HB_ASSIGN(const Resources resources, ResolveResources(options.resources));
  VerifySummary summary;
  HB_ASSIGN(std::vector<Task> tasks, Plan(cluster, options, summary));
  const MemoryPlan memory(resources);
  std::mutex large_block;
  const BlockLimits limits{.largest = memory.max_block_bytes(),
                           .usual = memory.pipeline_bytes() / memory.threads(),
                           .turn = &large_block};
  Progress progress{"checking"};
  for (const Task& task : tasks) progress.total_bytes += task.entry.file.size;

  for (std::span<Task> rest = tasks; !rest.empty();) {
    size_t count = 1;
    while (count < rest.size() && count < 16 * resources.threads &&
           std::max(rest[0].entry.file.size, rest[count].entry.file.size) < kLargeFile) {
      ++count;
    }
    HB_TRY(ParallelFor(resources.threads, count, [&](size_t i) {
      rest[i].fault = Check(cluster, rest[i], count == 1 ? resources.threads : 1, limits);
      if (rest[i].fault.code() == Status::Code::kUsage) return rest[i].fault;
      return CheckInterrupt();
    }));
    for (const Task& task : rest.first(count)) {
      progress.done_bytes += task.entry.file.size;
      if (!task.fault.ok()) {
        summary.faults.emplace_back(task.fault.message());
        continue;
      }
      ++summary.files;
      summary.cells += task.cells;
      summary.bytes += task.entry.file.size;
    }
    ReportProgress(progress);
    rest = rest.subspan(count);
  }
  return summary;
}

}  // namespace hbulk
