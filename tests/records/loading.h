// Runs text through a source and a reader, and shows the cells that come out.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "base/local_file.h"
#include "base/text.h"
#include "builder/record_reader.h"
#include "hbulk/cell.h"
#include "records/text/text_source.h"
#include "tests/support/testing.h"

namespace hbulk {

inline constexpr int64_t kLoadTime = 1'800'000'000'000;

// The text of most cases: a|b for fields, a,b for members, k:v for entries, and \N for null.
inline const TextOptions kBarText{.format = TextFormat::kTsv,
                                  .delimiter = "|",
                                  .header = false,
                                  .null = "\\N",
                                  .collection_delimiter = ',',
                                  .map_key_delimiter = ':'};
inline const TextOptions kJsonText{.format = TextFormat::kJsonLines};

using LoadedCellSink = std::function<void(const Cell&)>;

// Passes on each record's cells, in HBase's order. The first bad record is the error, and the
// message starts with "bad" if --max-bad could set the record aside.
inline Status LoadSource(RecordSource& source, const LoadedCellSink& take) {
  RecordReader reader(source);
  const auto unpack = [&](const RecordBuffer& records, uint64_t /*first_number*/) {
    for (size_t i = 0; i < records.size(); ++i) {
      std::vector<RowCell> cells;
      reader.codec().Unpack(records[i], cells);
      std::ranges::sort(cells, {},
                        [](const RowCell& cell) { return std::pair(cell.family, cell.qualifier); });
      for (const RowCell& cell : cells) {
        take({records[i].key(), reader.codec().families()[cell.family].name, cell.qualifier,
              cell.timestamp, cell.type, cell.value, cell.tags});
      }
    }
    return Status();
  };
  const Status status = reader.Run(1, unpack, [](auto, auto) { return Status(); });
  return reader.counts().rejected > 0 ? status.Within("bad") : status;
}

inline Status LoadText(const InputOptions& options, std::string_view text,
                       const LoadedCellSink& take, std::string_view file_name = "in") {
  const TempDir dir;
  dir.Write(file_name, text);
  HB_ASSIGN(InputFiles inputs, InputFiles::Find(LocalFiles(), {&dir.path(), 1}));
  HB_ASSIGN(const auto source, OpenTextSource({options, {.job_timestamp = kLoadTime}, kMiB},
                                              LocalFiles(), std::move(inputs)));
  return LoadSource(*source, take);
}

// Runs `load`, and returns its cells as "row/family:qualifier=value", with spaces between them.
// A delete marker has its type in place of the value. A timestamp other than the job's follows as
// "@N", and a TTL as "+N". An error is shown as "bad: ..." for a bad record, or else "stop: ...".
inline std::string ShowLoad(const std::function<Status(const LoadedCellSink&)>& load) {
  std::vector<std::string> cells;
  const Status status = load([&](const Cell& cell) {
    std::string& shown = cells.emplace_back(Escape(cell.row) + "/" + Escape(cell.family) + ":" +
                                            Escape(cell.qualifier));
    if (cell.type == CellType::kPut) shown += "=" + Escape(cell.value);
    if (cell.type == CellType::kDeleteColumn) shown += "(DeleteColumn)";
    if (cell.type == CellType::kDeleteFamily) shown += "(DeleteFamily)";
    if (cell.timestamp != kLoadTime) shown += "@" + std::to_string(cell.timestamp);
    std::string_view tags = cell.tags;
    if (const auto tag = TakeTag(tags); tag && tag->type == Tag::kTimeToLive)
      shown += "+" + std::to_string(LoadBig<int64_t>(tag->value.data()));
  });
  if (status.ok()) return Join(cells, " ");
  return (status.message().starts_with("bad: ") ? "" : "stop: ") + ErrorOf(status);
}

inline std::string LoadedCells(const MappingOptions& mapping, std::string_view text,
                               const TextOptions& format = kBarText,
                               std::string_view file_name = "in") {
  return ShowLoad([&](const LoadedCellSink& take) {
    return LoadText({.text = format, .mapping = mapping}, text, take, file_name);
  });
}

// An expected error, such as "bad: is null", need give only a part of the message.
inline void ExpectShown(std::string_view shown, std::string_view expected) {
  for (const std::string_view kind : {"bad: ", "stop: "}) {
    if (expected.starts_with(kind) && shown.starts_with(kind) &&
        shown.contains(expected.substr(kind.size()))) {
      return;
    }
  }
  EXPECT_EQ(shown, expected);
}

struct LoadCase {
  MappingOptions mapping;
  std::string_view text;
  std::string_view cells;  // As ExpectShown takes them.
};

inline void ExpectLoads(std::initializer_list<LoadCase> cases,
                        const TextOptions& format = kBarText) {
  for (const LoadCase& one : cases) {
    SCOPED_TRACE(Escape(one.text));
    ExpectShown(LoadedCells(one.mapping, one.text, format), one.cells);
  }
}

}  // namespace hbulk
