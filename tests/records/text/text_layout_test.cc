#include "records/text/text_layout.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

// "DELIMITER, N titles, HEADER", or the message with which it stops.
std::string Detect(std::string_view text, const MappingOptions& mapping = {},
                   const TextOptions& options = {}, TextFormat by_name = TextFormat::kCsv) {
  const Result<TextLayout> layout = DetectLayout(
      {.text = text, .name = "in", .format = options.format.value_or(by_name)}, options, mapping);
  if (!layout.ok()) return std::string(layout.status().message());
  return StrFormat("{} {} titles, {}", layout->dialect.delimiter, layout->titles.size(),
                   layout->header.empty() ? "no header" : layout->header);
}

TEST(TextLayout, TakesWordsAboveNumbersOrDatesForAHeader) {
  EXPECT_EQ(Detect("name,age\nann,7\nbob,\ncy,n/a\n"), ", 0 titles, name,age");
  EXPECT_EQ(Detect("name;born\nann;2001-02-03\n"), "; 0 titles, name;born");
}

TEST(TextLayout, AsksAboutAFirstRecordThatNothingShowsToBeAHeader) {
  for (const char* text :
       {"OAK,Oak tree\nELM,Elm tree\n", "ann,n/a\nbob,7\ncy,8\n", "ann,7\nbob,8\n",
        "ann,many\nbob,7\ncy,few\n", "id,name\n", "ann,Oslo,x\nbob,Oslo,1\n"}) {
    EXPECT_THAT(Detect(text), HasSubstr("a header? If so, give --header")) << text;
  }
}

TEST(TextLayout, TakesARecordThatTheOptionsNameForAHeader) {
  EXPECT_EQ(Detect("code,tree\nOAK,Oak\n", {.key = "code"}), ", 0 titles, code,tree");
  EXPECT_EQ(Detect("Tree,Code\nOak,OAK\n", {.schema = "code,tree"}), ", 0 titles, Tree,Code");
  EXPECT_EQ(Detect("OAK,Oak\n", {.schema = "code,tree"}), ", 0 titles, no header");
}

TEST(TextLayout, AsksBeforeItTakesWordsAboveNumbersForData) {
  const std::string_view text = "name,age\nann,7\nbob,8\n";
  EXPECT_THAT(Detect(text, {.schema = "who,years"}), HasSubstr("looks like a header"));
  EXPECT_THAT(Detect(text, {.columns = ":key,d:a"}), HasSubstr("looks like a header"));
  EXPECT_EQ(Detect(text, {.columns = ":key,d:a"}, {.header = false}), ", 0 titles, no header");
}

TEST(TextLayout, PassesOverTitlesThatCouldNotBeRecords) {
  for (const std::string title :
       {"Staff\n", "2024-05-01\n", "Staff list,,\n", "As of May, by site\n", "Staff,,\n,,\n"})
    EXPECT_EQ(Detect(title + "id,name,note\nx9,Di,hi\n", {.key = "id"}), ", 1 titles, id,name,note")
        << title;
}

TEST(TextLayout, StopsAtAPossibleRecordAboveTheHeader) {
  for (const std::string line : {"1,Ann,\n", "1,,\n", "a1,,\n", "abe,,\n", "abe,Ann,\n", "1,Ann\n",
                                 "abe,Ann\n", "a,b,c\n"}) {
    for (const MappingOptions& mapping :
         {MappingOptions{.key = "id"}, {.schema = "id,name,note"}}) {
      EXPECT_THAT(Detect(line + "id,name,note\nzed,Di,hi\n", mapping),
                  testing::AllOf(HasSubstr("in, line 1"), HasSubstr("--skip-lines 1")))
          << line;
    }
  }
}

TEST(TextLayout, AsksIfTwoDelimitersFitMostRecords) {
  for (const char* text :
       {"1,red|blue\n2,red|green\n3,big,red|blue\n", "3,big,red|blue\n1,red|blue\n2,red|green\n",
        "A1;Mueller, Hans\n", "A1;Meier, Jo\nA2;Lang, Al\nA3;x;Roth, Ed\n"}) {
    EXPECT_THAT(Detect(text, {.schema = "id,tags"}), HasSubstr("choose one with --delimiter"))
        << text;
  }
}

TEST(TextLayout, KeepsADelimiterThatABadRecordDoesNotFit) {
  EXPECT_EQ(Detect("id,tags\n1,a|b\n3,big,a|b\n"), ", 0 titles, id,tags");
  EXPECT_EQ(Detect("1;x;y\n2;a\n3;b\n", {.schema = "id,tags"}), "; 0 titles, no header");
  EXPECT_EQ(Detect("1,a|b\n2,c\n3,d\n", {.schema = "id,tags"}), ", 0 titles, no header");
}

TEST(TextLayout, AsksAboutEnclosedFieldsUnlessAnOptionDecides) {
  const MappingOptions mapping{.schema = "id,text"};
  for (const char* text : {"\"1\"\t\"a\"\n", "1\t\"5\"\" nail\"\n", "1\t\"a\nb\"\n"}) {
    EXPECT_THAT(Detect(text, mapping, {}, TextFormat::kTsv), HasSubstr("give --quote")) << text;
    EXPECT_EQ(Detect(text, mapping, {.format = TextFormat::kTsv}), "\t 0 titles, no header");
  }
  EXPECT_EQ(Detect("1\t\"Go\" he said\n2\t5\" nail\n", mapping, {}, TextFormat::kTsv),
            "\t 0 titles, no header");
}

}  // namespace
}  // namespace hbulk
