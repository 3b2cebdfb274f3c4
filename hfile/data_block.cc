#include "hfile/data_block.h"

#include "hfile/encoding.h"

namespace hbulk {

void DataBlockMaker::Make(const FileOptions& options, CellLayout layout, CellSpan cells,
                          DataBlock& block) {
  block.cells = cells;
  block.stats = CellStats::Of(cells, layout);
  block.versions = VersionCounts::Of(cells, block.stats);
  BloomKeys(options.bloom).Hash(cells, block.bloom_entries);
  block.marker_entries.Clear();
  // A column filter already holds the markers, under their empty qualifier.
  if (block.stats.family_markers > 0 && options.bloom.kind != Bloom::Kind::kRowColumn) {
    BloomKeys::FamilyMarkers().Hash(cells, block.marker_entries);
  }

  Buffer& encoded = options.compression == Compression::kNone ? block.storage : encoded_;
  const std::string_view raw = EncodeCells(options.encoding, layout, cells, encoded);
  block.raw_size = raw.size();
  block.stored = codec_.Compress(options.compression, options.level, raw, block.storage);
}

}  // namespace hbulk
