#include "store/rewrite.h"

#include <algorithm>
#include <ranges>

#include "base/context.h"
#include "base/errors.h"
#include "base/hot_loop.h"
#include "base/local_file.h"
#include "base/text.h"
#include "io/scratch_directory.h"
#include "store/read/cell_merge.h"
#include "store/write/family_checks.h"
#include "store/write/region_writer.h"

namespace hbulk {
namespace {

// Appends the cells of `entries` to `out`. If the output has sequence ids, each cell gets one that
// keeps its rank among equal keys.
HB_HOT_LOOP Status Copy(std::span<const CellMerge::Entry> entries, std::span<const StoreFile> files,
                        const RegionWriter::Family& family, PlainCells& out) {
  Buffer name;
  name.Assign(family.name);
  const bool has_extras = family.layout != CellLayout();
  // The loop keeps its places in registers, which it could not do through `out`.
  size_t bytes = 0;
  for (const CellMerge::Entry entry : entries) bytes += entry.size + kMaxExtrasOverhead;
  char* to = out.Room(bytes);
  const char* const base = out.bytes().data();
  uint32_t* offset = out.offsets().Room(entries.size());
  const std::string_view expected = name.view();
  for (const CellMerge::Entry entry : entries) {
    const PlainCell cell = entry.cell();
    if (!EqualPadded(cell.key().family(), expected)) [[unlikely]] {
      return CorruptError("{} holds more than one family", files[entry.file].reader->file().name());
    }
    to = PutPadded(to, {entry.data, cell.value().end()});
    if (has_extras) [[unlikely]] {
      const StoreFile& file = files[entry.file];
      PlainCell::Extras extras = cell.extras(file.reader->format().layout);
      // Adds one to every id, because a file that was never loaded has the id -1 and a stored id
      // cannot be negative.
      extras.sequence_id = (file.is_bulk ? file.sequence_id : extras.sequence_id) + 1;
      to = PutExtras(to, family.layout, extras);
    }
    *offset++ = static_cast<uint32_t>(to - base);
  }
  out.bytes().SetEnd(to);
  out.offsets().SetEnd(offset);
  return {};
}

using FilesByFamily = std::map<std::string, std::vector<StoreFile>>;

FilesByFamily GroupByFamily(std::span<const StoreFile> files) {
  FilesByFamily families;
  for (const StoreFile& file : files) {
    if (!file.reader->empty()) families[std::string(file.family())].push_back(file);
  }
  return families;
}

bool HasTags(const StoreFile& file) {
  return file.reader->info().GetInteger<int32_t>(info_key::kLongestTags).value_or(0) > 0;
}

// Merges and writes the files of one family. Families are rewritten one at a time, because one
// family keeps every core busy and several would need more memory.
class FamilyRewriter {
 public:
  FamilyRewriter(const RewritePlan& plan, const MemoryPlan& memory, Progress& progress,
                 Rewritten& result, RowBounds range = {})
      : plan_(plan),
        memory_(memory),
        progress_(progress),
        result_(result),
        range_(std::move(range)) {}

  // Merges groups of one family's files until OverlapBytes is at most `bytes`, or more merging
  // cannot help. Temporary files go in `scratch`, which is created on first use.
  Result<std::vector<StoreFile>> Reduce(std::vector<StoreFile> files, size_t bytes,
                                        std::optional<ScratchDirectory>& scratch) {
    // A family that has all of overlap_bytes() stops at two files. A family that shares it with
    // others may need even a single file rewritten, with smaller blocks.
    const bool is_shared = bytes < memory_.overlap_bytes();
    // References know MOB files by name, so those stay as they are.
    const auto mob_files =
        std::ranges::to<std::vector>(files | std::views::filter(&StoreFile::is_mob));
    std::erase_if(files, std::mem_fn(&StoreFile::is_mob));
    std::string last_pass;
    for (size_t passes = 2; OverlapBytes(files) > bytes; ++passes) {
      const size_t fewest = !is_shared ? 2 : last_pass.empty() ? 0 : 1;
      if (files.size() <= fewest) break;
      if (!scratch) {
        HB_ASSIGN(scratch, ScratchDirectory::Create(plan_.tmp_dir));
      }
      const std::string directory = StrFormat("{}/{}", scratch->path(), directories_++);
      const size_t block_size = std::clamp(bytes / 4, kKiB, FileOptions().block_size);
      HB_ASSIGN(files, MergeGroups(files, directory, block_size));
      if (!last_pass.empty()) HB_TRY(RemoveTree(last_pass));
      last_pass = directory;
      ReleaseFreeMemory();
      result_.merge_passes = std::max(result_.merge_passes, passes);
    }
    files.append_range(mob_files);
    return files;
  }

  Status Run(const std::string& name, std::vector<StoreFile> files) {
    HB_TRY(CheckFamily(name).Within(files[0].reader->file().name()));
    RegionWriter::Family family{.name = name,
                                .layout = {.tags = std::ranges::any_of(files, HasTags)}};
    const auto size_of = [](const StoreFile& file) { return file.reader->file().size(); };
    HB_ASSIGN(family.options,
              plan_.settings.For(name, std::ranges::max(files, {}, size_of).reader->options()));
    HB_TRY(CheckRoomForFamilies(memory_, {&family.options, 1}));
    int64_t earliest_put = kLatestTimestamp;
    for (const StoreFile& file : files) {
      const FileInfo& info = file.reader->info();
      earliest_put = std::min(earliest_put,
                              info.GetInteger<int64_t>(info_key::kEarliestPut).value_or(INT64_MIN));
    }
    std::optional<ScratchDirectory> scratch;
    HB_ASSIGN(files, Reduce(std::move(files), memory_.overlap_bytes(), scratch));

    const auto retention = [&](const StoreFile&) {
      const auto rules = plan_.rules.find(name);
      return rules == plan_.rules.end() ? Retention::ForDuplicates()
                                        : Retention(rules->second, plan_.now, earliest_put);
    };
    HB_ASSIGN(const Manifest written, Merge(files, retention,
                                            {.directory = plan_.directory,
                                             .families = {family},
                                             .splits = plan_.splits,
                                             .max_file_size = plan_.max_file_size,
                                             .on_file = plan_.on_file}));
    std::ranges::copy(written.files, std::back_inserter(result_.manifest.files));
    return {};
  }

 private:
  // Merges each group of neighbouring files into one temporary file. No cell is dropped, and
  // sequence ids and the order of the files still decide between equal keys.
  Result<std::vector<StoreFile>> MergeGroups(std::span<const StoreFile> files,
                                             const std::string& parent, size_t block_size) {
    // The family's name becomes a directory's.
    if (const std::string_view name = files[0].family(); name.contains('/') || name == "..") {
      return CorruptError("{} has the impossible family {}", files[0].reader->file().name(),
                          Quote(name));
    }
    RegionWriter::Family temporary{
        .name = std::string(files[0].family()),
        .options = {.compression = Compression::kLz4, .bloom = {Bloom::Kind::kNone}},
        .layout = {.tags = std::ranges::any_of(files, HasTags), .sequence_ids = true}};
    temporary.options.block_size = temporary.options.index_block_size = block_size;
    std::vector<StoreEntry> merged;
    while (!files.empty()) {
      size_t count = 0;
      for (size_t bytes = 0;
           count < files.size() && (count < 2 || bytes < memory_.overlap_bytes());) {
        bytes += OverlapBytes(files.subspan(count++, 1));
      }
      const std::string directory = StrFormat("{}/{:09}", parent, merged.size());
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
    HB_ASSIGN(std::vector<StoreFile> opened,
              OpenStoreFiles(LocalFiles(), merged, memory_.threads()));
    // HBase's ranking of files must not undo the groups' order.
    std::ranges::sort(opened, {}, [](const StoreFile& file) { return file.reader->file().name(); });
    for (StoreFile& file : opened) {
      file.is_bulk = false;
      file.is_temporary = true;
    }
    return opened;
  }

  Result<Manifest> Merge(std::span<const StoreFile> files,
                         std::function<Retention(const StoreFile&)> retention,
                         RegionWriter::Plan output) {
    const RegionWriter::Family family = output.families[0];
    const bool writes = !output.directory.empty();
    output.create_time = plan_.now;
    output.disk_buffer_bytes = memory_.disk_buffer_bytes();
    output.batch_bytes = memory_.batch_bytes(1);
    output.max_manifest_bytes = memory_.manifest_bytes();

    Pipeline pipeline(memory_.threads(), memory_.merge_bytes());
    CellMerge merge(files,
                    {.start_row = range_.from,
                     .stop_row = range_.to,
                     .retention = std::move(retention),
                     .slice_bytes = output.batch_bytes,
                     .max_block_bytes = memory_.max_block_bytes()},
                    pipeline.slots());
    RegionWriter writer(std::move(output), pipeline.slots());
    const uint64_t done_before = progress_.done_bytes;
    pipeline.SetSource([&](size_t slot) {
      progress_.done_bytes = done_before + merge.stored_bytes_claimed();
      ReportProgress(progress_);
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
    std::ranges::transform(result_.decisions, merge.CountDecisions(), result_.decisions.begin(),
                           std::plus());
    return writer.Sync();
  }

  const RewritePlan& plan_;
  const MemoryPlan& memory_;
  Progress& progress_;
  Rewritten& result_;
  RowBounds range_;
  size_t directories_ = 0;
};

}  // namespace

Result<ReducedFiles> ReduceOverlap(std::vector<StoreFile> files, const RowBounds& range,
                                   const MemoryPlan& memory) {
  if (files.size() <= 2 || OverlapBytes(files) <= memory.overlap_bytes()) {
    return ReducedFiles{.files = std::move(files)};
  }
  const RewritePlan plan{.tmp_dir = memory.tmp_dir()};
  Progress progress{"merging"};
  Rewritten unused;
  FamilyRewriter rewriter(plan, memory, progress, unused, range);
  FilesByFamily families = GroupByFamily(std::exchange(files, {}));
  const size_t share = memory.overlap_bytes() / families.size();
  ReducedFiles reduced;
  for (auto& [name, members] : families) {
    HB_ASSIGN(members, rewriter.Reduce(std::move(members), share, reduced.scratch));
    reduced.files.append_range(members);
  }
  return reduced;
}

Result<Rewritten> Rewrite(std::span<const StoreFile> files, const RewritePlan& plan,
                          const MemoryPlan& memory) {
  FilesByFamily families = GroupByFamily(files);
  Progress progress{"merging"};
  for (const StoreFile& file : files) {
    if (!file.reader->empty()) progress.total_bytes += file.reader->file().size();
  }
  Rewritten result;
  for (auto& [name, members] : families) {
    HB_TRY(FamilyRewriter(plan, memory, progress, result).Run(name, std::move(members)));
  }
  return result;
}

}  // namespace hbulk
