#include "base/hot_loop.h"
#include "hfile/encoding.h"

namespace hbulk {
namespace {

uint8_t FlagIf(bool condition, uint8_t flag) { return condition ? flag : 0; }

size_t CommonColumnBytes(Key a, Key b) {
  return CommonPrefixPadded(a.bytes().data(), b.bytes().data(),
                            std::min(a.column().size(), b.column().size()));
}

// What the previous key does not supply of row size, row and qualifier.
char* PutRest(char* to, Key key, size_t common) {
  const char* start = key.bytes().data();
  const size_t row_end = 2 + key.row().size();
  if (common >= row_end) return PutPadded(to, {start + common, key.column().size() - common});
  return PutPadded(PutPadded(to, {start + common, row_end - common}), key.qualifier());
}

// Writes a varint that is then kept or overwritten, which is cheaper than a branch on the data.
char* PutVarintUnless(bool omitted, char* to, uint64_t value) {
  char* end = PutVarint(to, value);
  return omitted ? to : end;
}

// Where the value of a cell that was just encoded starts and ends.
struct Written {
  char* value;
  char* end;
};

struct PrefixEncoder {
  static Written PutWhole(char* to, PlainCell cell, size_t common) {
    const std::string_view rest = cell.key().bytes().substr(common);
    to = PutVarint(PutVarint(PutVarint(to, rest.size()), cell.value().size()), common);
    return {to + rest.size(), PutPadded(to, {rest.data(), rest.size() + cell.value().size()})};
  }

  static Written First(char* to, PlainCell cell) { return PutWhole(to, cell, 0); }

  static Written Next(char* to, PlainCell cell, PlainCell previous) {
    const std::string_view key = cell.key().bytes();
    size_t common = CommonColumnBytes(cell.key(), previous.key());
    if (key.size() == previous.key().bytes().size() && common == cell.key().column().size()) {
      common += CommonPrefixPadded(&key[common], &previous.key().bytes()[common], Key::kTailSize);
    }
    return PutWhole(to, cell, common);
  }
};

struct DiffEncoder {
  struct Timestamp {
    explicit Timestamp(uint64_t bits)
        : negative(static_cast<int64_t>(bits) < 0),
          magnitude(negative ? -bits : bits),
          size(DivideUp(std::bit_width(magnitude | 1), 8)) {}

    bool negative;
    uint64_t magnitude;
    size_t size;
  };

  static Written PutCell(char* to, PlainCell cell, uint8_t flags, size_t common, Timestamp time) {
    using namespace diff_flags;  // NOLINT(google-build-using-namespace)
    const Key key = cell.key();
    to = PutBig<uint8_t>(
        to, flags | FlagIf(time.negative, kNegative) | (time.size - 1) << kTimestampSizeShift);
    to = PutVarintUnless((flags & kSameKeySize) != 0, to, key.bytes().size());
    to = PutVarintUnless((flags & kSameValueSize) != 0, to, cell.value().size());
    to = PutRest(PutVarint(to, common), key, common);
    Put(to, time.magnitude);
    to += time.size;
    if ((flags & kSameType) == 0) to = Put(to, key.type());
    return {to, PutPadded(to, cell.value())};
  }

  static Written First(char* to, PlainCell cell) {
    const std::string_view family = cell.key().family();
    to = PutBytes(PutBig<uint8_t>(to, family.size()), family);
    return PutCell(to, cell, 0, 0, Timestamp(cell.key().timestamp()));
  }

  static Written Next(char* to, PlainCell cell, PlainCell previous) {
    using namespace diff_flags;  // NOLINT(google-build-using-namespace)
    const Key key = cell.key();
    const Key before = previous.key();
    const Timestamp whole(key.timestamp());
    const Timestamp difference(static_cast<uint64_t>(before.timestamp()) - key.timestamp());
    const bool shorter = difference.size < whole.size;
    const uint8_t flags = FlagIf(key.bytes().size() == before.bytes().size(), kSameKeySize) |
                          FlagIf(cell.value().size() == previous.value().size(), kSameValueSize) |
                          FlagIf(key.type() == before.type(), kSameType) |
                          FlagIf(shorter, kTimestampIsDifference);
    return PutCell(to, cell, flags, CommonColumnBytes(key, before), shorter ? difference : whole);
  }
};

struct FastDiffEncoder {
  static Written First(char* to, PlainCell cell) {
    return PrefixEncoder::First(Put(to, uint8_t{0}), cell);
  }

  static Written Next(char* to, PlainCell cell, PlainCell previous) {
    using namespace fast_diff_flags;  // NOLINT(google-build-using-namespace)
    const Key key = cell.key();
    const Key before = previous.key();
    const std::string_view value = cell.value();
    const auto time = static_cast<uint64_t>(key.timestamp());
    const int common_time = std::countl_zero((time ^ before.timestamp()) | 1) / 8;
    const bool same_key_size = key.bytes().size() == before.bytes().size();
    const bool same_value_size = value.size() == previous.value().size();
    const bool same_type = key.type() == before.type();
    const bool same_value = EqualPadded(value, previous.value());
    to = PutBig<uint8_t>(to, common_time | FlagIf(same_key_size, kSameKeySize) |
                                 FlagIf(same_value_size, kSameValueSize) |
                                 FlagIf(same_type, kSameType) | FlagIf(same_value, kSameValue));
    to = PutVarintUnless(same_key_size, to, key.bytes().size());
    to = PutVarintUnless(same_value_size, to, value.size());
    const size_t common = CommonColumnBytes(key, before);
    to = PutRest(PutVarint(to, common), key, common);
    to = PutBig<uint64_t>(to, time << (8 * common_time)) - common_time;
    if (!same_type) to = Put(to, key.type());
    return {to, same_value ? to : PutPadded(to, value)};
  }
};

template <typename Encoder>
HB_HOT_LOOP void AppendDeltas(CellLayout layout, CellSpan cells, Buffer& out, Landmark* landmarks) {
  // No cell grows by more than its varints and flags.
  constexpr size_t kMaxGrowth = 16;
  char* to = out.Room(4 + cells.bytes().size() + kMaxGrowth * cells.size());
  to = PutBig<uint32_t>(to, cells.bytes().size());
  const char* const base = out.data();
  PlainCell previous = cells.front();
  for (size_t i = 0; i < cells.size(); ++i) {
    const PlainCell cell = cells[i];
    const auto start = static_cast<uint32_t>(to - base);
    const Written written = i == 0 ? Encoder::First(to, cell) : Encoder::Next(to, cell, previous);
    landmarks[i] = {start, static_cast<uint32_t>(written.value - base), cell.key().column_word()};
    to = written.end;
    if (layout != CellLayout{}) {
      const PlainCell::Extras extras = cell.extras(layout);
      if (layout.tags) to = PutBytes(PutVarint(to, extras.tags.size()), extras.tags);
      if (layout.sequence_ids) to = PutVlong(to, extras.sequence_id);
    }
    previous = cell;
  }
  out.SetEnd(to);
}

void AppendWithRowIndex(CellSpan cells, Buffer& out) {
  out.Append(cells.bytes());
  char* const count = out.Room(4 * (cells.size() + 2));
  char* to = count + 4;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i == 0 || !EqualPadded(cells[i].key().row(), cells[i - 1].key().row())) {
      to = PutBig<uint32_t>(to, cells.offsets()[i] - cells.offsets()[0]);
    }
  }
  PutBig<uint32_t>(count, (to - count) / 4 - 1);
  out.SetEnd(PutBig<uint32_t>(to, cells.bytes().size()));
}

}  // namespace

EncodedCells CellEncoder::Encode(Encoding encoding, CellLayout layout, CellSpan cells,
                                 Buffer& storage) {
  storage.Clear();
  storage.AppendBig<uint16_t>(static_cast<int>(encoding));
  switch (encoding) {
    case Encoding::kNone:
      return {.payload = cells.bytes(), .cells = cells};
    case Encoding::kPrefix:
      AppendDeltas<PrefixEncoder>(layout, cells, storage, landmarks_.Resize(cells.size()));
      break;
    case Encoding::kDiff:
      AppendDeltas<DiffEncoder>(layout, cells, storage, landmarks_.Resize(cells.size()));
      break;
    case Encoding::kFastDiff:
      AppendDeltas<FastDiffEncoder>(layout, cells, storage, landmarks_.Resize(cells.size()));
      break;
    case Encoding::kRowIndexV1:
      AppendWithRowIndex(cells, storage);
      return {.payload = storage.view(), .cells = cells, .plain_start = sizeof(uint16_t)};
  }
  return {.payload = storage.view(), .cells = cells, .landmarks = landmarks_};
}

}  // namespace hbulk
