#include "builder/file_sampler.h"

#include "base/errors.h"
#include "base/pipeline.h"
#include "hfile/index_cursor.h"
#include "sort/key_sampler.h"

namespace hbulk {
namespace {

Status SampleFile(const StoreFile& file, bool by_cells, uint64_t first_number,
                  KeySampler& sampler) {
  ReadScratch scratch;
  PlainCells cells;
  RecordBuffer records;
  const auto add = [&](std::string_view row, size_t weight) {
    if (row.empty() || (file.part && (file.part->StartsAfter(row) || !file.part->EndsAfter(row))))
      return;
    records.Add(row, "", records.size(), std::clamp<size_t>(weight, 1, UINT32_MAX));
  };
  IndexCursor index(*file.reader);
  HB_TRY(index.Seek(std::nullopt, scratch));
  while (!index.done()) {
    if (by_cells) {
      HB_TRY(file.reader->ReadCells(index.handle(), scratch, cells).status());
      const CellSpan span = cells.span();
      for (size_t i = 0; i < span.size(); ++i) add(span[i].key().row(), span[i].bytes().size());
    } else {
      add(index.key().row(), file.EstimateDecodedSize(index.handle().size));
    }
    HB_TRY(index.Next(scratch));
    if (!index.done() && records.bytes().size() < 64 * kKiB) continue;
    HB_TRY(sampler.Add(records, std::exchange(first_number, first_number + records.size())));
    records.Clear();
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> SampleFiles(std::span<const StoreFile> files, size_t regions,
                                             const MemoryPlan& memory) {
  constexpr size_t kBlocksPerRegion = 32;
  uint64_t bytes = 0;
  std::vector<uint64_t> cells_before = {0};
  for (const StoreFile& file : files) {
    cells_before.push_back(cells_before.back() + file.reader->trailer().cells);
    if (!file.reader->empty()) bytes += file.EstimateDecodedSize(file.reader->file().size());
  }
  const bool by_cells = bytes / regions < kBlocksPerRegion * OverlapBytes(files);
  KeySampler sampler(regions, memory.main_sorter());
  HB_TRY(ParallelFor(memory.threads(), files.size(), [&](size_t i) {
    return SampleFile(files[i], by_cells, cells_before[i], sampler);
  }));
  return sampler.SplitKeys(regions);
}

}  // namespace hbulk
