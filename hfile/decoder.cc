#include "base/errors.h"
#include "base/hot_loop.h"
#include "hfile/block.h"
#include "hfile/encoding.h"
#include "hfile/tag_dictionary.h"

namespace hbulk {
namespace {

// Finds where each cell of cells.bytes() ends, checking that it is whole.
HB_HOT_LOOP bool IndexPlainCells(CellLayout layout, PlainCells& cells) {
  const size_t size = cells.byte_size();
  ByteReader in(cells.bytes().view());
  uint32_t* offset = cells.offsets().Room(size / PlainCell::kOverhead);
  while (!in.done()) {
    const auto sizes = in.Big<uint64_t>();
    if (!Key::IsWellFormed(in.Bytes(sizes >> 32))) return false;
    in.Bytes(static_cast<uint32_t>(sizes));
    if (layout.tags) in.Bytes(in.Big<uint16_t>());
    if (layout.sequence_ids) in.Vlong();
    *offset++ = static_cast<uint32_t>(size - in.rest().size());
  }
  cells.offsets().SetEnd(offset);
  return in.ok();
}

bool DecodeRowIndexed(CellLayout layout, std::string_view body, PlainCells& cells) {
  if (body.size() < 8) return false;
  ByteReader in(body);
  cells.bytes().Assign(in.Bytes(LoadBig<uint32_t>(&body[body.size() - 4])));
  if (!IndexPlainCells(layout, cells)) return false;
  // HBase seeks by this index, so one that is wrong must not pass for sound.
  size_t rows = in.Big<uint32_t>();
  const CellSpan span = cells.span();
  for (size_t i = 0; i < span.size(); ++i) {
    if (i > 0 && EqualPadded(span[i].key().row(), span[i - 1].key().row())) continue;
    if (in.Big<uint32_t>() != span.offsets()[i]) return false;
    --rows;
  }
  return in.ok() && rows == 0 && in.rest().size() == 4;
}

// PREFIX, DIFF and FAST_DIFF. Each Take method writes one cell up to the end of its value and
// returns that end, or returns null if the input is damaged.
class DeltaDecoder {
 public:
  DeltaDecoder(const BlockFormat& format, std::string_view body, PlainCells& cells)
      : format_(format), in_(body), cells_(cells) {}

  bool Run() {
    in_.Bytes(4);
    if (format_.encoding == Encoding::kPrefix) return Repeat<&DeltaDecoder::TakePrefix>();
    if (format_.encoding == Encoding::kDiff) {
      family_ = in_.Bytes(in_.Big<uint8_t>());
      return Repeat<&DeltaDecoder::TakeDiff>();
    }
    // After its flags, FAST_DIFF's first cell is laid out as PREFIX would.
    in_.Bytes(1);
    if (!Finish(TakePrefix())) return false;
    first_family_.Assign(cells_.span().front().key().family());
    family_ = first_family_.view();
    return Repeat<&DeltaDecoder::TakeFastDiff>();
  }

 private:
  template <auto kTake>
  [[gnu::flatten]] bool Repeat() {
    while (!in_.done()) {
      if (!Finish((this->*kTake)())) return false;
    }
    return in_.ok();
  }

  // Adds the tags and sequence id to the cell that ends at `end`.
  bool Finish(char* end) {
    if (end == nullptr) return false;
    if (format_.layout != CellLayout{}) {
      PlainCell::Extras extras;
      if (format_.layout.tags) {
        const uint64_t size = in_.Varint();
        if (size > UINT16_MAX) return false;
        extras.tags = format_.compressed_tags ? dictionary_.Expand(in_, size) : in_.Bytes(size);
      }
      if (format_.layout.sequence_ids) extras.sequence_id = in_.Vlong();
      if (!in_.ok()) return false;
      end = PutExtras(end, format_.layout, extras);
    }
    cells_.Commit(end);
    return in_.ok();
  }

  // Makes room for a cell, writes its sizes and the `common` bytes of its key, and returns where
  // the key starts. The sizes must be explained by the previous cell and the remaining input.
  char* Begin(uint64_t key_size, uint64_t value_size, uint64_t common) {
    const size_t unread = in_.rest().size();
    if (key_size < Key::kOverhead || common > std::min(key_size, key_size_) ||
        key_size > key_size_ + family_.size() + Key::kOverhead + unread ||
        value_size > std::max(value_size_, unread) ||
        cells_.byte_size() + key_size + value_size > kMaxBlockSize) {
      return nullptr;
    }
    char* key = cells_.Room(PlainCell::kHeaderSize + key_size + value_size + UINT16_MAX +
                            kMaxExtrasOverhead);
    key = PutCellHeader(key, key_size, value_size);
    previous_key_ = {cells_.bytes().data() + key_offset_, key_size_};
    PutFromEarlier(key, previous_key_.substr(0, common));
    key_offset_ = key - cells_.bytes().data();
    key_size_ = key_size;
    value_size_ = value_size;
    return key;
  }

  // PutPadded from earlier in the same buffer, where the padding may overlap the destination.
  static char* PutFromEarlier(char* to, std::string_view bytes) {
    using Short = std::array<char, 32>;
    if (bytes.size() > sizeof(Short)) return PutBytes(to, bytes);
    Put(to, LoadUnaligned<Short>(bytes.data()));
    return to + bytes.size();
  }

  char* Copy(char* to, size_t size) { return PutPadded(to, in_.Bytes(size)); }

  // Completes row, family and qualifier, and returns where the timestamp goes.
  char* TakeRest(char* key, size_t common) {
    if (key == nullptr) return nullptr;
    const size_t column_size = key_size_ - Key::kTailSize;
    size_t at = common;
    if (at < 2) {
      Copy(key + at, 2 - at);
      at = 2;
    }
    const size_t row_end = 2 + LoadBig<uint16_t>(key);
    const size_t family_end = row_end + 1 + family_.size();
    if (family_end > column_size || at > column_size || !in_.ok()) return nullptr;
    if (at <= row_end) {
      Copy(key + at, row_end - at);
      PutPadded(PutBig<uint8_t>(key + row_end, family_.size()), family_);
      at = family_end;
    }
    if (at < family_end) return nullptr;
    Copy(key + at, column_size - at);
    return in_.ok() && Key::IsWellFormed({key, key_size_}) ? key + column_size : nullptr;
  }

  char* TakePrefix() {
    const uint64_t rest = in_.Varint();
    const uint64_t value_size = in_.Varint();
    const uint64_t common = in_.Varint();
    char* key = Begin(common + rest, value_size, common);
    if (key == nullptr) return nullptr;
    char* end = Copy(key + common, rest + value_size);
    return in_.ok() && Key::IsWellFormed({key, key_size_}) ? end : nullptr;
  }

  // The part that DIFF and FAST_DIFF share: sizes, `common` and `rest`.
  char* TakeColumn(bool same_key_size, bool same_value_size) {
    const uint64_t key_size = same_key_size ? key_size_ : in_.Varint();
    const uint64_t value_size = same_value_size ? value_size_ : in_.Varint();
    const uint64_t common = in_.Varint();
    return TakeRest(Begin(key_size, value_size, common), common);
  }

  char* TakeDiff() {
    using namespace diff_flags;  // NOLINT(google-build-using-namespace)
    const auto flags = in_.Big<uint8_t>();
    char* to = TakeColumn((flags & kSameKeySize) != 0, (flags & kSameValueSize) != 0);
    if (to == nullptr) return nullptr;
    const int time_size = (flags >> kTimestampSizeShift & 7) + 1;
    uint64_t time =
        LoadUnaligned<uint64_t>(in_.Bytes(time_size).data()) & (~0ULL >> (64 - 8 * time_size));
    if ((flags & kNegative) != 0) time = -time;
    timestamp_ = (flags & kTimestampIsDifference) != 0 ? timestamp_ - time : time;
    if ((flags & kSameType) == 0) type_ = in_.Big<uint8_t>();
    return Copy(Put(PutBig<uint64_t>(to, timestamp_), type_), value_size_);
  }

  char* TakeFastDiff() {
    using namespace fast_diff_flags;  // NOLINT(google-build-using-namespace)
    const auto flags = in_.Big<uint8_t>();
    const size_t previous_value_size = value_size_;
    char* to = TakeColumn((flags & kSameKeySize) != 0, (flags & kSameValueSize) != 0);
    if (to == nullptr) return nullptr;
    const Key before(previous_key_);
    const int shared_bits = 8 * (flags & kCommonTimestampBytes);
    const auto fresh = LoadBig<uint64_t>(in_.Bytes(8 - shared_bits / 8).data());
    to =
        PutBig<uint64_t>(to, (before.timestamp() & ~(~0ULL >> shared_bits)) | fresh >> shared_bits);
    to = (flags & kSameType) != 0 ? Put(to, before.type()) : Put(to, in_.Big<uint8_t>());
    if ((flags & kSameValue) == 0) return Copy(to, value_size_);
    if (value_size_ != previous_value_size) return nullptr;
    return PutFromEarlier(to, {previous_key_.data() + previous_key_.size(), value_size_});
  }

  const BlockFormat& format_;
  ByteReader in_;
  PlainCells& cells_;
  TagDictionary dictionary_;
  Buffer first_family_;
  std::string_view family_;
  std::string_view previous_key_;  // Valid from Begin to Finish.
  // Of the cell begun last:
  size_t key_offset_ = 0;
  size_t key_size_ = 0;
  size_t value_size_ = 0;
  uint64_t timestamp_ = 0;  // Only DIFF uses `timestamp_` and `type_`.
  uint8_t type_ = 0;
};

bool Decode(const BlockFormat& format, Buffer& payload, PlainCells& cells) {
  if (format.encoding == Encoding::kNone) {
    cells.bytes().Swap(payload);
    return IndexPlainCells(format.layout, cells);
  }
  ByteReader in(payload.view());
  if (in.Big<uint16_t>() != static_cast<uint16_t>(format.encoding)) return false;
  if (format.encoding == Encoding::kRowIndexV1) {
    return DecodeRowIndexed(format.layout, in.rest(), cells);
  }
  return DeltaDecoder(format, in.rest(), cells).Run();
}

}  // namespace

Status DecodeCells(const BlockFormat& format, Buffer& payload, PlainCells& cells) {
  cells.Clear();
  if (Decode(format, payload, cells) && !cells.empty()) return {};
  cells.Clear();
  return CorruptError("the block's cells are malformed (encoding {})", HBaseName(format.encoding));
}

}  // namespace hbulk
