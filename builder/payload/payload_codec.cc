#include "builder/payload/payload_codec.h"

namespace hbulk {

uint64_t PayloadCodec::HashCellKeys(Record record, std::vector<RowCell>& cells) const {
  cells.clear();
  Unpack(record, cells);
  KeysHash hash;
  for (const RowCell& cell : cells) hash.Add(Hash(cell.qualifier), cell.timestamp);
  return hash.Of(record);
}

}  // namespace hbulk
