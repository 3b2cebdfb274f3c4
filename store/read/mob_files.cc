#include "store/read/mob_files.h"

#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "store/read/cell_merge.h"
#include "store/read/mob_reference.h"
#include "store/table/table_settings.h"

namespace hbulk {
namespace {

// A table's name, a family and a MOB file's name.
using MobFileName = std::array<std::string, 3>;

// Only the references themselves say which files are needed. A snapshot of a clone lists none, and
// a store file lists them only since HBase 2.5.
Status CollectReferences(const StoreFile& file, const RowBounds& rows, const MemoryPlan& memory,
                         std::set<MobFileName>& names) {
  const auto collect = [&](std::span<const CellMerge::Entry> entries) -> Result<bool> {
    for (const CellMerge::Entry entry : entries) {
      const Cell cell = entry.cell().ToCell(file.reader->format().layout);
      if (const auto reference = MobReference::Of(cell.value, cell.tags)) {
        names.insert({std::string(reference->table), std::string(cell.family),
                      std::string(reference->file)});
      }
    }
    return true;
  };
  return VisitCells({&file, 1}, {.start_row = rows.from, .stop_row = rows.to}, memory, collect);
}

}  // namespace

Status AddMobFiles(const FileSystem& file_system, const FoundStores& found, const RowBounds& rows,
                   const MemoryPlan& memory, std::vector<StoreFile>& files) {
  std::set<MobFileName> names;
  for (const StoreFile& file : files) {
    if (!found.table || file.reader->empty()) continue;
    const auto family = found.table->families.find(file.family());
    if (family != found.table->families.end() && StoresMobs(family->second))
      HB_TRY(CollectReferences(file, rows, memory, names));
  }
  std::vector<StoreEntry> entries;
  for (const auto& [table_name, family, file] : names) {
    const Result<TableName> table = TableName::Parse(table_name);
    if (!table.ok() || file.contains('/') || family.contains('/')) continue;
    const Link link{table->name_space, table->qualifier,
                    RegionInfo::OfMobFiles().DirectoryName(*table), file};
    std::vector<Path> places;
    for (const Path& root : found.roots) places.append_range(link.Places(root, family));
    Result<StoreEntry> entry = StoreEntry::Find(file_system, std::move(places));
    if (entry.status().code() == Status::Code::kNotFound) continue;
    HB_ASSIGN(entries.emplace_back(), std::move(entry));
  }
  HB_ASSIGN(std::vector<StoreFile> opened,
            OpenStoreFiles(file_system, entries, memory.threads(), memory.overlap_bytes()));
  // MOB files cannot be merged in earlier passes, since references know them by name.
  if (const size_t needed = OverlapBytes(opened); needed > 2 * memory.overlap_bytes()) {
    return UsageError(
        "{} are read at once, which takes more memory than there is; give --memory {}M, or "
        "have HBase compact them",
        CountOf(opened.size(), "MOB file"), 8 * needed / kMiB + 16);
  }
  for (StoreFile& file : opened) {
    file.mob_name = Path(file.reader->file().name()).name();
    files.push_back(std::move(file));
  }
  return {};
}

}  // namespace hbulk
