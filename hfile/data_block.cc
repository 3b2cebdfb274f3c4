#include "hfile/data_block.h"

namespace hbulk {

void DataBlockMaker::Make(const FileOptions& options, CellLayout layout, const CutBlock& cut,
                          DataBlock& block) {
  const CellSpan cells = cut.cells;
  block.cells = cells;
  block.stats = CellStats::Of(cells, layout);
  block.versions = VersionCounts::Of(cells, block.stats);
  BloomKeys(options.bloom).Hash(cells, block.bloom_entries);
  block.marker_entries.Clear();
  // A column filter already holds the markers, under their empty qualifier.
  if (block.stats.family_markers > 0 && options.bloom.kind != Bloom::Kind::kRowColumn) {
    BloomKeys::FamilyMarkers().Hash(cells, block.marker_entries);
  }

  const BlockCompressor::Payload payload =
      compressor_.Compress(options, layout, cells, cut.trial.get(), block.storage);
  block.stored = payload.stored;
  block.raw_size = payload.raw_size;
}

}  // namespace hbulk
