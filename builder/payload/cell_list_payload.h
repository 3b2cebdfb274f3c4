#pragma once

#include <mutex>

#include "builder/payload/payload_codec.h"
#include "records/mapping/timestamp_rule.h"

namespace hbulk {

// Records of arbitrary cells. Cells that arrive one after another with the same row share a record,
// which saves most of the sorting; the n-th has the record's position plus n. The payload is:
//
//   (varint family | varint qualifier size | varint value size | varint tags size | i64 timestamp |
//    u8 type | qualifier | value | tags)...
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
    Result<const KnownFamily*> FindFamily(const Cell& cell);

    CellListPayload* codec_;
    std::vector<KnownFamily> known_;
    // The record being built, which is open while its weight is not zero:
    char* key_ = nullptr;
    char* key_end_ = nullptr;
    char* end_ = nullptr;
    size_t weight_ = 0;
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

 private:
  Result<uint16_t> Register(std::string_view family, bool has_tags);

  TimestampRule timestamps_;
  std::mutex mutex_;
  std::vector<Family> families_;
};

}  // namespace hbulk
