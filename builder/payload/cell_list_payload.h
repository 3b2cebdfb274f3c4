#pragma once

#include <mutex>
#include <unordered_map>

#include "builder/payload/column_dictionary.h"
#include "builder/payload/payload_codec.h"
#include "records/mapping/timestamp_rule.h"

namespace hbulk {

// Records of arbitrary cells. Cells that arrive one after another with the same row share a record,
// which saves most of the sorting; the n-th has the record's position plus n. Each cell is:
//
//   varint code | [i64 timestamp] | [spelling] | varint value size | value
//
// The code's lowest bit is set if the cell has a timestamp that differs from the previous cell's,
// or starts a record. The rest of the code is one more than the column's number in a dictionary,
// which has only Puts without tags. Or it is zero, and the cell is spelt out as:
//
//   u8 family | u8 type | varint qualifier size | qualifier | varint tags size | tags
class CellListPayload final : public PayloadCodec {
 public:
  // Packs cells for one thread. The CellListPayload must outlive the packer.
  class Packer {
   public:
    explicit Packer(CellListPayload& codec) : codec_(&codec) {}

    // Fails, adding nothing, if HBase or the job's rule for timestamps would refuse the cell. Its
    // sequence id is not kept. Pass the same `out` until Flush.
    Status Add(const Cell& cell, uint64_t position, RecordBuffer& out);

    // Ends the record being built, which until then is not counted in `out`.
    void Flush(RecordBuffer& out);

   private:
    struct KnownFamily {
      std::string name;
      uint16_t number = 0;
      bool has_tags = false;
      int64_t earliest = 0;
    };
    // A column of the dictionary.
    struct KnownColumn {
      bool Holds(const Cell& cell) const;

      size_t code = 0;
      std::string_view family;
      std::string_view qualifier;
      int64_t earliest = 0;
      KnownColumn* follower = nullptr;  // The column that came next last time.
    };

    Result<const KnownFamily*> FindFamily(const Cell& cell);
    KnownColumn* FindColumn(const Cell& cell, const KnownFamily& family);
    Status AddUnforeseen(const Cell& cell, uint64_t position, RecordBuffer& out);
    char* StartCell(const Cell& cell, size_t code, uint64_t position, RecordBuffer& out);
    void EndCell(char* to, const Cell& cell);

    CellListPayload* codec_;
    std::vector<KnownFamily> known_;
    std::vector<std::unordered_map<std::string_view, KnownColumn>> columns_;  // By family.
    KnownColumn* last_column_ = nullptr;
    bool dictionary_is_full_ = false;
    // The record being built, which is open while its weight is not zero:
    char* key_ = nullptr;
    char* key_end_ = nullptr;
    char* end_ = nullptr;
    size_t weight_ = 0;
    int64_t timestamp_ = 0;
    uint64_t first_position_ = 0;
    uint64_t next_position_ = 0;
  };

  explicit CellListPayload(TimestampRule timestamps) : timestamps_(std::move(timestamps)) {}

  // The weight that `cell` adds to a record.
  static size_t Weight(const Cell& cell) {
    return PlainCell::kHeaderSize + KeySize(cell) + cell.value.size() + cell.tags.size();
  }

  std::vector<Family> FamiliesSoFar() {
    const std::lock_guard lock(mutex_);
    return families_;
  }

  const std::vector<Family>& families() const override { return families_; }
  void Unpack(Record record, std::vector<RowCell>& cells) const override;
  Array<uint64_t> Identify(const RecordBuffer& records) const override;
  size_t ExpandWholeRows(std::span<const Record> records, std::span<PlainCells> out) const override;

 private:
  class RowExpander;

  Result<uint16_t> Register(std::string_view family, bool has_tags);

  TimestampRule timestamps_;
  std::mutex mutex_;
  std::vector<Family> families_;
  ColumnDictionary dictionary_;
};

}  // namespace hbulk
