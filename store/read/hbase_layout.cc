#include "store/read/hbase_layout.h"

#include <libdeflate.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/hash.h"
#include "base/text.h"
#include "hfile/key.h"
#include "store/read/layout.pb.h"
#include "store/table/table_message.h"

namespace hbulk {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

bool IsRegionName(std::string_view name) {
  return name.size() == 32 && name.find_first_not_of(kHexDigits) == std::string_view::npos;
}

bool IsHFileName(std::string_view name) {
  const size_t end = std::min(name.find_first_not_of(kHexDigits), name.size());
  const std::string_view suffix = name.substr(end);
  return end > 0 && (suffix.empty() || suffix == "_del" ||
                     (suffix.starts_with('_') && IsRegionName(suffix.substr(1))) ||
                     (suffix.starts_with("_SeqId_") && suffix.ends_with('_')));
}

bool Decode(std::string_view bytes, google::protobuf::MessageLite& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

Result<RowBounds> RowsOf(const layout::Reference& reference) {
  if (reference.half() > 1 || !Key::IsWellFormed(reference.split_key()))
    return CorruptError("the reference is malformed");
  const std::string row(Key(reference.split_key()).row());
  return reference.half() == 0 ? RowBounds{row, ""} : RowBounds{"", row};
}

bool IsOneName(std::string_view name) {
  return !name.empty() && !name.starts_with('.') && !name.contains('/');
}

// `own` is the file that the name stands for if it is neither a link nor a reference.
Result<SnapshotManifest::File> ListedFile(const layout::Snapshot::File& listed, std::string family,
                                          Link own) {
  SnapshotManifest::File file{std::move(family), listed.name(), std::move(own)};
  if (const std::optional<Reference> reference = Reference::FromName(file.name)) {
    HB_ASSIGN(file.part, RowsOf(listed.reference()).Within(Quote(file.name)));
    file.target.region = reference->region;
    file.target.file = reference->file;
  }
  file.target = Link::FromName(file.target.file).value_or(file.target);
  const Link& target = file.target;
  if (std::ranges::all_of(std::array{target.name_space, target.table, file.family, file.name},
                          IsOneName))
    return file;
  return CorruptError("the snapshot lists {}, which is no file's name", Quote(file.name));
}

}  // namespace

std::vector<Path> Link::Places(const Path& root, std::string_view family) const {
  const std::string in_data = StrFormat("{}/{}/{}/{}/{}", name_space, table, region, family, file);
  const bool is_mob = region == RegionInfo::OfMobFiles().DirectoryName({name_space, table});
  return {root / (is_mob ? "mobdir/data" : "data") / in_data, root / ".tmp/data" / in_data,
          root / "archive/data" / in_data};
}

std::optional<Link> Link::FromName(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '=');
  if (parts.size() != 2 && parts.size() != 3) return std::nullopt;
  const std::vector<std::string_view> place = Split(parts.back(), '-');
  const auto is_safe = [](std::string_view part) { return !part.empty() && part[0] != '.'; };
  if (place.size() != 2 || !IsRegionName(place[0]) || !IsHFileName(place[1]) ||
      !std::ranges::all_of(parts, is_safe)) {
    return std::nullopt;
  }
  return Link{std::string(parts.size() == 3 ? parts[0] : "default"),
              std::string(parts[parts.size() - 2]), std::string(place[0]), std::string(place[1])};
}

std::optional<Reference> Reference::FromName(std::string_view name) {
  const size_t dot = name.rfind('.');
  const std::string_view file = name.substr(0, dot);
  if (dot == std::string_view::npos || !IsRegionName(name.substr(dot + 1)) ||
      !(IsHFileName(file) || Link::FromName(file))) {
    return std::nullopt;
  }
  return Reference{std::string(file), std::string(name.substr(dot + 1))};
}

Result<RowBounds> Reference::ParseRows(std::string_view content) {
  layout::Reference message;
  if (!ParseStored(content, message)) return CorruptError("the reference is malformed");
  return RowsOf(message);
}

bool IsBookkeeping(const Path& path) {
  return Link::FromName(path.name()) || Reference::FromName(path.name()) ||
         path.Parent().name() == "recovered.edits";
}

Result<std::vector<std::string>> ParseCompactedFiles(std::string_view entry) {
  layout::CompactedFiles message;
  if (entry.starts_with("PBUF") && !ParseStored(entry, message)) {
    return CorruptError("the list of compacted files in the file info is malformed");
  }
  return std::vector<std::string>(message.names().begin(), message.names().end());
}

Result<std::optional<FileList>> FileList::Parse(std::string_view content) {
  ByteReader in(content);
  const std::string_view bytes = in.Bytes(in.Big<uint32_t>());
  const auto checksum = in.Big<uint32_t>();
  if (!in.ok()) return std::nullopt;
  layout::FileList message;
  if (libdeflate_crc32(0, bytes.data(), bytes.size()) != checksum || !Decode(bytes, message)) {
    return CorruptError("the list of files is damaged");
  }
  if (message.version() > 1) {
    return UnsupportedError("this list of files is of version {}, and hbulk reads only version 1",
                            message.version());
  }
  FileList list{message.timestamp()};
  for (const auto& entry : message.entries()) list.names.push_back(entry.name());
  return list;
}

Result<RegionInfo> RegionInfo::Parse(std::string_view content) {
  ByteReader in(content);
  const bool marked = in.Bytes(4) == "PBUF";
  const std::string_view bytes = in.Bytes(in.Varint());
  layout::RegionInfo message;
  if (!marked || !in.ok() || !Decode(bytes, message)) {
    return CorruptError("the region's description is malformed");
  }
  return RegionInfo{message.id(), {message.start_key(), message.end_key()}};
}

std::string RegionInfo::DirectoryName(const TableName& table) const {
  std::string digits(32, '0');
  PutMd5(StrFormat("{},{},{}", table.ToString(), rows.from, id), digits);
  return digits;
}

Result<SnapshotManifest> SnapshotManifest::Parse(std::string_view content) {
  layout::Snapshot message;
  if (!Decode(content, message) || message.table().families().empty())
    return CorruptError("this is not a snapshot's manifest");
  SnapshotManifest snapshot{DescriptorOf(message.table())};
  const TableName& table = snapshot.table.name;
  for (const layout::Snapshot::Region& listed : message.regions()) {
    // The parent of a split is listed with its files, and so are its daughters.
    if (listed.info().split()) continue;
    Region region{{listed.info().id(), {listed.info().start_key(), listed.info().end_key()}}};
    const std::string directory = region.info.DirectoryName(table);
    for (const layout::Snapshot::Family& family : listed.families()) {
      for (const layout::Snapshot::File& file : family.files()) {
        HB_ASSIGN(region.files.emplace_back(),
                  ListedFile(file, family.name(),
                             {table.name_space, table.qualifier, directory, file.name()}));
      }
    }
    if (directory == RegionInfo::OfMobFiles().DirectoryName(table)) {
      snapshot.mob_files = std::move(region.files);
    } else {
      snapshot.regions.push_back(std::move(region));
    }
  }
  return snapshot;
}

Result<std::vector<bool>> FindLiveRegions(const std::vector<RegionInfo>& regions) {
  std::vector<size_t> newest_first(regions.size());
  std::iota(newest_first.begin(), newest_first.end(), 0);
  std::ranges::stable_sort(newest_first, std::greater(), [&](size_t i) { return regions[i].id; });

  const std::string beyond(kMaxRowSize + 1, '\xFF');
  std::map<std::string_view, std::string_view> served;  // Maps live end keys to start keys.
  std::vector<bool> live(regions.size());
  for (const size_t i : newest_first) {
    const std::string_view from = regions[i].rows.from;
    const std::string_view to = regions[i].rows.to.empty() ? beyond : regions[i].rows.to;
    auto next = served.upper_bound(from);
    if (next == served.end() || next->second >= to) {
      live[i] = true;
      served[to] = from;
      continue;
    }
    std::string_view reach = from;
    for (; next != served.end() && next->second <= reach; ++next) reach = next->first;
    if (reach < to) {
      return InputError(
          "a split or merge at row {} is unfinished here; copy the table again once it is over",
          Quote(reach));
    }
  }
  std::string_view reach;
  for (const auto& [to, from] : served) {
    if (from != reach) break;
    reach = to;
  }
  if (reach == beyond) return live;
  return InputError(
      "the region that starts at row {} is missing; copy it too, or name the regions' directories "
      "to read a part of the table",
      Quote(reach));
}

}  // namespace hbulk
