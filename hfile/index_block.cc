#include "hfile/index_block.h"

#include <array>

namespace hbulk {
namespace {

constexpr size_t kHandleSize = 12;

}  // namespace

void AppendHandle(BlockHandle handle, Buffer& out) {
  out.AppendBig<uint64_t>(handle.offset);
  out.AppendBig<uint32_t>(handle.size);
}

BlockHandle TakeHandle(ByteReader& in) {
  const BlockHandle handle{in.Big<uint64_t>(), in.Big<uint32_t>()};
  if (handle.size < kBlockHeaderSize) in.Fail();
  return handle;
}

void IndexBlock::Add(BlockHandle handle, std::string_view key) {
  entries_.push_back({handle, keys_.size(), key.size()});
  keys_.Append(key);
  std::array<char, kMaxVarintSize> vlong{};
  root_size_ += kHandleSize + (PutVlong(vlong.data(), key.size()) - vlong.data()) + key.size();
}

void IndexBlock::Clear() {
  entries_.clear();
  keys_.Clear();
  root_size_ = 0;
}

void IndexBlock::AppendAsRoot(Buffer& out) const {
  for (size_t i = 0; i < size(); ++i) {
    AppendHandle(handle(i), out);
    out.AppendVlong(key(i).size());
    out.Append(key(i));
  }
}

void IndexBlock::AppendAsInner(Buffer& out) const {
  out.AppendBig<uint32_t>(size());
  for (size_t i = 0; i < size(); ++i) {
    out.AppendBig<uint32_t>(i * kHandleSize + entries_[i].key_offset);
  }
  out.AppendBig<uint32_t>(size() * kHandleSize + keys_.size());
  for (size_t i = 0; i < size(); ++i) {
    AppendHandle(handle(i), out);
    out.Append(key(i));
  }
}

void IndexBlock::TakeRoot(ByteReader& in, uint64_t count) {
  Clear();
  while (size() < count && in.ok()) {
    const BlockHandle block = TakeHandle(in);
    Add(block, in.Bytes(in.Vlong()));
  }
}

void IndexBlock::TakeInner(ByteReader& in) {
  Clear();
  const uint64_t count = in.Big<uint32_t>();
  ByteReader offsets(in.Bytes(4 * (count + 1)));
  uint64_t start = offsets.Big<uint32_t>();
  if (start != 0) in.Fail();
  while (size() < count && in.ok()) {
    const uint64_t end = offsets.Big<uint32_t>();
    const BlockHandle block = TakeHandle(in);
    Add(block, in.Bytes(end - start - kHandleSize));
    start = end;
  }
}

}  // namespace hbulk
