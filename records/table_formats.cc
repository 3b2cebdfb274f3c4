#include "records/table_formats.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

struct TableMark {
  std::string_view entry;
  std::string_view table;
};

constexpr std::string_view kAcid = "a Hive ACID table";
constexpr std::string_view kIceberg = "an Iceberg table";
constexpr auto kTableMarks = std::to_array<TableMark>({
    {"_delta_log", "a Delta table"},
    {".hoodie", "a Hudi table"},
    {"_spark_metadata", "the output of a Spark stream"},
    {"_orc_acid_version", kAcid},
});

Status TableError(const Path& root, std::string_view table) {
  return UnsupportedError(
      "{} is {}, in which some files may hold rows that were deleted or replaced; read it through "
      "its own engine, with `hbulk spark --sql`, or have that engine write it out as plain Parquet",
      root, table);
}

// Such as base_0000005, delta_0000001_0000001_0000 or delete_delta_0000002_0000002_v0000010.
bool IsAcidFolder(std::string_view name) {
  for (const std::string_view start : {"base_", "delta_", "delete_delta_"}) {
    if (!name.starts_with(start)) continue;
    const std::string_view rest = name.substr(start.size());
    return rest.size() >= 7 &&
           rest.substr(0, 7).find_first_not_of("0123456789") == std::string_view::npos &&
           rest.find_first_not_of("0123456789_v") == std::string_view::npos &&
           // A date, as in delta_20240517, starts with no zero.
           (rest[0] == '0' || rest.size() == 7 || rest[7] == '_');
  }
  return false;
}

bool IsIcebergMetadata(const FileStatus& file) {
  return file.name().contains(".metadata.json") && file.path.Parent().name() == "metadata";
}

}  // namespace

Status CheckHoldsNoTable(const Path& directory, std::span<const FileStatus> files,
                         std::span<const Path> hidden) {
  for (const Path& path : hidden) {
    const auto* mark = std::ranges::find(kTableMarks, path.name(), &TableMark::entry);
    if (mark != kTableMarks.end())
      return TableError(path.Parent(mark->table == kAcid ? 2 : 1), mark->table);
  }
  for (const FileStatus& file : files) {
    if (IsIcebergMetadata(file)) return TableError(file.path.Parent(2), kIceberg);
    if (file.path != directory && IsAcidFolder(file.path.Parent().name()))
      return TableError(file.path.Parent(2), kAcid);
  }
  return {};
}

Status CheckIsInNoTable(const FileSystem& file_system, const Path& directory) {
  // A folder above that the user may not look into is no reason to stop.
  for (Path inner = directory.is_local() ? directory.Resolved() : directory;
       inner.Parent() != inner; inner = inner.Parent()) {
    for (const TableMark& mark : kTableMarks) {
      if (file_system.Stat(inner.Sibling(mark.entry)).ok())
        return TableError(inner.Parent(), mark.table);
    }
    if (inner.name() != "data") continue;
    const auto beside = file_system.List(inner.Sibling("metadata"));
    if (beside.ok() && std::ranges::any_of(*beside, IsIcebergMetadata))
      return TableError(inner.Parent(), kIceberg);
  }
  return {};
}

}  // namespace hbulk
