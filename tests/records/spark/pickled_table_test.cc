#include "records/spark/pickled_table.h"

#include "base/frames.h"
#include "tests/records/loading.h"

namespace hbulk {
namespace {

// Returns the one batch's opcodes, with the bytes of each value in angle brackets.
std::string Pickled(const std::string& fields, std::string_view text,
                    std::vector<std::string>& rejects) {
  const TempDir dir;
  const std::string path = dir.Write("in", text);
  const InputOptions options{.text = kBarText, .max_bad = 9};
  const auto reject = [&](std::string_view record, std::string_view /*reason*/) {
    rejects.emplace_back(record);
    return Status();
  };
  StringOutput out;
  Ok(WritePickledTable({options, {}, kMiB}, {fields}, LocalFiles(), Ok(LocalFiles().Stat(path)),
                       "in", reject, out));
  const auto in = Ok(LocalFiles().OpenStream(dir.Write("batches", out.text)));
  EXPECT_EQ(Ok(ReadText(*in)), "rows");
  const std::string pickle = Ok(ReadText(*in));
  EXPECT_EQ(pickle.substr(0, 2), "\x80\x03");
  std::string shown;
  for (size_t at = 2; at < pickle.size(); ++at) {
    if (pickle[at] != 'B') {
      shown += pickle[at];
      continue;
    }
    const auto size = LoadUnaligned<uint32_t>(&pickle[at + 1]);
    shown += "<" + Escape(pickle.substr(at + 5, size)) + ">";
    at += 4 + size;
  }
  return shown;
}

TEST(PickledTable, HasATupleForEachRecordAndLeavesOutABadOne) {
  std::vector<std::string> rejects;
  EXPECT_EQ(Pickled("s string,n int,b binary", "c|y|\na|07|AP8=\nb|x|\n\\N||\\N\n", rejects),
            R"(((<a><7><\x00\xFF>t(NNNtl.)");
  EXPECT_THAT(rejects, ElementsAre("c|y|", "b|x|"));
}

TEST(PickledTable, NestsCollectionsAndKeepsEachKeyOfAMapOnce) {
  std::vector<std::string> rejects;
  EXPECT_EQ(Pickled("a array<int>,m map<string,int>,s struct<x:int,y:int>",
                    "1,\\N|k:2,k:2|3\n\\N||\\N\n", rejects),
            "(((<1>Nl((<k><2>tl(<3>Ntt(N(lNtl.");
  EXPECT_TRUE(rejects.empty());
}

}  // namespace
}  // namespace hbulk
