#include "jobs/source/table_cells.h"

#include "base/context.h"
#include "base/errors.h"
#include "store/read/mob_files.h"
#include "store/table/table_settings.h"

namespace hbulk {

Status ScanAllCells(const Cluster& cluster, const TableDescriptor& table, const CellSink& sink) {
  HB_ASSIGN(Catalog* const catalog, cluster.catalog());
  // Under rules that hbulk lacks, a marker's meaning depends on more than a raw scan shows.
  const bool raw = CheckRulesAreKnown(table).ok();
  Progress progress{"scanning"};
  const auto pass_on = [&](std::span<const Cell> cells) -> Result<bool> {
    for (const Cell& cell : cells) {
      HB_TRY(sink(cell));
      progress.done_bytes += KeySize(cell) + cell.value.size();
    }
    ReportProgress(progress);
    return true;
  };
  return catalog->Scan(table.name, {.versions = UINT32_MAX, .raw = raw, .tags = true}, pass_on);
}

Result<ReducedFiles> OpenForMerge(const Cluster& cluster, const std::string& path,
                                  const MemoryPlan& memory) {
  HB_ASSIGN(const FoundStores found, FoundStores::Find(cluster, {&path, 1}));
  HB_ASSIGN(std::vector<StoreFile> files,
            OpenStoreFiles(cluster, found.entries, memory.threads(), memory.overlap_bytes()));
  HB_TRY(AddMobFiles(cluster, found, {}, memory, files));
  return ReduceOverlap(std::move(files), {}, memory);
}

}  // namespace hbulk
