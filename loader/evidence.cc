#include "loader/evidence.h"

#include <atomic>

#include "base/errors.h"
#include "base/hash.h"
#include "base/pipeline.h"
#include "hfile/key.h"

namespace hbulk {
namespace {

// Whether the row has a cell in the family whose key hashes to `key`. Without `key`, any cell does.
Result<bool> RowStores(BulkLoadApi& hbase, const TableName& table, const std::string& row,
                       const std::string& family, std::optional<uint64_t> key) {
  bool found = false;
  const TableScan scan{row, row + '\0', {{family}}, UINT32_MAX, /*raw=*/true};
  HB_TRY(hbase.Scan(table, scan, [&](std::span<const Cell> cells) -> Result<bool> {
    for (const Cell& cell : cells) found |= !key || Hash(OwnedKey(cell).key().bytes()) == *key;
    return !found;
  }));
  return found;
}

// The job's sources that have been loaded in full.
std::vector<LoadFile> LoadedSourcesOf(const Journal::Job& job) {
  std::vector<LoadFile> loaded = job.sources;
  if (job.done) return loaded;
  const Region everything;
  const LoadPlan left = LoadPlan::Make(job.sources, {&everything, 1}, job.loaded);
  std::set<std::string> paths;
  for (const LoadFile& file : left.to_cut) paths.insert(file.path);
  for (const LoadPlan::Call& call : left.calls) {
    for (const LoadFile& file : call.files) paths.insert(file.path);
  }
  std::erase_if(loaded, [&](const LoadFile& file) { return paths.contains(file.path); });
  return loaded;
}

}  // namespace

Result<bool> StoresEndsOf(BulkLoadApi& hbase, const TableName& table, const LoadFile& file) {
  const auto key = [&](size_t end) {
    return end < file.end_keys.size() ? std::optional(file.end_keys[end]) : std::nullopt;
  };
  HB_ASSIGN(const bool first, RowStores(hbase, table, file.first_row, file.family, key(0)));
  if (!first) return false;
  return RowStores(hbase, table, file.last_row, file.family, key(1));
}

Result<bool> HasLostFilesOf(BulkLoadApi& hbase, const TableDescriptor& table,
                            const Journal::Job& job) {
  constexpr size_t kScansAtOnce = 16;
  const std::vector<LoadFile> files = LoadedSourcesOf(job);
  for (const LoadFile& file : files) {
    if (!table.families.contains(file.family)) return true;
  }
  std::atomic<bool> lost = false;
  HB_TRY(ParallelFor(kScansAtOnce, files.size(), [&](size_t i) -> Status {
    for (const std::string* row : {&files[i].first_row, &files[i].last_row}) {
      if (lost) return {};
      HB_ASSIGN(const bool stored, RowStores(hbase, table.name, *row, files[i].family, {}));
      if (stored) return {};
    }
    lost = true;
    return {};
  }));
  return lost.load();
}

}  // namespace hbulk
