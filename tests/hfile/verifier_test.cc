#include "hfile/verifier.h"

#include <functional>

#include "hfile/file_assembler.h"
#include "hfile/index_cursor.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

Status OpenAndVerify(std::string bytes) {
  HB_ASSIGN(const auto file, OpenHFile::Open(MemoryFile(std::move(bytes))));
  return VerifyFile(*file, 1);
}

Result<std::string> AllCellBytes(std::string bytes) {
  HB_ASSIGN(const auto file, OpenHFile::Open(MemoryFile(std::move(bytes))));
  ReadScratch scratch;
  PlainCells cells;
  std::string all;
  IndexCursor index(*file);
  HB_TRY(index.Seek(std::nullopt, scratch));
  while (!index.done()) {
    HB_TRY(file->ReadCells(index.handle(), scratch, cells).status());
    all += cells.span().bytes();
    HB_TRY(index.Next(scratch));
  }
  return all;
}

TEST(Verifier, EveryFlippedBitIsCaughtOrHarmless) {
  const TempDir dir;
  Random random(1);
  WriteHFile(dir / "file", RandomCells(random, 8),
             {.file = {.compression = Compression::kSnappy,
                       .encoding = Encoding::kFastDiff,
                       .block_size = 100,
                       .index_block_size = 60}});
  const std::string sound = ReadAll(dir / "file");
  const std::string cells = Ok(AllCellBytes(sound));
  const size_t trailer = sound.size() - Trailer::kSize;
  size_t unnoticed_before_trailer = 0;
  for (size_t byte = 0; byte < sound.size();
       byte = byte == trailer + 150 ? sound.size() - 8 : byte + 1) {
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = sound;
      damaged[byte] = static_cast<char>(damaged[byte] ^ 1 << bit);
      if (const Result<std::string> read = AllCellBytes(damaged); read.ok()) {
        ASSERT_EQ(*read, cells) << byte;
      }
      if (const Status status = OpenAndVerify(damaged); !status.ok()) {
        ASSERT_THAT(ErrorOf(status), HasSubstr("memory, offset "));
      } else if (byte < trailer) {
        // The one flip that passes turns a block's checksum type from CRC32C to none.
        ASSERT_EQ(std::pair(sound[byte], damaged[byte]), std::pair('\2', '\0')) << byte;
        ++unnoticed_before_trailer;
      }
    }
  }
  EXPECT_LT(unnoticed_before_trailer, 30);
}

// A file with good checksums whose one block was tampered with before it was placed.
std::string ErrorWith(const std::function<void(PlainCells&, DataBlock&)>& tamper) {
  PlainCells cells;
  cells.Add({"a", "f", "", 5, CellType::kDeleteFamily}, {});
  cells.Add({"b", "f", "q", 9}, {});
  cells.Add({"c", "f", "q", 7}, {});
  DataBlock block;
  DataBlockMaker().Make({}, {}, {cells.span()}, block);
  tamper(cells, block);
  StringOutput out;
  FileAssembler assembler(out, {}, {});
  Ok(assembler.Add(block));
  Ok(assembler.Finish(0));
  return ErrorOf(OpenAndVerify(out.text));
}

TEST(Verifier, FindsFaultsThatChecksumsCannot) {
  EXPECT_EQ(ErrorWith([](PlainCells&, DataBlock&) {}), "(no error)");
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) { block.stats.max_timestamp = 8; }),
              HasSubstr("TIMERANGE"));
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) { block.stats.min_timestamp = 5; }),
              HasSubstr("TIMERANGE"));
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) { block.stats.earliest_put = 8; }),
              HasSubstr("EARLIEST_PUT_TS"));
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) { block.stats.family_markers = 0; }),
              HasSubstr("DELETE_FAMILY_COUNT"));
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) { block.stats.cells = 2; }),
              HasSubstr("cell count"));
  EXPECT_THAT(
      ErrorWith([](PlainCells&, DataBlock& block) { block.bloom_entries[1].hash = {0, 0}; }),
      HasSubstr("bloom filter hides row 'b'"));
  EXPECT_THAT(
      ErrorWith([](PlainCells&, DataBlock& block) { block.marker_entries[0].hash = {0, 0}; }),
      HasSubstr("bloom filter hides row 'a'"));
  EXPECT_THAT(ErrorWith([](PlainCells&, DataBlock& block) {
                block.cells = block.cells.First(2);
                block.bloom_entries.Resize(2);
              }),
              HasSubstr("offset"));
  EXPECT_THAT(ErrorWith([](PlainCells& cells, DataBlock&) {
                cells.bytes()[cells.offsets()[1] + 10] = 'z';
              }),
              HasSubstr("out of order"));
}

}  // namespace
}  // namespace hbulk
