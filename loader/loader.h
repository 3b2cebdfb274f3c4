#pragma once

#include <functional>
#include <map>

#include "loader/call_runner.h"

namespace hbulk {

// Commits files to a table's regions, each exactly once, following the table as it splits, merges
// and moves. It works on the journal's current job.
class Loader {
 public:
  // Merges files, resolving only equal keys, and cuts them at the boundaries. Returns the pieces.
  using Cutter = std::function<Result<std::vector<LoadFile>>(
      std::span<const LoadFile> files, std::span<const std::string> boundaries)>;

  struct Options {
    CallRunner::Target target;
    bool move = false;  // Hands over sources on HBase's file system instead of copying them.
    Cutter cut;
  };

  // The arguments must outlive the loader.
  Loader(const Cluster& cluster, BulkLoadApi& hbase, Journal& journal, Options options,
         LoadReport& report);
  Loader(LoadEnvironment environment, Journal& journal, Options options, LoadReport& report);

  // Settles the calls that an earlier run left open. Moved files that are not loaded return to
  // their places, so call this before looking at the sources.
  Status Recover();

  // `token` is from PrepareBulkLoad. Takes charge of it and of the stager's directory.
  Status Run(std::vector<LoadFile> files, const std::string& token, Stager& stager);

  // Removes the job's tokens and staging directories, unless a call is open, whose files they may
  // hold.
  Status RemoveStaging();

 private:
  // How often a region has replied "not loaded", and when to stop asking it.
  struct Refusals {
    size_t count = 0;
    Deadline give_up;
  };

  Result<std::vector<Region>> CurrentRegions();
  Result<LoadPlan> PlanAndCut(std::vector<LoadFile>& files, std::span<const Region> regions);
  Status InheritCopies(std::span<const LoadFile> files, Stager& stager);
  Result<std::vector<LoadCall>> Stage(const LoadPlan& plan, std::span<const Region> regions,
                                      const std::string& token, Stager& stager);
  Status SendAll(const LoadPlan& plan, std::span<const Region> regions,
                 std::span<const LoadCall> calls, Stager& stager);
  Status Refused(const Region& region, const LoadCall& call);
  Status InParallel(size_t threads, size_t count, const std::function<Status(size_t)>& work) const;

  LoadEnvironment environment_;
  Journal& journal_;
  Options options_;
  LoadReport& report_;
  CallRunner runner_;
  std::map<std::string, Refusals> refusals_;  // By region and server.
};

// Also returns the table's regions in `regions`. Fails if the table is missing or disabled.
Result<TableIdentity> IdentityOf(BulkLoadApi& hbase, const TableName& table,
                                 std::vector<Region>& regions);

}  // namespace hbulk
