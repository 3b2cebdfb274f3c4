#include "hfile/matches/match_finder.h"

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
// NOLINTNEXTLINE(bugprone-suspicious-include)
#define HWY_TARGET_INCLUDE "hfile/matches/match_finder.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.

#include <hwy/highway.h>

#include <array>
#include <ranges>

HWY_BEFORE_NAMESPACE();
namespace hbulk::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One comparison covers this many bytes: all after a place, or half before it and half after it.
constexpr uint32_t kWindow = 64;
constexpr uint32_t kHalf = kWindow / 2;
static_assert(kWindow <= kPadding);

// Bit i is set if a[i] and b[i] differ.
template <uint32_t kSize = kWindow>
HWY_INLINE uint64_t Differences(const char* a, const char* b) {
  const hn::CappedTag<uint8_t, kSize> tag;
  uint64_t equal = 0;
  for (size_t at = 0; at < kSize; at += hn::Lanes(tag)) {
    uint64_t part = 0;
    hn::StoreMaskBits(tag,
                      hn::Eq(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(a + at)),
                             hn::LoadU(tag, reinterpret_cast<const uint8_t*>(b + at))),
                      reinterpret_cast<uint8_t*>(&part));
    equal |= part << at;
  }
  return ~equal;
}

// The text in which to find matches. A place in it must be over kHalf, and must leave kWindow bytes
// before the limit.
struct Text {
  // Every cell of a long repeat would otherwise follow the repeat to its end.
  static constexpr size_t kLongEnough = kKiB;

  template <typename T>
  HWY_INLINE T Load(size_t place) const {
    return LoadUnaligned<T>(bytes + place);
  }

  // Returns `earlier` if it is within the window before `place`, and otherwise some place that is.
  // Only the low 16 bits of `earlier` count.
  HWY_INLINE uint32_t Source(uint32_t earlier, uint32_t place) const {
    return place - 1 - ((place - 1 - earlier) & window_mask);
  }

  // How many bytes at `place` equal the bytes at `source`, given that the first `count` do.
  HWY_INLINE size_t Extend(size_t place, size_t source, size_t count) const {
    const size_t most = std::min(kLongEnough, limit - place);
    for (size_t more = kWindow; more == kWindow && count < most; count += more)
      more = std::countr_zero(Differences(bytes + place + count, bytes + source + count));
    return std::min(count, most);
  }

  const char* bytes;
  size_t limit;
  uint32_t window_mask;
};

constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;

// Where each key was last seen.
template <int kBits>
class Sightings {
 public:
  Sightings() { places_.fill(kHalf); }

  // Notes the place, and returns the key's previous place, or that of a key with the same hash.
  HWY_INLINE uint16_t Swap(uint64_t key, size_t place) {
    return std::exchange(places_[key * kMixer >> (64 - kBits)], place);
  }

 private:
  std::array<uint16_t, 1 << kBits> places_;
};

// Sightings that also keep more bits of each hash, and so can tell that a key is new.
template <int kBits>
class CheckedSightings {
 public:
  CheckedSightings() { entries_.fill(kHalf); }

  // Returns `otherwise` if the key is new. Only the low 16 bits of the result count.
  HWY_INLINE uint32_t Swap(uint64_t key, size_t place, uint32_t otherwise) {
    const uint64_t hash = key * kMixer;
    const uint32_t entry = (hash >> 16 & 0xFFFF0000) | static_cast<uint16_t>(place);
    const uint32_t old = std::exchange(entries_[hash >> (64 - kBits)], entry);
    // Whether a key is new is too random for a branch.
    return __builtin_expect_with_probability((old ^ entry) <= UINT16_MAX, 1, 0.5) ? old : otherwise;
  }

 private:
  std::array<uint32_t, 1 << kBits> entries_;
};

// The finder works on a strip of cells at a time, in short loops over arrays that have an element
// for each cell. Only hashing and comparing go cell by cell; the compiler vectorises the other
// loops, which also run over any stale elements at the end of a short strip.
constexpr size_t kStrip = 128;
using Numbers = std::array<int32_t, kStrip>;

// Numbers that also keep the element of the cell before the strip.
class Places {
 public:
  Places() { all_.fill(kHalf); }

  int32_t& operator[](size_t cell) { return all_[cell + 1]; }
  const int32_t* here() const { return &all_[1]; }
  const int32_t* previous() const { return all_.data(); }
  void NextStrip() { all_[0] = all_[kStrip]; }

 private:
  std::array<int32_t, kStrip + 1> all_;
};

// Unlike std::max, this takes values, which the compiler needs for vector code.
HWY_INLINE int32_t Most(int32_t a, int32_t b) { return a > b ? a : b; }

// For each cell, a match that may be too short, or may overlap another.
struct Candidates {
  // Compares the bytes around each place with the bytes around its earlier place. One comparison
  // covers kBefore and kAfter bytes. A match that fills it goes on forward, if kGoesOn.
  template <uint32_t kBefore, uint32_t kAfter, bool kGoesOn = true>
  HWY_NOINLINE void Measure(const Text text, size_t count, const int32_t* __restrict places,
                            const int32_t* __restrict earlier) {
    Numbers sources;
    for (size_t i = 0; i < kStrip; ++i) sources[i] = text.Source(earlier[i], places[i]);
    std::array<uint64_t, kStrip> differences;
    const char* const window = text.bytes - kBefore;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      differences[i] = Differences<kBefore + kAfter>(window + static_cast<uint32_t>(places[i]),
                                                     window + static_cast<uint32_t>(sources[i]));
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      size_t after = std::countr_zero(differences[i] >> kBefore);
      if (kGoesOn && after >= kAfter) [[unlikely]]
        after = text.Extend(places[i], sources[i], kAfter);
      end[i] = static_cast<int32_t>(after);
      if constexpr (kBefore > 0)
        start[i] =
            std::countl_zero(differences[i] << (64 - kBefore) | uint64_t{1} << (63 - kBefore));
    }
    for (size_t i = 0; i < kStrip; ++i) {
      start[i] = i < count ? places[i] - (kBefore > 0 ? start[i] : 0) : 0;
      end[i] = i < count ? places[i] + end[i] : 0;
      distance[i] = places[i] - sources[i];
    }
  }

  // Takes each of the other candidates that is longer by over a byte; it tends to be farther away.
  HWY_NOINLINE void KeepLonger(const Candidates& __restrict other) {
    for (size_t i = 0; i < kStrip; ++i) {
      const bool wins = other.end[i] - other.start[i] > end[i] - start[i] + 1;
      const auto pick = [&](Numbers& ours, const Numbers& theirs) HWY_ATTR {
        ours[i] ^= (ours[i] ^ theirs[i]) & -static_cast<int32_t>(wins);
      };
      pick(start, other.start);
      pick(end, other.end);
      pick(distance, other.distance);
    }
  }

  Numbers start{};
  Numbers end{};
  Numbers distance{};
};

// Turns each cell's candidates, which are in the order of the text, into matches.
template <size_t kSlots>
class Chooser {
 public:
  // A cell's matches start where all earlier candidates end, taken or not. That loses little, since
  // a candidate is left out only if it adds too few bytes, and it lets cells choose all at once.
  HWY_NOINLINE void Choose(size_t count, Array<Match>& matches) {
    Numbers reach{};
    for (size_t i = 0; i < kStrip; ++i) {
      for (const Candidates& slot : slots) reach[i] = Most(reach[i], slot.end[i]);
    }
    int32_t so_far = reach_;
#pragma GCC unroll 4
    for (int32_t& place : reach) so_far = Most(so_far, std::exchange(place, so_far));
    reach_ = so_far;

    // Each word is a Match, whose size and distance are zero unless it is taken.
    std::array<std::array<uint64_t, kStrip>, kSlots> chosen;
    for (size_t i = 0; i < kStrip; ++i) {
      int32_t done = reach[i];
      for (size_t number = 0; number < kSlots; ++number) {
        const Candidates& slot = slots[number];
        const int32_t start = Most(slot.start[i], done);
        const int32_t size = slot.end[i] - start;
        bool takes = (size >= int32_t{Match::kMinSize}) & (slot.distance[i] <= UINT16_MAX);
        if (number + 1 < kSlots) {
          const Candidates& next = slots[number + 1];  // It may do the work of both.
          const bool starts_later = next.start[i] > start + 1;
          const bool ends_as_soon = next.end[i] <= slot.end[i] + 1;
          takes &= starts_later | ends_as_soon;
        }
        done = takes ? slot.end[i] : done;
        const uint32_t rest = takes ? size | slot.distance[i] << 16 : 0;
        chosen[number][i] = uint64_t{rest} << 32 | static_cast<uint32_t>(start);
      }
    }

    // Every match is written, and then kept or overwritten, which is cheaper than a branch.
    Match* next = matches.Room(count * kSlots);
    for (size_t i = 0; i < count; ++i) {
      for (const auto& slot : chosen) {
        const uint64_t word = slot[i];
        Put(reinterpret_cast<char*>(next), word);
        next += static_cast<size_t>(word > UINT32_MAX);
      }
    }
    matches.SetEnd(next);
  }

  std::array<Candidates, kSlots> slots;

 private:
  int32_t reach_ = 0;
};

// Proposes candidates in unencoded cells: for the sizes, the row, the column, and the value.
template <bool kValues>
class PlainScout {
 public:
  static constexpr size_t kSlots = kValues ? 4 : 3;

  // Cell i starts at cells.offsets()[i] + shift in the text.
  PlainScout(CellSpan cells, uint32_t shift) : offsets_(cells.offsets().data()), shift_(shift) {}

  void Scout(const Text& text, size_t first, size_t count, std::span<Candidates, kSlots> slots) {
    Hash(text, first, count);
    constexpr uint32_t kSizes = PlainCell::kHeaderSize;
    for (size_t i = 0; i < kStrip; ++i) row_[i] = start_[i] + int32_t{kSizes};
    slots[2].template Measure<0, kWindow>(text, count, family_.data(), same_head_.data());
    if constexpr (kValues) {
      slots[1].template Measure<0, kWindow>(text, count, row_.here(), row_.previous());
      rival_.Measure<0, kWindow>(text, count, family_.data(), same_long_head_.data());
      slots[2].KeepLonger(rival_);
      MeasureAround(text, count, start_.data(), same_sizes_.data(), same_joint_.data(), slots[0]);
      MeasureAround(text, count, value_.here(), value_.previous(), same_any_head_.data(), slots[3]);
    } else {
      // If the match for the sizes runs on into the row, the match for the row takes over.
      slots[0].template Measure<0, kHalf, false>(text, count, start_.data(), same_sizes_.data());
      slots[1].template Measure<0, kHalf>(text, count, row_.here(), row_.previous());
    }
    row_.NextStrip();
    value_.NextStrip();
  }

 private:
  HWY_NOINLINE void Hash(const Text text, size_t first, size_t count) {
    const uint32_t* const offsets = offsets_ + first;
    const uint32_t shift = shift_;
    for (size_t i = 0; i < count; ++i) {
      const size_t start = offsets[i] + shift;
      const PlainCell cell({text.bytes + start, text.bytes + start});
      const size_t family = cell.key().row().end() - text.bytes;
      const size_t value = cell.value().data() - text.bytes;
      const uint64_t column = kMixer * cell.key().column_word();
      const auto sizes = text.Load<uint64_t>(start);
      const auto head = text.Load<uint32_t>(value);
      start_[i] = static_cast<int32_t>(start);
      family_[i] = static_cast<int32_t>(family);
      same_sizes_[i] = sizes_.Swap(sizes, start);
      same_head_[i] = heads_.Swap(column + head, family, columns_.Swap(column, family));
      if constexpr (kValues) {
        value_[i] = static_cast<int32_t>(value);
        same_long_head_[i] = long_heads_.Swap(column + text.Load<uint64_t>(value), family);
        same_any_head_[i] = any_heads_.Swap(head, value);
        same_joint_[i] = joints_.Swap(sizes * kMixer + text.Load<uint32_t>(start - 4), start);
      }
    }
  }

  void MeasureAround(const Text& text, size_t count, const int32_t* places, const int32_t* nearer,
                     const int32_t* farther, Candidates& best) {
    best.Measure<kHalf, kHalf>(text, count, places, nearer);
    rival_.Measure<kHalf, kHalf>(text, count, places, farther);
    best.KeepLonger(rival_);
  }

  const uint32_t* offsets_;
  uint32_t shift_;
  Sightings<10> sizes_;
  Sightings<11> columns_;
  CheckedSightings<kValues ? 12 : 11> heads_;  // A column and four bytes of its value.
  Sightings<kValues ? 12 : 1> long_heads_;     // A column and eight bytes of its value.
  Sightings<kValues ? 12 : 1> any_heads_;      // Four bytes of a value in any column.
  Sightings<kValues ? 12 : 1> joints_;         // The end of a value, and the next cell's sizes.

  // Where the parts of each cell start, and where each table last saw the cell's like.
  Numbers start_{}, family_{};
  Places row_, value_;
  Numbers same_sizes_{}, same_head_{}, same_long_head_{}, same_any_head_{}, same_joint_{};
  Candidates rival_;
};

// Proposes candidates in cells that have a delta encoding. So little is left of most keys that one
// match around the start of the value covers the key too.
class DeltaScout {
 public:
  static constexpr size_t kSlots = 1;

  // Adding `shift` to a landmark gives its place in the text.
  DeltaScout(const Landmark* landmarks, uint32_t shift) : landmarks_(landmarks), shift_(shift) {}

  void Scout(const Text& text, size_t first, size_t count, std::span<Candidates, kSlots> slots) {
    Hash(text, first, count);
    slots[0].Measure<kHalf, kHalf>(text, count, value_.data(), same_head_.data());
  }

 private:
  HWY_NOINLINE void Hash(const Text text, size_t first, size_t count) {
    const Landmark* const landmarks = landmarks_ + first;
    const uint32_t shift = shift_;
    for (size_t i = 0; i < count; ++i) {
      const size_t start = landmarks[i].start + shift;
      const size_t value = landmarks[i].value + shift;
      const uint64_t column = kMixer * landmarks[i].column;
      // The flags and the sizes are in the first three bytes.
      const uint16_t same_sizes = columns_.Swap(column + (text.Load<uint32_t>(start) << 8), value);
      value_[i] = static_cast<int32_t>(value);
      same_head_[i] = heads_.Swap(column + text.Load<uint32_t>(value), value, same_sizes);
    }
  }

  const Landmark* landmarks_;
  uint32_t shift_;
  Sightings<11> columns_;
  CheckedSightings<12> heads_;
  Numbers value_{}, same_head_{};
};

// Looks at the cells from `first` to `end`.
template <typename Scout>
void Follow(Scout scout, const Text& text, size_t first, size_t end, Array<Match>& matches) {
  Chooser<Scout::kSlots> chooser;
  for (; first < end; first += kStrip) {
    const size_t count = std::min(end - first, kStrip);
    scout.Scout(text, first, count, chooser.slots);
    chooser.Choose(count, matches);
  }
}

Text TextOf(std::string_view part, MatchFinder::Options options) {
  return {part.data(), part.size() - Match::kLastLiterals, options.window - 1};
}

void FindGuided(const EncodedCells& block, std::string_view part, MatchFinder::Options options,
                Array<Match>& matches) {
  const Text text = TextOf(part, options);
  // Only cells whose windows lie inside the text take part. Bytes past its end could sway a choice.
  const size_t begin = part.data() - block.payload.data();
  const auto count_while = [&](const auto& holds) -> size_t {
    const auto cells = std::views::iota(size_t{0}, block.cells.size());
    const auto landmark = [&](size_t cell) { return block.LandmarkOf(cell); };
    return std::ranges::partition_point(cells, holds, landmark) - cells.begin();
  };
  const size_t first = count_while([&](Landmark at) { return at.start <= begin + kHalf; });
  const size_t end =
      count_while([&](Landmark at) { return at.value + kWindow <= begin + text.limit; });
  const uint32_t shift = block.plain_start - block.cells.offsets()[0] - begin;
  if (!block.landmarks.empty()) {
    Follow(DeltaScout(block.landmarks.data(), -begin), text, first, end, matches);
  } else if (options.effort == Effort::kValues) {
    Follow(PlainScout<true>(block.cells, shift), text, first, end, matches);
  } else {
    Follow(PlainScout<false>(block.cells, shift), text, first, end, matches);
  }
}

// Copies the `guided` matches, and adds the matches that a general compressor finds between them.
void SearchGaps(std::span<const Match> guided, std::string_view part, MatchFinder::Options options,
                Array<Match>& matches) {
  constexpr size_t kWorthSearching = 8;
  const Text text = TextOf(part, options);
  Sightings<13> words;
  Match* next = matches.Room(part.size() / Match::kMinSize + 1);
  const auto search = [&](size_t at, size_t stop) HWY_ATTR {
    for (; at + Match::kMinSize <= stop; ++at) {
      const auto word = text.Load<uint32_t>(at);
      const size_t source = text.Source(words.Swap(word, at), at);
      const size_t distance = at - source;
      if (word != text.Load<uint32_t>(source) || distance > UINT16_MAX) continue;
      const size_t size = std::min(text.Extend(at, source, 0), stop - at);
      *next++ = {static_cast<uint32_t>(at), static_cast<uint16_t>(size),
                 static_cast<uint16_t>(distance)};
      at += size - 1;
    }
  };
  size_t done = kHalf + 1;
  for (const Match match : guided) {
    if (match.start >= done + kWorthSearching) search(done, match.start);
    *next++ = match;
    done = std::max<size_t>(done, match.end());
  }
  search(done, text.limit);
  matches.SetEnd(next);
}

}  // namespace
}  // namespace hbulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hbulk {
namespace {
HWY_EXPORT(FindGuided);
HWY_EXPORT(SearchGaps);
}  // namespace

std::span<const Match> MatchFinder::Find(const EncodedCells& block, std::string_view text,
                                         Options options) {
  if (text.size() <= Match::kLastLiterals) return {};
  guided_.Clear();
  HWY_DYNAMIC_DISPATCH(FindGuided)(block, text, options, guided_);
  if (options.effort == Effort::kKeys) return guided_;
  searched_.Clear();
  HWY_DYNAMIC_DISPATCH(SearchGaps)(guided_, text, options, searched_);
  return searched_;
}

}  // namespace hbulk
#endif
