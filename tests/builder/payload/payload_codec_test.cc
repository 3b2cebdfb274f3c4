#include "builder/payload/payload_codec.h"

#include "builder/payload/cell_list_payload.h"
#include "records/mapping/record_mapper.h"
#include "tests/records/loading.h"

namespace hbulk {
namespace {

// Records of bar-separated fields, packed by a FixedColumnPayload.
struct PackedLines {
  PackedLines(const MappingOptions& options, std::initializer_list<std::string_view> lines,
              size_t max_weight = kMiB)
      : mapping(std::make_shared<const Mapping>(
            Ok(Mapping::Resolve(options, {.syntax = {Nesting::With(",:")}})))),
        payload(*mapping, {.job_timestamp = 5}) {
    RecordMapper mapper(mapping, 5);
    for (const std::string_view line : lines) {
      Buffer padded;
      padded.Assign(line);
      std::vector<std::string_view> fields = Split(padded.view(), '|');
      std::ranges::replace(fields, std::string_view("\\N"), std::string_view());
      Ok(mapper.Map({.fields = fields, .size = line.size()}));
      weights.push_back(
          Ok(payload.Pack(*mapping, mapper.record(), weights.size(), max_weight, records)));
    }
  }

  std::shared_ptr<const Mapping> mapping;
  FixedColumnPayload payload;
  RecordBuffer records;
  std::vector<size_t> weights;
};

// For each record, returns the index of the first record with the same identity.
std::vector<size_t> FirstWithIdentity(const PayloadCodec& codec, const RecordBuffer& records) {
  const Array<uint64_t> identities = codec.Identify(records);
  std::vector<size_t> firsts;
  for (const uint64_t identity : identities)
    firsts.push_back(std::ranges::find(identities, identity) - identities.begin());
  return firsts;
}

// A KeyValue has 20 bytes besides its row, family, qualifier and value.
TEST(FixedColumnPayload, WeighsARecordAsItsKeyValuesAndPacksNoneThatIsEmptyOrTooHeavy) {
  const PackedLines packed({.columns = ":key,d:a,d:", .schema = "k,a,m map<string,string>"},
                           {"r|xy|\\N", "r|\\N|\\N", "r||qq:v", "r|x|qq:v"}, 48);
  EXPECT_THAT(packed.weights, ElementsAre(25, 0, 48, 49));
  ASSERT_EQ(packed.records.size(), 2U);
  EXPECT_EQ(packed.records[1].position(), 2U);
  EXPECT_EQ(packed.records[1].weight(), 48U);
  std::vector<RowCell> cells;
  packed.payload.Unpack(packed.records[1], cells);
  ASSERT_EQ(cells.size(), 2U);
  EXPECT_NE(cells[0].counts_as_record, cells[1].counts_as_record);
}

TEST(FixedColumnPayload, ExpandsWholeRowsByFamilyUpToARecordWithDynamicCells) {
  const std::string wide(200, 'w');  // Its size takes two bytes in the payload.
  for (const int64_t time : {5, 7}) {
    const PackedLines packed(
        {.columns = std::string(":key,e:b,d:a,d:,") + (time == 7 ? ":timestamp" : "-"),
         .schema = "k,b,a,m map<string,string>,at"},
        {"r|" + wide + "||\\N|7", "s|\\N|x|\\N|7", "t|1|2|q:v|7"});
    const std::vector records = {packed.records[0], packed.records[1], packed.records[2]};
    std::vector<PlainCells> families(2);
    EXPECT_EQ(packed.payload.ExpandWholeRows(records, families), 2U);
    std::vector<Cell> cells;
    for (const PlainCells& family : families) {
      for (size_t i = 0; i < family.size(); ++i) cells.push_back(family.span()[i].ToCell({}));
    }
    EXPECT_TRUE((cells == std::vector<Cell>{{"r", "d", "a", time, CellType::kPut, ""},
                                            {"s", "d", "a", time, CellType::kPut, "x"},
                                            {"r", "e", "b", time, CellType::kPut, wide}}));
  }
}

TEST(FixedColumnPayload, IdentifiesARecordByItsKeysAndNotItsValues) {
  const PackedLines plain({.columns = ":key,d:a,:timestamp"}, {"r|x|1", "r|y|1", "r|x|2", "s|x|1"});
  EXPECT_THAT(FirstWithIdentity(plain.payload, plain.records), ElementsAre(0, 0, 2, 3));
  const PackedLines dynamic({.columns = ":key,d:", .schema = "k,m map<string,int>"},
                            {"r|a:1,b:2", "r|b:3,a:4", "r|a:1", "s|a:1"});
  EXPECT_THAT(FirstWithIdentity(dynamic.payload, dynamic.records), ElementsAre(0, 0, 2, 3));
}

TEST(CellListPayload, SharesARecordAmongConsecutiveCellsOfARowAndUnpacksThemAsGiven) {
  std::string tags;
  AppendTag(tags, {9, "tag"});
  const std::vector<Cell> given = {{"r", "e", "q", 2, CellType::kPut, "v", tags},
                                   {"r", "d", "", 1, CellType::kDeleteFamily},
                                   {"s", "d", "q", 3, CellType::kDelete}};
  CellListPayload payload({});
  CellListPayload::Packer packer(payload);
  RecordBuffer records;
  for (size_t i = 0; i < given.size(); ++i) Ok(packer.Add(given[i], 10 + i, records));
  packer.Flush(records);
  ASSERT_EQ(records.size(), 2U);
  std::vector<Cell> unpacked;
  for (size_t i = 0; i < records.size(); ++i) {
    std::vector<RowCell> cells;
    payload.Unpack(records[i], cells);
    for (const RowCell& cell : cells) {
      EXPECT_EQ(cell.position, 10 + unpacked.size());
      unpacked.push_back({records[i].key(), payload.families()[cell.family].name, cell.qualifier,
                          cell.timestamp, cell.type, cell.value, cell.tags});
    }
  }
  EXPECT_TRUE(unpacked == given);
  EXPECT_TRUE(payload.families()[0].layout.tags);
  EXPECT_FALSE(payload.families()[1].layout.tags);
}

TEST(CellListPayload, IdentifiesARecordByItsKeysAndRefusesWhatHBaseWould) {
  CellListPayload payload({.latest_allowed = 100});
  CellListPayload::Packer packer(payload);
  RecordBuffer records;
  // A gap between two positions starts a new record.
  Ok(packer.Add({"r", "d", "q", 1, CellType::kPut, "x"}, 0, records));
  Ok(packer.Add({"r", "d", "q", 1, CellType::kPut, "y"}, 2, records));
  Ok(packer.Add({"r", "d", "q", 2, CellType::kPut, "x"}, 4, records));
  Ok(packer.Add({"r", "d", "p", 1, CellType::kPut, "x"}, 6, records));
  EXPECT_THAT(ErrorOf(packer.Add({"", "d", "q", 1}, 8, records)), HasSubstr("empty"));
  EXPECT_THAT(ErrorOf(packer.Add({"r", "a:b", "q", 1}, 8, records)), HasSubstr("family"));
  EXPECT_THAT(ErrorOf(packer.Add({"r", "d", "q", 101}, 8, records)), HasSubstr("ahead"));
  packer.Flush(records);
  EXPECT_THAT(FirstWithIdentity(payload, records), ElementsAre(0, 0, 2, 3));
}

}  // namespace
}  // namespace hbulk
