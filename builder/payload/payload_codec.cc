#include "builder/payload/payload_codec.h"

#include "base/hash.h"

namespace hbulk {

Array<uint64_t> PayloadCodec::Identify(const RecordBuffer& records) const {
  Array<uint64_t> identities;
  std::vector<RowCell> cells;
  for (size_t i = 0; i < records.size(); ++i) identities.Push(HashCellKeys(records[i], cells));
  return identities;
}

// The families' numbers are left out, since they can depend on the order in which threads ran.
uint64_t PayloadCodec::HashCellKeys(Record record, std::vector<RowCell>& cells) const {
  cells.clear();
  Unpack(record, cells);
  uint64_t sum = 0;
  for (const RowCell& cell : cells) sum += SplitMix(Hash(cell.qualifier), cell.timestamp);
  return SplitMix(Hash(record.key()), sum);
}

}  // namespace hbulk
