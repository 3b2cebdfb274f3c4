#include "store/write/manifest.h"

#include "base/local_file.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

Result<Manifest> ReadBackFrom(std::string_view json) {
  const TempDir dir;
  dir.Write(Manifest::kFileName, json);
  return Manifest::Read(LocalFiles(), dir.path());
}

TEST(Manifest, ReadsFormatVersionOne) {
  const Manifest manifest =
      Ok(ReadBackFrom(R"({"format_version": 1, "files": [{"path": "d/0123456789abcdef",
      "family": "d", "region": 2, "first_row": "a\\x00", "last_row": "\\xFF", "cells": 3, "size": 5000,
      "xxh3": "0123456789abcdef"}]})"));
  const OutputFile expected{"d", "0123456789abcdef", 2, {"a\0", 2}, "\xFF", 3, 5000};
  EXPECT_THAT(manifest.files, ElementsAre(expected));
  EXPECT_THAT(Ok(ReadBackFrom(manifest.ToJson())).files, ElementsAre(expected));
}

TEST(Manifest, RemembersDeletedRowsAndTheRulesOfItsSource) {
  const Manifest written{.deletes_rows = true,
                         .source_rules = {{"d", {3, 1, 60, KeepDeleted::kTtl}}, {"e", {1}}}};
  const Manifest read = Ok(ReadBackFrom(written.ToJson()));
  EXPECT_TRUE(read.deletes_rows);
  const RetentionRules& rules = read.source_rules.at("d");
  EXPECT_EQ(std::tie(rules.max_versions, rules.min_versions, rules.ttl_seconds, rules.keep_deleted),
            std::tuple(3U, 1U, std::optional<int64_t>(60), KeepDeleted::kTtl));
  EXPECT_EQ(read.source_rules.at("e").ttl_seconds, std::nullopt);
}

TEST(Manifest, NoEntryLeadsOutOfTheDirectory) {
  EXPECT_FALSE(ReadBackFrom(Manifest{{{"..", "0123456789abcdef"}}}.ToJson()).ok());
  EXPECT_FALSE(ReadBackFrom(Manifest{{{"d", "../../../etc/abc"}}}.ToJson()).ok());
}

TEST(Manifest, NamesDamageAndANewerFormat) {
  EXPECT_THAT(ErrorOf(ReadBackFrom(R"({"format_version": 1, "files": 7})")),
              HasSubstr("malformed"));
  EXPECT_THAT(ErrorOf(ReadBackFrom(std::string(100000, '['))), HasSubstr("malformed"));
  EXPECT_THAT(ErrorOf(ReadBackFrom(R"({"format_version": 99})")), HasSubstr("newer hbulk"));
}

}  // namespace
}  // namespace hbulk
