#include "loader/stager.h"

#include "base/errors.h"
#include "base/local_file.h"
#include "base/random_name.h"
#include "base/text.h"
#include "hfile/verifier.h"
#include "io/bytes_file.h"
#include "io/s3/s3_bucket.h"
#include "io/web_hdfs.h"
#include "store/table/table_settings.h"

namespace hbulk {
namespace {

constexpr std::string_view kPrefix = ".hbulk-staging-";
// Others can reach a file whose random name they know, but can neither list nor read the files.
constexpr uint32_t kPassableMode = 0711;

Result<Path> ChooseParent(const FileSystem& files, const Path& hbase, const Path& given,
                          const Path& local_parent) {
  const bool is_alike = given.scheme() == hbase.scheme() ||
                        (IsS3Scheme(given.scheme()) && IsS3Scheme(hbase.scheme()));
  if (!given.is_local() &&
      (!is_alike || (!given.authority().empty() && given.authority() != hbase.authority()))) {
    return UsageError("--staging must be on HBase's own file system, {}://{}", hbase.scheme(),
                      hbase.authority());
  }
  const std::string path = given.without_root();
  if (hbase.scheme() == "file") return (given.empty() ? local_parent : Path(path)).Resolved();
  if (path.starts_with('/')) return files.UriOf(path);
  HB_ASSIGN(const Path home, files.HomeDirectory());
  return home / path;
}

}  // namespace

Result<const FileSystem*> FileSystemOfHBase(const Cluster& cluster, const Path& hbase_uri) {
  const std::string scheme = hbase_uri.scheme();
  if (scheme == "file") return &LocalFiles();
  if (scheme == "hdfs") {
    HB_ASSIGN(const FileSystem* const files,
              cluster.hdfs(hbase_uri.authority(), /*named_by_hbase=*/true));
    return files;
  }
  if (IsS3Scheme(scheme)) return cluster.FileSystemOf(hbase_uri);
  return UnsupportedError(
      "this HBase keeps its files on {}://, and hbulk loads only through HDFS, S3 or the local "
      "disk; run "
      "`hbulk build --table`, copy the result there, and load it with HBase's completebulkload",
      scheme);
}

bool IsStagingDirectory(const Path& path) { return path.name().starts_with(kPrefix); }

Result<std::unique_ptr<Stager>> Stager::Create(const Cluster& cluster, const std::string& hbase_uri,
                                               const std::string& parent,
                                               const std::string& local_parent,
                                               StagingSetup setup) {
  HB_ASSIGN(const FileSystem* files, FileSystemOfHBase(cluster, hbase_uri));
  HB_TRY(files->TokenForServers().status());
  HB_ASSIGN(Path chosen, ChooseParent(*files, hbase_uri, parent, local_parent));
  HB_ASSIGN(std::unique_ptr<Stager> stager,
            CreateIn(*files, std::move(chosen), cluster, std::move(setup)));
  HB_ASSIGN(const FileStatus made, files->Stat(stager->directory_));
  stager->is_encrypted_ = made.is_encrypted;
  return stager;
}

Result<std::unique_ptr<Stager>> Stager::CreateIn(const FileSystem& files, Path parent,
                                                 const FileSystem& sources, StagingSetup setup) {
  if (setup.dry_run) {
    HB_ASSIGN(parent, files.NearestExisting(parent));
  }
  Path directory = parent / (std::string(kPrefix) + RandomName());
  if (setup.scratch != nullptr)
    HB_TRY(WriteFileDurably(setup.scratch->path() / kStagingNote, directory.text()));
  if (const Status made = files.MakeDirectory(directory); !made.ok()) {
    return Status(made.code(),
                  StrFormat("{}; name a staging directory that you may write to with --staging",
                            made.message()));
  }
  std::unique_ptr<Stager> stager(new Stager(sources, files, std::move(directory)));
  stager->scratch_ = std::move(setup.scratch);
  if (setup.shows_sizes) HB_TRY(files.SetMode(stager->directory_, kPassableMode));
  return stager;
}

void Stager::HandOver() {
  handed_over_ = true;
  scratch_.reset();
}

Stager::~Stager() {
  // The job has its own result to report, and what stays behind is only copies.
  if (handed_over_) return;
  (void)files_.Remove(directory_);
  if (release_token_) release_token_();
}

void Stager::OwnToken(std::string token, std::function<void()> release) {
  token_ = std::move(token);
  release_token_ = std::move(release);
}

void Stager::PlaceFilesOf(TableDescriptor table, const SiteConfig& site) {
  if (!files_.capabilities().servers_rename) return;  // The server writes the file anew.
  table_ = std::move(table);
  site_ = &site;
}

Placement Stager::PlacementOfFile(const Path& path) const {
  if (site_ == nullptr) return {};
  const auto family = table_.families.find(path.Parent().name());
  return PlacementOf(table_, family == table_.families.end() ? Attributes() : family->second,
                     *site_);
}

Result<Path> Stager::DirectoryFor(const Placement& placement) {
  if (placement.storage_policy.empty() && placement.erasure_coding.empty()) return directory_;
  const std::lock_guard lock(mutex_);
  if (directories_.contains(placement)) return directories_[placement];
  const Path directory = FreshPath();
  HB_TRY(files_.MakeDirectory(directory));
  HB_TRY(files_.SetMode(directory, kPassableMode));
  // Like HBase, this goes on without a policy that HDFS does not allow.
  if (const Status set = files_.SetPolicies(directory, placement); !set.ok()) {
    notes_.insert(
        StrFormat("Files lack their family's policy until it is compacted: {}", set.message()));
  }
  return directories_[placement] = directory;
}

std::string Stager::FreshPath() const { return directory_ / RandomName(); }

Result<std::string> Stager::Stage(const std::string& path, const Region* region) {
  const Placement placement = PlacementOfFile(path);
  std::unique_lock lock(mutex_);
  if (const Copy& made = copies_[FamilyAndName(path)];
      !made.path.empty() && made.placement == placement)
    return made.path;
  lock.unlock();
  HB_ASSIGN(const Path directory, DirectoryFor(placement));
  const std::string copy = directory / RandomName();
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, sources_.Open(path));
  if (checks_) file = std::make_unique<CheckedFile>(std::move(file));
  const std::string host = region != nullptr && region->server ? region->server->host : "";
  HB_TRY(files_.Upload(*file, copy, {placement.replicas, host}));
  lock.lock();
  bytes_uploaded_ += file->size();
  copies_[FamilyAndName(path)] = {copy, placement};
  return copy;
}

Status Stager::Inherit(const LoadFile& file, std::span<const std::string> places) {
  // On a local disk a copy is cheap, and one from before a crash may not be whole.
  const FileSystem::Capabilities can = files_.capabilities();
  if (!can.servers_rename && !can.servers_copy) return {};
  const Placement placement = PlacementOfFile(file.path);
  for (const std::string& place : places) {
    const Result<FileStatus> found = files_.Stat(place);
    if (!found.ok() || found->size != file.size) continue;
    std::string copy = place;
    if (can.servers_rename) {
      HB_ASSIGN(const Path directory, DirectoryFor(placement));
      copy = directory / RandomName();
      // The rename fails if --staging now names another encryption zone. Stage then uploads the
      // file.
      if (const Result<bool> moved = files_.Move(place, copy); !moved.ok() || !*moved) continue;
    }
    const std::lock_guard lock(mutex_);
    bytes_inherited_ += file.size;
    copies_[FamilyAndName(file.path)] = {copy, placement};
    break;
  }
  return {};
}

Status Stager::CheckCanWrite() const {
  const Path probe = FreshPath();
  HB_TRY(files_.Upload(BytesFile("?", "a trial file"), probe, {}));
  return files_.Remove(probe);
}

void Stager::Relocate(const std::string& path, const std::string& copy) {
  const std::lock_guard lock(mutex_);
  copies_[FamilyAndName(path)].path = copy;
}

uint64_t Stager::bytes_inherited() const {
  const std::lock_guard lock(mutex_);
  return bytes_inherited_;
}

uint64_t Stager::bytes_uploaded() const {
  const std::lock_guard lock(mutex_);
  return bytes_uploaded_;
}

}  // namespace hbulk
