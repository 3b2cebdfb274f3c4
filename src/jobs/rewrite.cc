#include "hbulk/jobs/rewrite.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/base/local_file.h"
#include "hbulk/base/scratch_directory.h"
#include "hbulk/store/cell_merge.h"
#include "hbulk/store/region_writer.h"

namespace hbulk {
namespace {

// Requires that the family has no sequence ids, or else wants each cell's rank among equal keys.
Status Copy(std::span<const CellMerge::Entry> entries, std::span<const StoreFile> files,
            const RegionWriter::Family& family, PlainCells& out) {
  Buffer name;
  name.Assign(family.name);
  const bool has_extras = family.layout != CellLayout();
  for (const CellMerge::Entry entry : entries) {
    const PlainCell cell = entry.cell();
    const StoreFile& file = files[entry.file];
    if (!EqualPadded(cell.key().family(), name.view())) [[unlikely]] {
      return CorruptError("{} holds more than one family", file.reader->file().name());
    }
    char* to =
        PutPadded(out.Room(entry.size + kMaxExtrasOverhead), {entry.data, cell.value().end()});
    if (has_extras) [[unlikely]] {
      PlainCell::Extras extras = cell.extras(file.reader->format().layout);
      // The one added makes room for a file that has no id.
      extras.sequence_id = (file.is_bulk ? file.sequence_id : extras.sequence_id) + 1;
      to = PutExtras(to, family.layout, extras);
    }
    out.Commit(to);
  }
  return {};
}

// Families go one after another: each keeps every core busy, and needs the memory of only one.
class FamilyRewriter {
 public:
  FamilyRewriter(const RewritePlan& plan, const MemoryPlan& memory, Progress& progress,
                 Rewritten& result)
      : plan_(plan), memory_(memory), progress_(progress), result_(result) {}

  Status Run(const std::string& name, std::vector<StoreFile> files) {
    HB_TRY(CheckFamily(name).Within(files[0].reader->file().name()));
    family_.name = name;
    const auto size_of = [](const StoreFile& file) { return file.reader->file().size(); };
    HB_ASSIGN(family_.options,
              plan_.settings.For(name, std::ranges::max(files, {}, size_of).reader->options()));
    HB_TRY(memory_.CheckRoomFor({&family_.options, 1}));
    int64_t earliest_put = kLatestTimestamp;
    for (const StoreFile& file : files) {
      const FileInfo& info = file.reader->info();
      family_.layout.tags |= info.GetInteger<int32_t>(info_key::kLongestTags).value_or(0) > 0;
      earliest_put = std::min(earliest_put,
                              info.GetInteger<int64_t>(info_key::kEarliestPut).value_or(INT64_MIN));
    }
    for (size_t passes = 2; files.size() > 2 && OverlapBytes(files) > memory_.overlap_bytes();
         ++passes) {
      HB_ASSIGN(files, MergeGroups(files));
      result_.merge_passes = std::max(result_.merge_passes, passes);
    }

    const auto retention = [&](std::string_view) {
      const auto rules = plan_.rules.find(name);
      return rules == plan_.rules.end() ? Retention::ForDuplicates()
                                        : Retention(rules->second, plan_.now, earliest_put);
    };
    HB_ASSIGN(const Manifest written, Merge(files, retention,
                                            {.directory = plan_.directory,
                                             .families = {family_},
                                             .splits = plan_.splits,
                                             .max_file_size = plan_.max_file_size,
                                             .on_file = plan_.on_file}));
    std::ranges::copy(written.files, std::back_inserter(result_.manifest.files));
    return {};
  }

 private:
  // Merges runs of neighbours into a temporary file each, dropping nothing, so that both the cells'
  // sequence ids and the files' order still decide between equal keys.
  Result<std::vector<StoreFile>> MergeGroups(std::span<const StoreFile> files) {
    HB_ASSIGN(ScratchDirectory scratch, ScratchDirectory::Create(plan_.tmp_dir));
    const RegionWriter::Family temporary{
        family_.name,
        {.compression = Compression::kLz4, .bloom = {Bloom::Kind::kNone}},
        {.tags = family_.layout.tags, .sequence_ids = true}};
    std::vector<StoreEntry> merged;
    while (!files.empty()) {
      size_t count = 0;
      for (size_t bytes = 0;
           count < files.size() && (count < 2 || bytes < memory_.overlap_bytes());) {
        bytes += OverlapBytes(files.subspan(count++, 1));
      }
      const std::string directory = StrFormat("{}/{:09}", scratch.path(), merged.size());
      HB_ASSIGN(
          const Manifest written,
          Merge(files.first(count), {},
                {.directory = directory, .families = {temporary}, .max_file_size = INT64_MAX}));
      for (const OutputFile& file : written.files) {
        merged.push_back({{.path = directory + "/" + file.path(), .size = file.size}});
        progress_.total_bytes += file.size;
      }
      files = files.subspan(count);
    }
    scratch_ = std::move(scratch);
    HB_ASSIGN(std::vector<StoreFile> opened,
              OpenStoreFiles(LocalFiles(), merged, memory_.threads()));
    // HBase's ranking of files must not undo the groups' order.
    std::ranges::sort(opened, {}, [](const StoreFile& file) { return file.reader->file().name(); });
    for (StoreFile& file : opened) file.is_bulk = false;
    return opened;
  }

  Result<Manifest> Merge(std::span<const StoreFile> files,
                         std::function<Retention(std::string_view)> retention,
                         RegionWriter::Plan output) {
    const RegionWriter::Family family = output.families[0];
    const bool writes = !output.directory.empty();
    output.create_time = plan_.now;
    output.disk_buffer_bytes = memory_.disk_buffer_bytes();
    output.batch_bytes = memory_.batch_bytes(1);

    Pipeline pipeline(memory_.threads(), memory_.pipeline_bytes());
    CellMerge merge(files, {.retention = std::move(retention), .slice_bytes = output.batch_bytes},
                    pipeline.slots());
    RegionWriter writer(std::move(output), pipeline.slots());
    const uint64_t done_before = progress_.done_bytes;
    pipeline.SetSource([&](size_t slot) {
      progress_.done_bytes = done_before + merge.stored_bytes_claimed();
      if (plan_.progress) plan_.progress(progress_);
      return merge.Claim(slot);
    });
    merge.AddStages(pipeline);
    pipeline.AddParallel([&](size_t slot) {
      Status status =
          writes ? Copy(merge.cells(slot), files, family, writer.cells(slot)[0]) : Status();
      merge.Release(slot);
      return status;
    });
    writer.AddStages(pipeline);
    HB_TRY(pipeline.Run());
    HB_TRY(writer.Close());
    std::ranges::transform(result_.fates, merge.CountFates(), result_.fates.begin(), std::plus());
    return writer.Sync();
  }

  const RewritePlan& plan_;
  const MemoryPlan& memory_;
  Progress& progress_;
  Rewritten& result_;
  RegionWriter::Family family_;
  std::optional<ScratchDirectory> scratch_;  // Holds the files of the last earlier pass.
};

}  // namespace

Result<Rewritten> Rewrite(std::span<const StoreFile> files, const RewritePlan& plan,
                          const MemoryPlan& memory) {
  std::map<std::string, std::vector<StoreFile>> families;
  Progress progress{"merging"};
  for (const StoreFile& file : files) {
    if (file.reader->empty()) continue;
    families[std::string(file.family())].push_back(file);
    progress.total_bytes += file.reader->file().size();
  }
  Rewritten result;
  for (auto& [name, members] : families) {
    HB_TRY(FamilyRewriter(plan, memory, progress, result).Run(name, std::move(members)));
  }
  return result;
}

}  // namespace hbulk
