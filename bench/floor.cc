// The work that no writer of Snappy HFiles can avoid, as a bare loop on one thread: find the lines,
// sort them, make cells, compress, checksum and write. There is no validation, bloom filter, index
// or sync. Its CPU time divided by the number of cores is the floor that hbulk is measured against.
//
//   hbulk_floor INPUT.tsv OUTPUT_FILE QUALIFIER,QUALIFIER,...

#include <fcntl.h>
#include <isa-l/crc.h>
#include <snappy.h>

#include <algorithm>
#include <numeric>
#include <print>

#include "base/buffer.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/page_memory.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr size_t kBlockSize = 64 * kKiB;

// Ordered by the first eight bytes of the key alone.
struct Line {
  uint64_t prefix;
  const char* start;
};

Status WriteBlock(Buffer& block, Buffer& compressed, LocalFile& out) {
  size_t size = 0;
  char* to = compressed.Resize(snappy::MaxCompressedLength(block.size()));
  snappy::RawCompress(block.data(), block.size(), to, &size);
  Put(to + size, crc32_iscsi(reinterpret_cast<unsigned char*>(to), static_cast<int>(size), 0));
  block.Clear();
  return out.Write({to, size + 4});
}

Status Run(const char* input, const char* output, const char* qualifier_list) {
  HB_ASSIGN(const auto file, OpenLocalFile(input));
  HB_ASSIGN(const PageMemory text, AllocatePages(file->size() + kPadding));
  HB_TRY(file->ReadAt(0, {text.get(), file->size()}));
  std::vector<Line> lines;
  for (std::string_view rest(text.get(), file->size()); !rest.empty();) {
    lines.push_back({LoadBig<uint64_t>(rest.data()), rest.data()});
    rest.remove_prefix(std::min(rest.size() - 1, rest.find('\n')) + 1);
  }
  std::ranges::sort(lines, {}, &Line::prefix);

  const std::vector<std::string_view> qualifiers = Split(qualifier_list, ',');
  std::vector<size_t> order(qualifiers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return qualifiers[i]; });
  std::vector<std::string_view> fields(qualifiers.size() + 1);
  HB_ASSIGN(LocalFile out, LocalFile::Open(output, O_WRONLY | O_CREAT | O_TRUNC));
  Buffer block;
  Buffer compressed;
  for (size_t i = 0; i < lines.size(); ++i) {
    const char* ahead = lines[std::min(i + 8, lines.size() - 1)].start;
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    const char* at = lines[i].start;
    for (std::string_view& field : fields) {
      const char* start = at;
      while (static_cast<uint8_t>(*at) > '\n') ++at;
      field = {start, at++};
    }
    for (const size_t column : order) {
      const size_t key_size = 13 + fields[0].size() + qualifiers[column].size();
      const std::string_view value = fields[column + 1];
      char* to =
          PutBig<uint64_t>(block.Room(8 + key_size + value.size()), key_size << 32 | value.size());
      to = PutPadded(PutBig<uint16_t>(to, fields[0].size()), fields[0]);
      to = PutBytes(PutBig<uint16_t>(to, 1 << 8 | 'd'), qualifiers[column]);
      block.SetEnd(PutPadded(PutBig<uint8_t>(PutBig<int64_t>(to, 1700000000000), 4), value));
      if (block.size() >= kBlockSize) HB_TRY(WriteBlock(block, compressed, out));
    }
  }
  return WriteBlock(block, compressed, out);
}

}  // namespace
}  // namespace hbulk

int main(int argc, char** argv) {
  const hbulk::Status status = argc == 4 ? hbulk::Run(argv[1], argv[2], argv[3])
                                         : hbulk::UsageError("give INPUT OUTPUT QUALIFIERS");
  if (!status.ok()) std::println(stderr, "{}", status.message());
  return status.ok() ? 0 : 1;
}
