#include "records/text/record_splitter.h"

#include "base/local_file.h"
#include "io/file_system.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

const Dialect kCsv{",", '"'};

// Each record as "line: field|field", and then any fault as "line: message".
std::vector<std::string> Parse(std::string_view text, const Dialect& dialect = kCsv,
                               size_t skip_lines = 0) {
  const TempDir dir;
  ChunkReader reader(Ok(LocalFiles().OpenStream(dir.Write("in", text))), dialect, kMiB);
  Ok(reader.SkipLines(skip_lines));
  const std::optional<std::string> null = "\\N";
  std::vector<std::string> parsed;
  Chunk chunk;
  RecordSplitter records;
  for (size_t line = 1; !reader.done();) {
    Ok(reader.Next(chunk));
    line += chunk.lines_skipped;
    for (records.Start(chunk, null); records.Next();) {
      std::string& shown = parsed.emplace_back(StrFormat("{}: ", line + records.line()));
      if (const Status status = records.SplitFields(); !status.ok()) {
        shown += status.message();
        continue;
      }
      for (const std::string_view field : records.fields())
        shown.append(field.data() == nullptr ? "(null)" : field) += '|';
      shown.pop_back();
    }
    line += records.line_count();
    if (!chunk.fault.ok()) parsed.push_back(StrFormat("{}: {}", line, chunk.fault.message()));
  }
  return parsed;
}

TEST(RecordSplitter, TakesEveryKindOfLineEnd) {
  EXPECT_THAT(Parse("\xEF\xBB\xBF"
                    "a,b\r\n\r\nc,\rd\n\n,e"),
              ElementsAre("1: a|b", "3: c|", "4: d", "6: |e"));
}

TEST(RecordSplitter, RemovesQuotesOnlyAroundAWholeField) {
  EXPECT_THAT(Parse("\"a,\r\n\"\"b\"\"\",\"\"\n5\" nail,\"\\N\",\\N\n\"x\"y\n"),
              ElementsAre("1: a,\r\n\"b\"|", "3: 5\" nail|\\N|(null)",
                          HasSubstr("4: field 1 goes on after")));
}

TEST(RecordSplitter, LeavesQuotesAloneInTsv) {
  EXPECT_THAT(Parse("\"a\tb\"\n", {}), ElementsAre("1: \"a|b\""));
}

TEST(RecordSplitter, AnEscapeProtectsTheNextByte) {
  EXPECT_THAT(
      Parse("a\\,b,\"c\\\"d\",e\\\nf,\\\\\n\\N,g\\", {",", '"', '\\'}),
      ElementsAre("1: a,b|c\"d|e\nf|\\", HasSubstr("3: the file ends right after an escape")));
}

TEST(RecordSplitter, SkippedLinesNeedNotBeWellFormed) {
  EXPECT_THAT(Parse("\"title\r\n\na,b\n", kCsv, 2), ElementsAre("3: a|b"));
  EXPECT_THAT(Parse("a\n", kCsv, 5), IsEmpty());
}

TEST(RecordSplitter, GoesOnFromTheLineAfterAStrayQuote) {
  const auto stray = HasSubstr("2: the quote that opens here");
  EXPECT_THAT(Parse("a\n\"b\nc\",\"d\ne\n"), ElementsAre("1: a", stray, "4: e"));
  EXPECT_THAT(Parse("a\n\"b\nc,\"\"\n\"d\ne\"\n"), ElementsAre("1: a", stray, "3: c|", "4: d\ne"));
  EXPECT_THAT(Parse("a\n\"" + std::string(3 * kMiB, '\n') + "b"),
              ElementsAre("1: a", stray, StrFormat("{}: b", 3 * kMiB + 2)));
}

TEST(RecordSplitter, RefusesAnEndlessLine) {
  EXPECT_THAT(Parse("a\n" + std::string(3 * kMiB, 'x')),
              ElementsAre("1: a", HasSubstr("2: the record is over the limit")));
}

TEST(RecordSplitter, GivesTheSameRecordsWhereverAChunkEnds) {
  const std::string tail = "\r\n\"q\"\"\r\n\",b\r\nc\r\n";
  for (size_t shift = 0; shift <= tail.size(); ++shift) {
    const std::string filler(Chunk::kSize - shift, 'x');
    const std::vector<std::string> expected = {"1: " + filler, "2: q\"\r\n|b", "4: c"};
    EXPECT_TRUE(Parse(filler + tail) == expected) << shift;
  }
}

}  // namespace
}  // namespace hbulk
