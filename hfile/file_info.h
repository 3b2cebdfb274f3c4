#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "hbulk/status.h"

namespace hbulk {

// Integers are big-endian, and a boolean is one byte.
namespace info_key {
inline constexpr std::string_view kLastKey = "hfile.LASTKEY";
inline constexpr std::string_view kAverageKeySize = "hfile.AVG_KEY_LEN";      // i32
inline constexpr std::string_view kAverageValueSize = "hfile.AVG_VALUE_LEN";  // i32
inline constexpr std::string_view kCreateTime = "hfile.CREATE_TIME_TS";       // i64
inline constexpr std::string_view kLongestTags = "hfile.MAX_TAGS_LEN";  // i32; cells have tags.
inline constexpr std::string_view kTagsCompressed = "hfile.TAGS_COMPRESSED";
inline constexpr std::string_view kCellVersion = "KEY_VALUE_VERSION";  // i32 1: sequence ids.
inline constexpr std::string_view kMaxCellSequenceId = "MAX_MEMSTORE_TS_KEY";  // i64
inline constexpr std::string_view kFileSequenceId = "MAX_SEQ_ID_KEY";          // i64
inline constexpr std::string_view kEncoding = "DATA_BLOCK_ENCODING";
inline constexpr std::string_view kBloomType = "BLOOM_FILTER_TYPE";
inline constexpr std::string_view kBloomPrefixSize = "BLOOM_FILTER_PARAM";  // i32
inline constexpr std::string_view kLastBloomKey = "LAST_BLOOM_KEY";
inline constexpr std::string_view kFamilyMarkers = "DELETE_FAMILY_COUNT";  // i64
inline constexpr std::string_view kTimeRange = "TIMERANGE";                // i64 min, i64 max
inline constexpr std::string_view kEarliestPut = "EARLIEST_PUT_TS";        // i64
inline constexpr std::string_view kBulkLoadTime = "BULKLOAD_TIMESTAMP";    // i64
inline constexpr std::string_view kBulkLoadSource = "BULKLOAD_SOURCE_TASK";
inline constexpr std::string_view kCompactedFiles = "COMPACTION_EVENT_KEY";
inline constexpr std::string_view kMobCells = "MOB_CELLS_COUNT";
inline constexpr std::string_view kMajorCompaction = "MAJOR_COMPACTION_KEY";
inline constexpr std::string_view kExcludeFromMinor = "EXCLUDE_FROM_MINOR_COMPACTION";
inline constexpr std::string_view kKeepCellSequenceIds = "SKIP_RESET_SEQ_ID";
}  // namespace info_key

// A file's named properties. As a block's payload: PBUF | varint size | protobuf.
class FileInfo {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  struct TimeRange {
    int64_t min;
    int64_t max;
  };

  static Result<FileInfo> Decode(std::string_view payload);
  std::string Encode() const;

  const Entries& entries() const { return entries_; }

  std::optional<std::string_view> Get(std::string_view key) const;
  bool GetFlag(std::string_view key) const { return GetInteger<int8_t>(key).value_or(0) != 0; }
  std::optional<TimeRange> GetTimeRange() const;

  template <std::integral T>
  std::optional<T> GetInteger(std::string_view key) const {
    const std::optional<std::string_view> bytes = Get(key);
    if (!bytes || bytes->size() != sizeof(T)) return std::nullopt;
    return LoadBig<T>(bytes->data());
  }

  void Set(std::string_view key, std::string_view value) { entries_[std::string(key)] = value; }
  void SetFlag(std::string_view key, bool value) { SetInteger<int8_t>(key, value ? -1 : 0); }
  void SetTimeRange(TimeRange range);

  template <std::integral T>
  void SetInteger(std::string_view key, std::integral auto value) {
    std::string bytes(sizeof(T), '\0');
    PutBig<T>(bytes.data(), value);
    Set(key, bytes);
  }

 private:
  Entries entries_;
};

}  // namespace hbulk
