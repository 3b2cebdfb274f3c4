#include "loader/load_sources.h"

#include <algorithm>
#include <atomic>

#include "base/context.h"
#include "base/errors.h"
#include "base/hash.h"
#include "base/local_file.h"
#include "base/memory_plan.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "hfile/verifier.h"
#include "store/write/manifest.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

// On HDFS, opening a file is mostly waiting.
constexpr size_t kOpensAtOnce = 16;
// Files on HDFS share their read-ahead, and each request costs the servers much. So a few files in
// large pieces are read sooner than many in small ones.
constexpr size_t kChecksAtOnce = 4;

struct Examined {
  LoadFile file;
  FileOptions options;
  uint64_t cells = 0;
  uint64_t uncompressed_bytes = 0;
  std::vector<std::string> replaced;  // The names of the files that were compacted into this one.
};

// Hashes only the file info and the root index, since reading all of a file on HDFS would cost more
// than loading it. The file info holds the time of writing, and the index holds the blocks' sizes.
// A file that hbulk wrote is named by its hash anyway.
std::string Fingerprint(const OpenHFile& reader) {
  Buffer index;
  reader.root_index().AppendAsRoot(index);
  Hasher hasher;
  hasher.Add(reader.info().Encode());
  hasher.Add(index.view());
  return hasher.HexDigest();
}

Result<Examined> Examine(const FileSystem& file_system, const FileStatus& found,
                         std::string_view relative) {
  const std::vector<std::string_view> parts = Split(relative, '/');
  if (IsBookkeeping(found.path)) {
    return InputError(
        "{} belongs to one of HBase's own directories; make that loadable with `hbulk compact`",
        found.path);
  }
  if (parts.size() != 2) {
    return InputError(
        "{} is not at DIR/FAMILY/FILE, so it would not be loaded; name the directory that "
        "holds the families' directories, and nothing else",
        found.path);
  }
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, file_system.OpenKnown(found));
  HB_ASSIGN(const std::shared_ptr<const OpenHFile> reader, OpenHFile::Open(std::move(file)));
  HB_ASSIGN(std::vector<std::string> replaced,
            ParseCompactedFiles(reader->info().Get(info_key::kCompactedFiles).value_or(""))
                .Within(found.path));
  if (reader->empty()) return Examined{.file = {found.path}, .replaced = std::move(replaced)};
  for (const Key key : {reader->first_key(), reader->last_key()}) {
    if (key.family() != parts[0]) {
      return InputError("{} holds cells of the family {}; move it to a directory of that name",
                        found.path, Quote(key.family()));
    }
  }
  if (reader->first_key().row() > reader->last_key().row()) {
    return reader->Fault(reader->trailer().file_info_offset, "the last key is below the first");
  }
  return Examined{{found.path,
                   std::string(parts[0]),
                   std::string(reader->first_key().row()),
                   std::string(reader->last_key().row()),
                   found.size,
                   found.mode,
                   Fingerprint(*reader),
                   found.modified,
                   {Hash(reader->first_key().bytes()), Hash(reader->last_key().bytes())}},
                  reader->options(),
                  reader->trailer().cells,
                  reader->trailer().raw_bytes,
                  std::move(replaced)};
}

// A file that HBase has compacted away may hold cells that were deleted since.
Status CheckNoneIsReplaced(std::span<const Examined> files) {
  std::set<std::string_view> paths;
  for (const Examined& one : files) paths.insert(one.file.path);
  for (const Examined& one : files) {
    for (const std::string& name : one.replaced) {
      const Path replaced = Path(one.file.path).Sibling(name);
      if (!paths.contains(replaced.text())) continue;
      return InputError(
          "HBase has compacted {} into {}, and no longer reads it; remove it, or make the "
          "directory loadable with `hbulk compact`",
          replaced, one.file.path);
    }
  }
  return {};
}

Status CheckManifest(const LoadSources& sources) {
  std::map<std::string, uint64_t> sizes;
  for (const LoadFile& file : sources.WithRelativePaths()) sizes[file.path] = file.size;
  for (const OutputFile& listed : sources.manifest.files) {
    if (sizes[listed.path()] != listed.size) {
      return InputError(
          "{}/{} is missing, or is not the file that the manifest lists; copy the directory again "
          "or, after a load with --move, give its --journal",
          sources.directory, listed.path());
    }
  }
  return {};
}

}  // namespace

Result<LoadSources> LoadSources::Read(const FileSystem& file_system, const Path& directory,
                                      bool complete) {
  // This listing comes first, so that no file is missed if the output is finished meanwhile.
  HB_ASSIGN(const std::vector<FileStatus> top, file_system.List(directory));
  HB_TRY(Manifest::CheckIsNotUnfinished(directory, top));
  const bool has_manifest = std::ranges::contains(top, Manifest::kFileName, &FileStatus::name);
  HB_ASSIGN(const std::vector<FileStatus> found, FindFiles(file_system, directory));
  if (complete && found.empty() && !has_manifest) {
    return InputError("there are no files in {}", directory);
  }
  std::vector<Examined> examined(found.size());
  HB_TRY(ParallelFor(kOpensAtOnce, found.size(), [&](size_t i) -> Status {
    HB_ASSIGN(examined[i], Examine(file_system, found[i], found[i].path.Below(directory)));
    return {};
  }));

  HB_TRY(CheckNoneIsReplaced(examined));

  LoadSources sources{.directory = directory};
  std::map<std::string, uint64_t> largest;
  for (Examined& one : examined) {
    if (one.cells == 0) {
      sources.empty_files.push_back(one.file.path);
      continue;
    }
    if (uint64_t& size = largest[one.file.family]; one.file.size > size) {
      size = one.file.size;
      sources.families[one.file.family] = one.options;
    }
    sources.cells += one.cells;
    sources.uncompressed_bytes += one.uncompressed_bytes;
    sources.files.push_back(std::move(one.file));
  }
  if (has_manifest) {
    HB_ASSIGN(sources.manifest, Manifest::Read(file_system, directory));
    HB_TRY(sources.manifest.CheckListsAll(directory, found));
    if (complete) HB_TRY(CheckManifest(sources));
  }
  return sources;
}

Status LoadSources::CheckForDamage(const FileSystem& file_system) const {
  uint64_t total = 0;
  std::atomic<uint64_t> done = 0;
  for (const LoadFile& file : files) total += file.size;
  return ParallelFor(kChecksAtOnce, files.size(), [&](size_t i) -> Status {
    HB_ASSIGN(std::unique_ptr<RandomAccessFile> file,
              file_system.OpenKnown({.path = files[i].path, .size = files[i].size}));
    HB_TRY(CheckedFile(std::move(file)).CheckUpTo(files[i].size));
    ReportProgress({"checking", done += files[i].size, total});
    return {};
  });
}

Result<std::vector<std::string>> LoadSources::SuggestSplits(const FileSystem& file_system) const {
  if (Manifest::IsIn(file_system, directory)) return ReadSplitsOf(file_system, directory);
  std::vector<LoadFile> sorted = files;
  std::ranges::sort(sorted, {}, &LoadFile::first_row);
  std::vector<std::string> splits;
  std::string reach;
  for (const LoadFile& file : sorted) {
    if (!reach.empty() && file.first_row > reach) splits.push_back(file.first_row);
    reach = std::max(reach, file.last_row);
  }
  return splits;
}

Result<std::map<std::string, uint32_t>> LoadSources::CountVersions(
    const FileSystem& file_system, const Resources& resources) const {
  std::map<std::string, uint32_t> most;
  for (const OutputFile& file : manifest.files)
    most[file.family] = std::max(most[file.family], VersionsNeeded({&file, 1}));
  if (!most.empty()) return most;
  HB_ASSIGN(const std::vector<StoreFile> opened, OpenLoadFiles(file_system, files));
  std::string column;
  uint32_t versions = 0;
  const auto count = [&](std::span<const CellMerge::Entry> entries) -> Result<bool> {
    for (const CellMerge::Entry entry : entries) {
      const Key key = entry.cell().key();
      if (key.type() != CellType::kPut) continue;
      if (key.column() != column) {
        column = key.column();
        versions = 1;
      } else {
        uint32_t& of_family = most[std::string(key.family())];
        of_family = std::max(of_family, ++versions);
      }
    }
    return true;
  };
  HB_TRY(VisitCells(opened,
                    {.retention = [](const StoreFile&) { return Retention::ForDuplicates(); }},
                    MemoryPlan(resources), count));
  return most;
}

std::vector<LoadFile> LoadSources::WithRelativePaths() const {
  std::vector<LoadFile> relative = files;
  for (LoadFile& file : relative) file.path = Path(file.path).Below(directory);
  return relative;
}

Result<std::vector<StoreFile>> OpenLoadFiles(const FileSystem& file_system,
                                             std::span<const LoadFile> files) {
  std::vector<StoreEntry> found;
  found.reserve(files.size());
  for (const LoadFile& file : files) found.push_back({{.path = file.path, .size = file.size}});
  return OpenStoreFiles(file_system, found, kOpensAtOnce);
}

Result<std::vector<LoadFile>> ReadPieces(const std::string& directory) {
  HB_ASSIGN(LoadSources pieces, LoadSources::Read(LocalFiles(), directory, false));
  for (LoadFile& file : pieces.files) file.fingerprint.clear();
  return std::move(pieces.files);
}

}  // namespace hbulk
