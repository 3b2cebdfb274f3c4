#include "hbulk/jobs/read_back.h"

#include <set>

#include "hbulk/base/errors.h"
#include "hbulk/base/hash.h"
#include "hbulk/base/stopwatch.h"
#include "hbulk/store/cell_merge.h"

namespace hbulk {
namespace {

constexpr size_t kRows = 128;
constexpr size_t kCellsPerRow = 8;
constexpr size_t kReadsAtOnce = 8;

// Adds about `count` of the file's rows, evenly spread.
Status ChooseRows(const FileReader& file, size_t count, std::set<std::string>& rows) {
  const IndexBlock& root = file.root_index();
  const size_t blocks = std::min(count, root.size());
  ReadScratch scratch;
  PlainCells cells;
  IndexCursor index(file);
  for (size_t i = 0; i < blocks; ++i) {
    HB_TRY(index.Seek(Key(root.key((2 * i + 1) * root.size() / (2 * blocks))), scratch));
    HB_TRY(file.ReadCells(index.handle(), scratch, cells).status());
    const size_t step = DivideUp(cells.size(), DivideUp(count, blocks));
    for (size_t cell = 0; cell < cells.size(); cell += step)
      rows.emplace(cells.span()[cell].key().row());
  }
  return {};
}

}  // namespace

Result<ReadBack> ReadBack::Sample(std::span<const StoreFile> files) {
  std::set<std::string> rows;
  for (size_t i = 0; i < files.size(); i += DivideUp(files.size(), kRows)) {
    HB_TRY(ChooseRows(*files[i].reader, DivideUp(kRows, files.size()), rows));
  }
  ReadBack sample;
  for (const std::string& row : rows) HB_TRY(sample.SampleRow(files, row));
  return sample;
}

Status ReadBack::SampleRow(std::span<const StoreFile> files, const std::string& row) {
  Pipeline pipeline(1);
  const auto visible = [](auto) { return Retention::ForReading({}, 1, NowMillis()); };
  CellMerge merge(files, {row, row + '\0', visible, kMiB}, pipeline.slots());
  const size_t before = cells_.size();
  pipeline.SetSource([&](size_t slot) { return cells_.size() > before ? 0 : merge.Claim(slot); });
  merge.AddStages(pipeline);
  pipeline.AddInOrder([&](size_t slot) {
    const std::span<const CellMerge::Entry> entries = merge.cells(slot);
    for (size_t i = 0; i < entries.size(); i += DivideUp(entries.size(), kCellsPerRow)) {
      const Key key = entries[i].cell().key();
      cells_.push_back({row, std::string(key.family()), std::string(key.qualifier()),
                        key.timestamp(), Hash(entries[i].cell().value())});
    }
    return Status();
  });
  return pipeline.Run();
}

Result<uint64_t> ReadBack::Check(Catalog& catalog, const TableName& table) const {
  HB_TRY(ParallelFor(kReadsAtOnce, cells_.size(), [&](size_t i) -> Status {
    const Expected& wanted = cells_[i];
    std::string trouble = "a delete marker or the TTL hides it";
    const TableScan scan{wanted.row, wanted.row + '\0', {{wanted.family, wanted.qualifier}}};
    HB_TRY(catalog
               .Scan(table, scan,
                     [&](std::span<const Cell> cells) -> Result<bool> {
                       for (const Cell& cell : cells) {
                         if (cell.timestamp > wanted.timestamp)
                           trouble = StrFormat("a newer cell, at {}, hides it", cell.timestamp);
                         if (cell.timestamp == wanted.timestamp)
                           trouble = Hash(cell.value) == wanted.value_hash
                                         ? ""
                                         : "another value with that timestamp hides it";
                       }
                       return true;
                     })
               .Within("they cannot be read back"));
    if (trouble.empty()) return {};
    return InputError(
        "a read does not show the one at {}, timestamp {}: {}; to "
        "outrank what is in the table, load with a later timestamp",
        DescribeColumn({wanted.row, wanted.family, wanted.qualifier}), wanted.timestamp, trouble);
  }));
  return cells_.size();
}

}  // namespace hbulk
