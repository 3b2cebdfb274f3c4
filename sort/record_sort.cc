#include "sort/record_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <vector>

namespace hbulk {
namespace {

// `hi` is the word being sorted by, and `lo` the record's address.
using Entry = hwy::uint128_t;
static_assert(sizeof(Entry) == kSortSpacePerRecord);

// Below this many entries, the vector sort's set-up costs more than it saves.
constexpr size_t kMinVectorSort = 64;
constexpr size_t kPrefetchDistance = 24;

Record RecordOf(const Entry& entry) { return std::bit_cast<Record>(entry.lo); }

// Entries whose keys agree on their first `depth` bytes.
struct Group {
  std::span<Entry> entries;
  size_t depth;
};

size_t CommonPrefix(Group group) {
  const std::string_view first = RecordOf(group.entries[0]).key();
  size_t common = first.size() - group.depth;
  for (size_t i = 1; i < group.entries.size(); ++i) {
    // This is the first touch of each record, and they lie scattered.
    if (i + kPrefetchDistance < group.entries.size()) {
      const char* ahead = RecordOf(group.entries[i + kPrefetchDistance]).data();
      __builtin_prefetch(ahead);
      __builtin_prefetch(ahead + Record::kHeaderSize + group.depth + 15);
    }
    const std::string_view key = RecordOf(group.entries[i]).key();
    common = CommonPrefixPadded(first.data() + group.depth, key.data() + group.depth,
                                std::min(common, key.size() - group.depth));
  }
  return group.depth + common;
}

void SortByWord(std::span<Entry> entries, const auto& word_of) {
  bool sorted = true;
  uint64_t previous = 0;
  for (Entry& entry : entries) {
    entry.hi = word_of(RecordOf(entry));
    sorted &= previous <= entry.hi;
    previous = entry.hi;
  }
  if (sorted) return;
  if (entries.size() < kMinVectorSort) {
    std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.hi; });
  } else {
    static thread_local const hwy::Sorter vector_sort;
    vector_sort(entries.data(), entries.size(), hwy::SortAscending());
  }
}

void SortGroup(Group group, std::vector<Group>& pending) {
  const size_t depth = CommonPrefix(group);
  const std::span<Entry> entries = group.entries;
  SortByWord(entries, [&](Record record) { return KeyWord(record.key(), depth); });
  for (size_t begin = 0, end = 1; begin < entries.size(); begin = end++) {
    const uint64_t word = entries[begin].hi;
    while (end < entries.size() && entries[end].hi == word) ++end;
    if (end - begin == 1) continue;
    const std::span<Entry> tied = entries.subspan(begin, end - begin);
    if (static_cast<uint8_t>(word) == 8) {
      pending.push_back({tied, depth + 7});
    } else {
      SortByWord(tied, [](Record record) { return record.position(); });
    }
  }
}

}  // namespace

void SortRecords(std::span<Record> records, Buffer& space) {
  if (records.size() < 2) return;
  const std::span entries(reinterpret_cast<Entry*>(space.Resize(records.size() * sizeof(Entry))),
                          records.size());
  for (size_t i = 0; i < records.size(); ++i) entries[i].lo = std::bit_cast<uint64_t>(records[i]);
  std::vector<Group> pending = {{entries, 0}};
  while (!pending.empty()) {
    const Group group = pending.back();
    pending.pop_back();
    SortGroup(group, pending);
  }
  std::ranges::transform(entries, records.begin(), RecordOf);
}

}  // namespace hbulk
