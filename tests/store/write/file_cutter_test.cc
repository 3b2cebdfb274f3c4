#include "store/write/file_cutter.h"

#include "store/write/splits.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

struct Block {
  bool operator==(const Block&) const = default;

  std::string first_row;
  std::string last_row;
  size_t cells;
  size_t region;
  bool ends_file;
};

std::vector<Block> Cut(CellSpan cells, std::span<const std::string> splits, size_t batch) {
  FileCutter cutter(splits, 3000, 500);
  FileCutter::Output out;
  for (size_t at = 0; at < cells.size(); at += batch)
    cutter.Add(cells.From(at).First(std::min(batch, cells.size() - at)), out);
  cutter.EndFile(out);
  std::vector<Block> blocks;
  for (const auto& [block, trial] : out.cut.blocks) {
    const FileCutter::Placement placement = out.placements[blocks.size()];
    blocks.push_back({std::string(block.front().key().row()), std::string(block.back().key().row()),
                      block.size(), placement.region, placement.ends_file});
  }
  return blocks;
}

TEST(FileCutter, CutsBetweenRowsAndAtBoundariesWhateverTheBatches) {
  Random random(1);
  PlainCells cells;
  for (const TestCell& cell : RandomCells(random, 2000)) cells.Add(cell.view(), {});
  const std::vector<std::string> splits = {"a", "ra", "rb", "rba", "rbb"};
  const std::vector<Block> blocks = Cut(cells.span(), splits, cells.size());
  for (const size_t batch : {1, 2, 7, 100})
    EXPECT_TRUE(Cut(cells.span(), splits, batch) == blocks) << batch;

  size_t total = 0;
  size_t files = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Block& block = blocks[i];
    total += block.cells;
    files += block.ends_file ? 1 : 0;
    EXPECT_EQ(RegionOf(splits, block.first_row), block.region);
    EXPECT_EQ(RegionOf(splits, block.last_row), block.region);
    if (i + 1 == blocks.size()) break;
    EXPECT_TRUE(block.ends_file ? block.last_row < blocks[i + 1].first_row
                                : block.region == blocks[i + 1].region);
  }
  EXPECT_EQ(total, cells.size());
  EXPECT_GT(files, 2 * splits.size());
  EXPECT_TRUE(blocks.back().ends_file);
}

}  // namespace
}  // namespace hbulk
