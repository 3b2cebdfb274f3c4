#include "hfile/bloom_reader.h"

#include "base/errors.h"

namespace hbulk {

Result<bool> BloomReader::MayContain(Key key, BloomHash hash, ReadScratch& scratch) {
  if (meta_->hash_id != BloomHash::kMurmurId) return true;
  const IndexBlock& chunks = meta_->chunks;
  const std::string_view bytes = keys_.Bytes(key);
  const auto not_above = [&](std::string_view first) { return keys_.Compare(first, bytes) <= 0; };
  const bool in_loaded_chunk = chunk_ != SIZE_MAX && not_above(chunks.key(chunk_)) &&
                               (chunk_ + 1 == chunks.size() || !not_above(chunks.key(chunk_ + 1)));
  if (!in_loaded_chunk) {
    const size_t count = chunks.CountWhile(not_above);
    if (count == 0) return false;
    const BlockHandle handle = chunks.handle(count - 1);
    HB_TRY(reader_->ReadBlock(handle, BlockType::kBloomChunk, scratch).status());
    if (scratch.payload.empty()) return reader_->Fault(handle.offset, "the bloom chunk is empty");
    bits_.Swap(scratch.payload);
    chunk_ = count - 1;
  }
  const size_t bit_count = 8 * bits_.size();
  const bool power_of_two = std::has_single_bit(bit_count);
  for (uint32_t i = 0; i < meta_->hash_count; ++i) {
    const size_t bit = power_of_two ? hash.Bit(i) & (bit_count - 1) : hash.Bit(i) % bit_count;
    if ((bits_[bit / 8] >> (bit % 8) & 1) == 0) return false;
  }
  return true;
}

Result<bool> MayContainRow(const OpenHFile& reader, std::string_view row, ReadScratch& scratch) {
  if (reader.empty() || row < reader.first_key().row() || row > reader.last_key().row())
    return false;
  const Bloom::Kind kind = reader.bloom().kind;
  if (kind != Bloom::Kind::kRow && kind != Bloom::Kind::kRowPrefix) return true;
  BloomReader filter(reader, *reader.bloom_meta(), BloomKeys(reader.bloom()));
  const OwnedKey first = OwnedKey::FirstOf(row);
  return filter.MayContain(first.key(), BloomHash::Of(filter.keys().Bytes(first.key())), scratch);
}

}  // namespace hbulk
