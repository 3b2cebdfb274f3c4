#include "hfile/file_info.h"

#include "base/buffer.h"
#include "base/delimited.h"
#include "base/errors.h"
#include "hfile/hfile.pb.h"

namespace hbulk {
namespace {

constexpr std::string_view kMagic = "PBUF";

}  // namespace

Result<FileInfo> FileInfo::Decode(std::string_view payload) {
  ByteReader in(payload);
  if (in.Bytes(kMagic.size()) != kMagic) in.Fail();
  pb::FileInfo message;
  if (!TakeDelimited(in, message)) return CorruptError("the file info is malformed");
  FileInfo info;
  for (const pb::FileInfo::Entry& entry : message.entries()) info.Set(entry.key(), entry.value());
  return info;
}

std::string FileInfo::Encode() const {
  pb::FileInfo message;
  for (const auto& [key, value] : entries_) {
    pb::FileInfo::Entry* entry = message.add_entries();
    entry->set_key(key);
    entry->set_value(value);
  }
  Buffer payload;
  payload.Append(kMagic);
  AppendDelimited(message, payload);
  return std::string(payload.view());
}

std::optional<std::string_view> FileInfo::Get(std::string_view key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return std::nullopt;
  return entry->second;
}

std::optional<FileInfo::TimeRange> FileInfo::GetTimeRange() const {
  // Some 2.0 releases wrote a protobuf here. Having no range is always safe.
  ByteReader in(Get(info_key::kTimeRange).value_or(""));
  if (in.rest().size() != 16 || in.rest().starts_with(kMagic)) return std::nullopt;
  return TimeRange{in.Big<int64_t>(), in.Big<int64_t>()};
}

void FileInfo::SetTimeRange(TimeRange range) {
  Buffer bytes;
  bytes.AppendBig<int64_t>(range.min);
  bytes.AppendBig<int64_t>(range.max);
  Set(info_key::kTimeRange, bytes.view());
}

}  // namespace hbulk
