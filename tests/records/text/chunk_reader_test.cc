#include "records/text/chunk_reader.h"

#include "base/local_file.h"
#include "io/file_system.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

ChunkReader ChunkReaderOver(std::string_view text, bool is_pipe = false) {
  const TempDir dir;
  return {Ok(LocalFiles().OpenStream(dir.Write("in", text))), {",", '"'}, kMiB, is_pipe};
}

// Returns the text of each chunk, and then the message of any fault.
std::vector<std::string> RemainingChunks(ChunkReader reader) {
  std::vector<std::string> chunks;
  for (Chunk chunk; !reader.done();) {
    Ok(reader.Next(chunk));
    if (!chunk.text.empty()) chunks.emplace_back(chunk.text.view());
    if (!chunk.fault.ok()) chunks.push_back(ErrorOf(chunk.fault));
  }
  return chunks;
}

TEST(ChunkReader, TidiesTheEndsOfAFile) {
  for (const char* text : {"x\ny\n", "x\ny", "\xEF\xBB\xBFx\ny\n", "x\ny\n\x1A"})
    EXPECT_THAT(RemainingChunks(ChunkReaderOver(text)), ElementsAre("x\ny\n"));
  EXPECT_THAT(RemainingChunks(ChunkReaderOver("")), IsEmpty());
}

TEST(ChunkReader, HoldsBackTheLineInWhichAPipeEnds) {
  EXPECT_THAT(RemainingChunks(ChunkReaderOver("x\ny\n", true)), ElementsAre("x\ny\n"));
  EXPECT_THAT(RemainingChunks(ChunkReaderOver("x\ny", true)),
              ElementsAre("x\n", HasSubstr("the pipe ends in the middle")));
}

TEST(ChunkReader, CutsOnlyBetweenRecordsAndLosesNothing) {
  const std::string record = "k,\"" + std::string(1000, '\n') + "\"\r\n";
  std::string text;
  while (text.size() < 3 * Chunk::kSize) text += record;
  const std::vector<std::string> chunks = RemainingChunks(ChunkReaderOver(text));
  EXPECT_GE(chunks.size(), 3U);
  std::string joined;
  for (const std::string& chunk : chunks) {
    EXPECT_EQ(chunk.size() % record.size(), 0U);
    joined += chunk;
  }
  EXPECT_TRUE(joined == text);
}

TEST(ChunkReader, KeepsARecordThatIsLargerThanAChunkWhole) {
  const std::string text = std::string(3 * Chunk::kSize, 'x') + "\n";
  EXPECT_TRUE(RemainingChunks(ChunkReaderOver(text)) == std::vector{text});
}

TEST(ChunkReader, CountsTheLinesThatItPassesOver) {
  ChunkReader reader = ChunkReaderOver("1\r\n2\rhead\nx\n");
  Ok(reader.SkipLines(2));
  EXPECT_EQ(Ok(reader.Peek()), "head\nx\n");
  reader.Begin({}, 5, 1);
  Chunk chunk;
  Ok(reader.Next(chunk));
  EXPECT_EQ(chunk.text.view(), "x\n");
  EXPECT_EQ(chunk.lines_skipped, 3U);
}

}  // namespace
}  // namespace hbulk
