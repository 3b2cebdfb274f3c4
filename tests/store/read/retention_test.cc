#include "store/read/retention.h"

#include "base/text.h"
#include "tests/support/cells.h"

namespace hbulk {
namespace {

constexpr int64_t kNow = 100000;

// Cells are "row/qualifier/timestamp[/type]". The result has a letter for each one's fate: Kept,
// duplicate (=), Deleted, Marker dropped, too many Versions, Expired.
std::string Fates(const RetentionRules& rules, std::string_view cells, int64_t earliest_put = 0) {
  Retention retention(rules, kNow, earliest_put);
  std::string decisions;
  for (const std::string_view text : Split(cells, ' ')) {
    const std::vector<std::string_view> parts = Split(text, '/');
    const CellType type =
        ParseCellType(parts.size() > 3 ? parts[3] : "Put").value_or(CellType::kFirst);
    const OwnedKey key(
        Cell{parts[0], "f", parts[1], ParseInteger<int64_t>(parts[2]).value_or(-1), type});
    decisions += "K=DMVE"[static_cast<int>(retention.Decide(key.key(), ""))];
    retention.Detach();
  }
  return decisions;
}

TEST(Retention, CountsVersionsByColumnAndNotDuplicates) {
  EXPECT_EQ(Fates({.max_versions = 2}, "a/x/3 a/x/3 a/x/2 a/x/1 a/y/1 b/y/1"), "K=KVKK");
}

TEST(Retention, EachMarkerMasksWhatItShould) {
  EXPECT_EQ(Fates({}, "a/x/3 a/x/2/Delete a/x/2 a/x/1 a/y/2"), "KKDKK");
  EXPECT_EQ(Fates({}, "a/x/3 a/x/2/DeleteColumn a/x/2 a/x/1 a/y/2"), "KKDDK");
  EXPECT_EQ(Fates({}, "a//2/DeleteFamilyVersion a/x/3 a/x/2 a/x/1 a/y/2 b/y/2"), "KKDKDK");
  EXPECT_EQ(Fates({}, "a//2/DeleteFamily a/x/3 a/x/2 a/x/1 a/y/2 b/y/2"), "KKDDDK");
}

TEST(Retention, AMaskedCellUsesUpNoVersion) {
  EXPECT_EQ(Fates({.max_versions = 1}, "a/x/3/Delete a/x/3 a/x/2 a/x/1"), "KDKV");
}

TEST(Retention, OnlyAMajorDropsMarkers) {
  EXPECT_EQ(Fates({.major = true}, "a//2/DeleteFamily a/x/3/Delete a/x/3 a/x/1"), "MMDD");
}

TEST(Retention, FamilyMarkersCountAfterTheEmptyColumnIsFull) {
  EXPECT_EQ(Fates({.max_versions = 1}, "a//9 a//8 a//5/DeleteFamily a/x/4"), "KVKD");
}

TEST(Retention, MinVersionsOutliveTheTtl) {
  EXPECT_EQ(Fates({.ttl_seconds = 1}, "a/x/99000 a/x/98999 a/y/5/Delete"), "KEE");
  EXPECT_EQ(Fates({.min_versions = 2, .ttl_seconds = 1}, "a/x/3 a/x/2 a/x/1"), "KKE");
}

TEST(Retention, KeepsDeletedCellsOnRequest) {
  const RetentionRules always{.keep_deleted = KeepDeleted::kTrue, .major = true};
  EXPECT_EQ(Fates(always, "a/x/7/DeleteColumn a/x/6 a/y/4/Delete", 5), "KKM");
  const RetentionRules until_expired{
      .min_versions = 1, .ttl_seconds = 1, .keep_deleted = KeepDeleted::kTtl, .major = true};
  EXPECT_EQ(Fates(until_expired, "a/x/99500/Delete a/x/99500 a/y/4/Delete a/y/4"), "KKMD");
}

TEST(Retention, ACellsOwnTtlCountsOnlyWhenAsked) {
  std::string tags;
  AppendTag(tags, {Tag::kTimeToLive, {"\0\0\0\0\0\0\0\x0A", 8}});
  const auto decision = [&](int64_t timestamp, bool asked) {
    return Retention({.expire_by_tags = asked}, kNow, 0)
        .Decide(OwnedKey(Cell{"a", "f", "x", timestamp}).key(), tags);
  };
  EXPECT_EQ(decision(kNow - 10, true), Decision::kKept);
  EXPECT_EQ(decision(kNow - 11, true), Decision::kExpired);
  EXPECT_EQ(decision(kNow - 11, false), Decision::kKept);
}

}  // namespace
}  // namespace hbulk
