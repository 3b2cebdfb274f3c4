#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/hash.h"
#include "hbulk/status.h"
#include "hfile/plain_cells.h"
#include "sort/record.h"

namespace hbulk {

struct Family {
  std::string name;
  CellLayout layout;
};

// A cell of a row that is known from context. It views the record that it came from.
struct RowCell {
  bool HasKeyOf(const RowCell& other) const {
    return family == other.family && EqualPadded(qualifier, other.qualifier) &&
           timestamp == other.timestamp && type == other.type;
  }

  std::string_view qualifier;
  std::string_view value;
  std::string_view tags;
  int64_t timestamp;
  uint64_t position;
  uint16_t family;  // An index into PayloadCodec::families().
  CellType type;
  bool counts_as_record;  // True for one cell of each input record, for the summary.
};

// How cells travel through the sorter. Every record's key is a row, and its weight is the size of
// its cells in plain form; the payload is the codec's own. Cells are made only once the records
// are in order, because a cell repeats its row, family, qualifier and timestamp.
//
// The const methods are thread-safe, and for use after the last record has been packed.
class PayloadCodec {
 public:
  virtual ~PayloadCodec() = default;

  virtual const std::vector<Family>& families() const = 0;

  // Whether delete markers come from records that delete. If so, input order decides between a
  // delete and a Put with one timestamp. Otherwise the markers are written as they are given.
  virtual bool deletes_follow_input_order() const { return false; }

  // Appends the record's cells, in any order.
  virtual void Unpack(Record record, std::vector<RowCell>& cells) const = 0;

  // For each record, a hash of its cells' keys. Records with equal hashes merge into one. Unlike
  // the other methods, this may be called while records are still being packed.
  virtual Array<uint64_t> Identify(const RecordBuffer& records) const = 0;

  // A short cut for records that are each a whole row: appends their cells to `out`, which has an
  // element for each family. Stops at the first record that it cannot expand, and returns how many
  // it expanded.
  virtual size_t ExpandWholeRows(std::span<const Record> records,
                                 std::span<PlainCells> out) const = 0;

 protected:
  // The families' numbers are left out, since they can depend on the order in which threads ran.
  class KeysHash {
   public:
    void Add(uint64_t qualifier_hash, int64_t timestamp) {
      sum_ += SplitMix(qualifier_hash, timestamp);
    }
    uint64_t Of(Record record) const { return SplitMix(Hash(record.key()), sum_); }

   private:
    uint64_t sum_ = 0;
  };

  // `cells` is scratch space.
  uint64_t HashCellKeys(Record record, std::vector<RowCell>& cells) const;
};

}  // namespace hbulk
