#include "hbulk/jobs/rewrite.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/store/cell_merge.h"
#include "hbulk/store/region_writer.h"

namespace hbulk {
namespace {

Status Copy(std::span<const CellMerge::Entry> entries, std::span<const StoreFile> files,
            const RegionWriter::Family& family, PlainCells& out) {
  Buffer name;
  name.Assign(family.name);
  for (const CellMerge::Entry entry : entries) {
    const PlainCell cell = entry.cell();
    const FileReader& source = *files[entry.file].reader;
    if (!EqualPadded(cell.key().family(), name.view())) [[unlikely]] {
      return CorruptError("{} holds more than one family", source.file().name());
    }
    const std::string_view body(entry.data, cell.value().end());
    char* to = PutPadded(out.Room(entry.size + kMaxExtrasOverhead), body);
    out.Commit(family.layout.tags
                   ? PutExtras(to, family.layout, cell.extras(source.format().layout))
                   : to);
  }
  return {};
}

// Families go one after another: each keeps every core busy, and needs the memory of only one.
Status RewriteFamily(const std::string& name, std::span<const StoreFile> files,
                     const RewritePlan& plan, const MemoryPlan& memory, Progress& progress,
                     Rewritten& result) {
  HB_TRY(CheckFamily(name).Within(files[0].reader->file().name()));
  RegionWriter::Family family{.name = name};
  const auto size_of = [](const StoreFile& file) { return file.reader->file().size(); };
  HB_ASSIGN(family.options,
            plan.settings.For(name, std::ranges::max(files, {}, size_of).reader->options()));
  HB_TRY(memory.CheckRoomFor({&family.options, 1}));
  int64_t earliest_put = kLatestTimestamp;
  for (const StoreFile& file : files) {
    const FileInfo& info = file.reader->info();
    family.layout.tags |= info.GetInteger<int32_t>(info_key::kLongestTags).value_or(0) > 0;
    earliest_put = std::min(earliest_put,
                            info.GetInteger<int64_t>(info_key::kEarliestPut).value_or(INT64_MIN));
  }
  const auto rules = plan.rules.find(name);
  const Retention retention = rules == plan.rules.end()
                                  ? Retention::ForDuplicates()
                                  : Retention(rules->second, plan.now, earliest_put);

  Pipeline pipeline(memory.threads(), memory.pipeline_bytes());
  CellMerge merge(files, {.retention = retention, .slice_bytes = memory.batch_bytes(1)},
                  pipeline.slots());
  RegionWriter writer({.directory = plan.directory,
                       .families = {family},
                       .splits = plan.splits,
                       .max_file_size = plan.max_file_size,
                       .create_time = plan.now,
                       .disk_buffer_bytes = memory.disk_buffer_bytes(),
                       .batch_bytes = memory.batch_bytes(1)},
                      pipeline.slots());
  const uint64_t done_before = progress.done_bytes;
  pipeline.SetSource([&](size_t slot) {
    progress.done_bytes = done_before + merge.stored_bytes_claimed();
    if (plan.progress) plan.progress(progress);
    return merge.Claim(slot);
  });
  merge.AddStages(pipeline);
  pipeline.AddParallel([&](size_t slot) {
    Status status = Copy(merge.cells(slot), files, family, writer.cells(slot)[0]);
    merge.Release(slot);
    return status;
  });
  writer.AddStages(pipeline);
  HB_TRY(pipeline.Run());
  HB_TRY(writer.Close());
  HB_ASSIGN(const Manifest written, writer.Sync());
  result.manifest.files.insert(result.manifest.files.end(), written.files.begin(),
                               written.files.end());
  std::ranges::transform(result.fates, merge.CountFates(), result.fates.begin(), std::plus());
  return {};
}

}  // namespace

Result<Rewritten> Rewrite(std::span<const StoreFile> files, const RewritePlan& plan,
                          const MemoryPlan& memory) {
  std::map<std::string, std::vector<StoreFile>> families;
  Progress progress{"merging"};
  for (const StoreFile& file : files) {
    if (file.reader->empty()) continue;
    families[std::string(file.reader->first_key().family())].push_back(file);
    progress.total_bytes += file.reader->file().size();
  }
  Rewritten result;
  for (const auto& [name, members] : families)
    HB_TRY(RewriteFamily(name, members, plan, memory, progress, result));
  return result;
}

}  // namespace hbulk
