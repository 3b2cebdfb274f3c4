#include "hfile/bloom_writer.h"

#include "base/errors.h"
#include "base/hot_loop.h"

namespace hbulk {
namespace {

constexpr size_t kChunkBytes = 128 * kKiB;

// HBase's sizing for a chunk of that size. A read probes a column filter twice, so there each probe
// gets about half of the error rate.
constexpr uint32_t kRowHashes = 7;
constexpr size_t kRowCapacity = 109306;
constexpr uint32_t kColumnHashes = 8;
constexpr size_t kColumnCapacity = 95069;

// Bits are set in bursts, since each burst drags the whole chunk into some core's cache.
constexpr size_t kMaxWaiting = 16384;

// The size of `bits` must be a power of two. Vector code chooses the bits of a strip of keys.
HB_HOT_LOOP void SetBloomBits(std::span<const BloomHash> hashes, uint32_t hash_count,
                              std::span<char> bits) {
  constexpr size_t kStrip = 256;
  const uint32_t mask = 8 * bits.size() - 1;
  std::array<uint32_t, kStrip> bytes;
  std::array<uint32_t, kStrip> flags;
  while (!hashes.empty()) {
    const size_t count = std::min(hashes.size(), kStrip);
    for (uint32_t number = 0; number < hash_count; ++number) {
      for (size_t i = 0; i < count; ++i) {
        const uint32_t bit = hashes[i].Bit(number) & mask;
        bytes[i] = bit / 8;
        flags[i] = 1U << (bit % 8);
      }
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) bits[bytes[i]] |= static_cast<char>(flags[i]);
    }
    hashes = hashes.subspan(count);
  }
}

}  // namespace

BloomWriter::BloomWriter(BlockWriter& blocks, BloomKeys keys)
    : blocks_(blocks),
      keys_(std::move(keys)),
      hash_count_(keys_.by_column() ? kColumnHashes : kRowHashes),
      chunk_capacity_(keys_.by_column() ? kColumnCapacity : kRowCapacity) {}

Status BloomWriter::Add(CellSpan cells, std::span<const BloomKeys::Entry> entries) {
  if (entries.empty()) return {};
  const auto key_of = [&](BloomKeys::Entry entry) { return keys_.Bytes(cells[entry.cell].key()); };
  const bool continues = !empty() && key_of(entries.front()) == last_key();
  last_key_.Assign(key_of(entries.back()));
  if (continues) entries = entries.subspan(1);

  while (!entries.empty()) {
    if (chunk_keys_ == 0) first_key_.Assign(key_of(entries.front()));
    const size_t count = std::min(entries.size(), chunk_capacity_ - chunk_keys_);
    std::ranges::transform(entries.first(count), waiting_.Extend(count), &BloomKeys::Entry::hash);
    if (waiting_.size() >= kMaxWaiting) SetBits(kChunkBytes);
    entries = entries.subspan(count);
    key_count_ += count;
    chunk_keys_ += count;
    if (chunk_keys_ == chunk_capacity_) HB_TRY(WriteChunk());
  }
  return {};
}

void BloomWriter::SetBits(size_t size) {
  if (bits_.empty()) std::fill_n(bits_.Resize(size), size, '\0');
  SetBloomBits(waiting_, hash_count_, bits_);
  waiting_.Clear();
}

Status BloomWriter::WriteChunk() {
  if (chunk_keys_ == 0) return {};
  size_t size = kChunkBytes;
  size_t capacity = chunk_capacity_;
  for (; size % 2 == 0 && capacity > 2 * chunk_keys_; capacity /= 2) size /= 2;
  SetBits(size);
  // Bits are chosen modulo the size, so the upper half can be folded onto the lower.
  for (size_t half = bits_.size() / 2; half >= size; half /= 2) {
    std::transform(bits_.data(), bits_.data() + half, bits_.data() + half, bits_.data(),
                   std::bit_or<char>());
  }
  HB_ASSIGN(const BlockHandle handle, blocks_.Write(BlockType::kBloomChunk, {bits_.data(), size}));
  chunks_.Add(handle, first_key_.view());
  capacity_ += capacity;
  byte_count_ += size;
  chunk_keys_ = 0;
  bits_.Clear();
  return {};
}

Status BloomWriter::WriteMeta(BlockType type) {
  if (empty()) return {};
  const std::string_view comparator =
      keys_.by_column() ? "org.apache.hadoop.hbase.CellComparatorImpl" : "";
  Buffer meta;
  meta.AppendBig<uint32_t>(kBloomVersion);
  meta.AppendBig<uint64_t>(byte_count_);
  meta.AppendBig<uint32_t>(hash_count_);
  meta.AppendBig<uint32_t>(BloomHash::kMurmurId);
  meta.AppendBig<uint64_t>(key_count_);
  meta.AppendBig<uint64_t>(capacity_);
  meta.AppendBig<uint32_t>(chunks_.size());
  meta.AppendVlong(comparator.size());
  meta.Append(comparator);
  chunks_.AppendAsRoot(meta);
  return blocks_.Write(type, meta.view()).status();
}

}  // namespace hbulk
