#include "jobs/source/snapshots.h"

#include "base/errors.h"
#include "base/text.h"
#include "loader/temporary_table.h"
#include "store/read/hbase_layout.h"
#include "store/table/table_settings.h"

namespace hbulk {
namespace {

// HBase deletes the snapshot of a killed job after this time, which no job should outlast.
constexpr std::chrono::days kOwnSnapshotLifetime(7);

Result<Path> RootDirectory(const Cluster& cluster) {
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  std::string root = config->site.Get("hbase.rootdir");
  if (root.empty()) {
    return UsageError(
        "say where the snapshot is: give --conf DIR with an hbase-site.xml that has hbase.rootdir, "
        "or give as PATH the directory that holds {}",
        SnapshotManifest::kDirectory);
  }
  if (root.starts_with('/')) root.insert(0, Path(config->site.Get("fs.defaultFS")).text());
  if (!root.starts_with("file:")) return Path(root);
  return Path(root.substr(std::min(root.find_first_not_of('/', 5), root.size()) - 1));
}

}  // namespace

Result<std::vector<std::string>> PathsToRead(const Cluster& cluster,
                                             std::span<const std::string> paths,
                                             const std::string& snapshot) {
  if (snapshot.empty()) {
    if (paths.empty()) return UsageError("name HFiles or their directories, or give --snapshot");
    return std::vector(std::from_range, paths);
  }
  if (paths.size() > 1 || snapshot.contains('/') || snapshot.starts_with('.')) {
    return UsageError(
        "--snapshot takes a snapshot's name, and at most one PATH: the directory that holds {}",
        SnapshotManifest::kDirectory);
  }
  HB_ASSIGN(const Path root, paths.empty() ? RootDirectory(cluster) : Path(paths[0]));
  const Path directory = root / SnapshotManifest::kDirectory / snapshot;
  const Status found = cluster.Stat(directory).status();
  if (found.ok()) return std::vector{directory.text()};
  if (found.code() != Status::Code::kNotFound) return found;
  return Status(
      found.code(),
      StrFormat("there is no snapshot {} in {}; list_snapshots in HBase's shell shows the "
                "names, and for an exported snapshot, PATH is the directory of --copy-to",
                Quote(snapshot), root));
}

Result<std::unique_ptr<OwnSnapshot>> OwnSnapshot::TakeIfAllowed(const Cluster& cluster,
                                                                const TableDescriptor& table) {
  if (!CheckRulesAreKnown(table).ok()) return nullptr;
  const Result<Path> root = RootDirectory(cluster);
  if (!cluster.options().thrift.empty() || !root.ok() ||
      !cluster.List(*root / "data" / table.name.name_space / table.name.qualifier).ok())
    return nullptr;
  HB_ASSIGN(HBaseClient* const hbase, cluster.hbase());
  const std::string name = NameTemporaryTable(table.name).qualifier + "_read";
  std::unique_ptr<OwnSnapshot> snapshot(
      new OwnSnapshot(hbase->master(), *root / SnapshotManifest::kDirectory / name));
  // A snapshot that is still being taken could not be deleted.
  const InterruptShield shield;
  const Status taken = hbase->master().TakeSnapshot(name, table.name, kOwnSnapshotLifetime);
  if (taken.code() == Status::Code::kDenied) return nullptr;
  HB_TRY(taken.Within("cannot take a snapshot of " + table.name.ToString()));
  if (!cluster.List(snapshot->directory()).ok()) return nullptr;
  return snapshot;
}

OwnSnapshot::~OwnSnapshot() {
  const InterruptShield shield;
  // If this fails, the snapshot's lifetime ends it.
  (void)master_.DeleteSnapshotIfPresent(std::string(directory_.name()));
}

}  // namespace hbulk
