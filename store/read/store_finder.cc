#include "store/read/store_finder.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "store/read/hbase_layout.h"
#include "store/table/table_mapping.h"
#include "store/write/manifest.h"

namespace hbulk {
namespace {

constexpr size_t kMaxBookkeepingSize = 16 * kMiB;

// A snapshot's manifest takes about 100 bytes for each file.
constexpr size_t kMaxSnapshotManifestSize = 256 * kMiB;
// On HDFS, looking for a file is mostly waiting.
constexpr size_t kLookupsAtOnce = 16;

using Listing = std::vector<FileStatus>;

// The directory `levels` above `path`. A local path is resolved first.
Path Above(const Path& path, int levels) { return path.Resolved().Parent(levels); }

Status Unreplayed(const FileStatus& file) {
  return UnsupportedError(
      "{} holds unreplayed edits, which are in no store yet; let HBase open the region and flush "
      "it first",
      file.path);
}

Status LacksRegionInfo(const Path& region) {
  return InputError("{} has no .regioninfo; copy the table with its hidden files", region);
}

// Walks paths and adds what it finds to a FoundStores.
class Finder {
 public:
  Finder(const FileSystem& files, FoundStores::Purpose purpose, FoundStores& found)
      : files_(files), for_cells_(purpose == FoundStores::Purpose::kCells), found_(found) {}

  Status AddPath(const Path& path) {
    HB_ASSIGN(const FileStatus top, files_.Stat(path));
    if (!top.is_directory) return AddFile(top);
    const size_t entries_before = found_.entries.size();
    table_.reset();
    has_manifest_ = false;
    const bool is_region = IsRegion(path);
    if (is_region || IsRegion(Above(path, 1))) {
      HB_TRY(AdoptDescriptor(Above(path, is_region ? 1 : 2)));
      if (is_region) return AddRegion(path);
      HB_TRY(EnterRegion(Above(path, 1)));
      return AddStore(path);
    }
    HB_TRY(AddDirectory(path));
    if (found_.entries.size() > entries_before || table_ || has_manifest_) return {};
    return InputError("there are no files in {}", path);
  }

 private:
  bool IsRegion(const Path& path) const { return files_.Stat(path / ".regioninfo").ok(); }

  // Files that `load --move` took, or that a copy lost, must not go unnoticed.
  Status AdoptManifest(const Path& path) {
    has_manifest_ = true;
    if (!for_cells_) return {};
    HB_ASSIGN(const Manifest manifest, Manifest::Read(files_, path));
    found_.mappings.insert(manifest.mapping);
    found_.markers_dropped |= manifest.markers_dropped;
    HB_ASSIGN(const std::vector<FileStatus> present, FindFiles(files_, path));
    HB_TRY(manifest.CheckListsAll(path, present));
    for (const auto& [family, rules] : manifest.source_rules) found_.source_rules[family] = rules;
    if (manifest.deletes_rows) {
      for (const FileStatus& file : present) found_.row_deleters.insert(file.path);
    }
    if (present.size() == manifest.files.size()) return {};
    for (const OutputFile& file : manifest.files) {
      HB_TRY(files_.Stat(path / file.path()).status().Within("a file in the manifest"));
    }
    return {};
  }

  // Sorted by name. A directory that is missing has no entries.
  Result<Listing> List(const Path& directory) const {
    Result<Listing> listing = files_.List(directory);
    if (listing.status().code() == Status::Code::kNotFound) return Listing();
    if (listing.ok()) std::ranges::sort(*listing, {}, &FileStatus::path);
    return listing;
  }

  template <typename T>
  Result<T> Read(const Path& path, Result<T> (*parse)(std::string_view),
                 size_t limit = kMaxBookkeepingSize) const {
    HB_ASSIGN(const std::string content, ReadSmallFile(files_, path, limit));
    return parse(content).Within(path);
  }

  // Walks a directory that is not known to be a region's or a store's.
  Status AddDirectory(const Path& path) {
    HB_ASSIGN(const Listing listing, List(path));
    const auto has = [&](std::string_view name) {
      return std::ranges::contains(listing, name, &FileStatus::name);
    };
    HB_TRY(Manifest::CheckIsNotUnfinished(path, listing));
    if (has(".snapshotinfo")) return AddSnapshot(path);
    if (has(".filelist") || has("recovered.hfiles")) return AddStore(path);
    if (has(".tabledesc")) HB_TRY(AdoptDescriptor(path));
    if (has(Manifest::kFileName)) HB_TRY(AdoptManifest(path));
    if (has("recovered.edits")) return for_cells_ ? LacksRegionInfo(path) : AddRegion(path);
    std::vector<Path> region_paths;
    std::vector<RegionInfo> regions;
    for (const FileStatus& entry : listing) {
      if (entry.path.is_hidden()) continue;
      if (!entry.is_directory) {
        HB_TRY(AddFile(entry));
      } else if (IsRegion(entry.path)) {
        region_paths.push_back(entry.path);
        HB_ASSIGN(regions.emplace_back(), Read(entry.path / ".regioninfo", RegionInfo::Parse));
      } else if (has(".tabledesc") && for_cells_) {
        return LacksRegionInfo(entry.path);
      } else {
        HB_TRY(AddDirectory(entry.path));
      }
    }
    std::vector<bool> live(regions.size(), true);
    if (for_cells_ && (has(".tabledesc") || !regions.empty())) {
      HB_ASSIGN(live, FindLiveRegions(regions).Within(path));
    }
    for (size_t i = 0; i < regions.size(); ++i) {
      if (!live[i]) continue;
      found_.region_starts.push_back(regions[i].rows.from);
      HB_TRY(AddRegion(region_paths[i]));
    }
    return {};
  }

  Status AddSnapshot(const Path& path) {
    HB_ASSIGN(SnapshotManifest snapshot, Read(path / SnapshotManifest::kFileName,
                                              SnapshotManifest::Parse, kMaxSnapshotManifestSize));
    const Path root = Above(path, 2);
    HB_TRY(Adopt(snapshot.table, path, root));
    std::vector<RegionInfo> regions;
    for (const SnapshotManifest::Region& region : snapshot.regions) regions.push_back(region.info);
    HB_ASSIGN(const std::vector<bool> live, FindLiveRegions(regions).Within(path));
    std::vector<std::pair<Path, SnapshotManifest::File>> listed;
    for (size_t i = 0; i < regions.size(); ++i) {
      if (!live[i]) continue;
      found_.region_starts.push_back(regions[i].rows.from);
      const Path region = path / regions[i].DirectoryName(snapshot.table.name);
      for (SnapshotManifest::File& file : snapshot.regions[i].files)
        listed.emplace_back(region / file.family / file.name, std::move(file));
    }
    if (!for_cells_) {
      for (SnapshotManifest::File& file : snapshot.mob_files) listed.emplace_back("", file);
    }
    std::vector<StoreEntry> entries(listed.size());
    HB_TRY(ParallelFor(kLookupsAtOnce, listed.size(), [&](size_t i) -> Status {
      const auto& [listed_path, file] = listed[i];
      const std::vector<Path> places = file.target.Places(root, file.family);
      Result<StoreEntry> entry = StoreEntry::Find(files_, places);
      if (entry.status().code() == Status::Code::kNotFound) {
        return InputError(
            "the snapshot {} needs {}, which is not in the archive either; if the snapshot was "
            "exported, export it again, with the directory archive/ beside {}",
            path.name(), places.front(), SnapshotManifest::kDirectory);
      }
      HB_ASSIGN(entries[i], std::move(entry));
      entries[i].part = file.part;
      entries[i].listed_path = listed_path;
      return {};
    }));
    for (StoreEntry& entry : entries) AddEntry(std::move(entry));
    return {};
  }

  Status AdoptDescriptor(const Path& table) {
    HB_ASSIGN(Listing listing, List(table / ".tabledesc"));
    // A name ends in a number of fixed width, and then the size that the file has when whole.
    std::erase_if(listing, [](const FileStatus& file) {
      const std::vector<std::string_view> parts = Split(file.name(), '.');
      return !file.name().starts_with(".tableinfo") ||
             (parts.size() > 3 && ParseInteger<uint64_t>(parts[3]) != file.size);
    });
    if (listing.empty()) return {};
    HB_ASSIGN(const TableDescriptor descriptor, Read(listing.back().path, TableDescriptor::Parse));
    return Adopt(descriptor, table, Above(table, 3));
  }

  // Takes the descriptor that was found in the directory `table`, which lies under HBase's `root`.
  Status Adopt(const TableDescriptor& descriptor, const Path& table, const Path& root) {
    const std::optional<TableDescriptor> sibling = std::exchange(table_, descriptor);
    if (!for_cells_) return {};
    found_.roots.insert(root);
    found_.mappings.insert(descriptor.attributes.Get(TableMapping::kAttribute));
    if (sibling) {
      return UsageError("the path holds both {} and {}; name one table's directory, such as {}",
                        sibling->name.ToString(), table_->name.ToString(), table);
    }
    if (found_.table && found_.table->families != table_->families) {
      return UsageError("{} and {} have different families or settings; take one at a time",
                        found_.table->name.ToString(), table_->name.ToString());
    }
    found_.table = table_;
    return {};
  }

  Status EnterRegion(const Path& region) {
    if (!for_cells_) return {};
    found_.region_paths.push_back(region.Resolved());
    HB_ASSIGN(const Listing edits, List(region / "recovered.edits"));
    for (const FileStatus& file : edits) {
      if (!file.path.is_hidden() && file.size > 0 && !file.name().ends_with("seqid"))
        return Unreplayed(file);
    }
    return {};
  }

  Status AddRegion(const Path& path) {
    HB_TRY(EnterRegion(path));
    HB_ASSIGN(const Listing listing, List(path));
    for (const FileStatus& entry : listing) {
      // Elsewhere a leading '_' hides an entry, but a family's name may start with one.
      const bool is_family =
          table_ ? table_->families.contains(entry.name())
                 : !entry.name().starts_with('.') && entry.name() != "recovered.edits";
      if (entry.is_directory && is_family) HB_TRY(AddStore(entry.path));
    }
    return {};
  }

  Status AddStore(const Path& path) {
    HB_ASSIGN(const Listing recovered, List(path / "recovered.hfiles"));
    if (for_cells_ && !recovered.empty()) return Unreplayed(recovered.back());
    HB_ASSIGN(const std::optional<FileList> tracked, ReadFileList(path));
    if (tracked) {
      for (const std::string& name : tracked->names) {
        if (name.contains('/')) {
          return CorruptError("{}/.filelist names {}, which is no file's name", path, Quote(name));
        }
        HB_ASSIGN(const FileStatus file, files_.Stat(path / name).Within("a file in .filelist"));
        HB_TRY(AddFile(file));
      }
      return {};
    }
    HB_ASSIGN(const Listing listing, List(path));
    for (const FileStatus& file : listing) {
      const bool is_litter =
          !IsBookkeeping(file.path) && (file.size == 0 || file.name().contains('-'));
      if (!file.is_directory && !file.path.is_hidden() && !is_litter) HB_TRY(AddFile(file));
    }
    return {};
  }

  Result<std::optional<FileList>> ReadFileList(const Path& store) const {
    // A table that has gone back to the default tracker keeps its stale lists.
    if (table_ && table_->IsTrackedByListing(std::string(store.name()), "")) {
      return std::nullopt;
    }
    HB_ASSIGN(const Listing listing, List(store / ".filelist"));
    std::map<uint64_t, std::vector<std::string>, std::greater<>> generations;
    for (const FileStatus& file : listing) {
      const std::string_view name = file.name();
      if (!name.starts_with("f1") && !name.starts_with("f2")) continue;
      const auto number = ParseInteger<uint64_t>(name.substr(name.find('.') + 1));
      generations[number.value_or(0)].push_back(file.path);
    }
    std::optional<FileList> newest;
    for (const auto& [number, paths] : generations) {
      for (const std::string& path : paths) {
        HB_ASSIGN(std::optional<FileList> list, Read(path, FileList::Parse));
        if (list && (!newest || list->timestamp > newest->timestamp)) newest = std::move(list);
      }
      if (newest) break;
    }
    return newest;
  }

  Status AddFile(const FileStatus& file) {
    StoreEntry entry{.file = file};
    std::optional<RowBounds> part;
    std::optional<Link> link = Link::FromName(file.name());
    if (const std::optional<Reference> reference = Reference::FromName(file.name())) {
      HB_ASSIGN(part, Read(file.path, Reference::ParseRows));
      link = Link::FromName(reference->file);
      if (!link)
        link = {NameAbove(file, 4), NameAbove(file, 3), reference->region, reference->file};
    }
    if (link) {
      HB_ASSIGN(entry, Follow(file, *link));
    }
    entry.part = std::move(part);
    entry.listed_path = file.path;
    AddEntry(std::move(entry));
    return {};
  }

  void AddEntry(StoreEntry entry) {
    if (!for_cells_) {
      entry.part.reset();
      entry.listed_path = {};
      if (!seen_.insert(entry.file.path.Resolved()).second) return;
    }
    found_.entries.push_back(std::move(entry));
  }

  static std::string NameAbove(const FileStatus& file, int levels) {
    return std::string(Above(file.path, levels).name());
  }

  Result<StoreEntry> Follow(const FileStatus& from, const Link& link) const {
    const std::string family = NameAbove(from, 1);
    const std::string in_table = StrFormat("{}/{}/{}", link.region, family, link.file);
    const std::string in_data = StrFormat("{}/{}/{}", link.name_space, link.table, in_table);
    // These three paths also work in a copy of just a table, a namespace or data/.
    std::vector<Path> places = {Above(from.path, 3) / in_table,
                                Above(from.path, 4) / link.table / in_table,
                                Above(from.path, 5) / in_data};
    places.append_range(link.Places(Above(from.path, 6), family));
    Result<StoreEntry> entry = StoreEntry::Find(files_, std::move(places));
    if (entry.status().code() != Status::Code::kNotFound) return entry;
    return InputError(
        "{} is a link or reference to {}, which is under neither data/ nor archive/data/ here; "
        "copy that file too, or read the table where it lies, through hdfs://",
        from.path, in_data);
  }

  const FileSystem& files_;
  bool for_cells_;
  FoundStores& found_;
  // The resolved paths of the files found so far, under Purpose::kFiles.
  std::set<Path> seen_;
  // The next two fields are reset for each path given to AddPath.
  std::optional<TableDescriptor> table_;
  bool has_manifest_ = false;
};

}  // namespace

Result<FoundStores> FoundStores::Find(const FileSystem& file_system,
                                      std::span<const std::string> paths, Purpose purpose) {
  FoundStores found;
  Finder finder(file_system, purpose, found);
  for (const std::string& path : paths) HB_TRY(finder.AddPath(path));
  const std::set<std::string> starts(found.region_starts.begin(), found.region_starts.end());
  found.region_starts.assign(std::next(starts.begin(), starts.empty() ? 0 : 1), starts.end());
  return found;
}

Status FoundStores::CheckHasDescriptor() const {
  if (table || region_paths.empty()) return {};
  return InputError(
      "{} has no .tabledesc, which holds each family's TTL and versions; copy that directory too, "
      "or name the HFiles themselves to read them with no such settings",
      Above(region_paths.front(), 1));
}

}  // namespace hbulk
