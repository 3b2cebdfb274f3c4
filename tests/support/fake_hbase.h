#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hbase/bulk_load_api.h"
#include "tests/support/memory_file_system.h"

namespace hbulk {

// One table on a region server that moves a call's files as HBase does, one step at a time. It
// checks every file, renames each into the token's directory and sets its mode, and only then
// renames each into the region and opens it. In place of HFiles it takes files whose bytes are
// their rows, in order, one character to a row. For one thread only.
class FakeHBase final : public BulkLoadApi {
 public:
  static constexpr const char* kStagingRoot = "/hbase/staging";
  static constexpr const char* kDataRoot = "/hbase/data";
  static constexpr std::chrono::milliseconds kTimeout{100};

  // What goes wrong with one call, once the server has taken `after_steps` steps of it.
  struct Fault {
    enum class Kind {
      kDies,    // No reply comes, and another server opens the region with the files that it has.
      kStalls,  // No reply comes, and the call goes on when Resume is called.
      kFails,   // The next step fails, so the reply is "not loaded".
    };

    Kind kind = Kind::kDies;
    size_t after_steps = 0;
    size_t call = 0;  // How many calls come before the faulty one.
  };

  // The steps of a call before the server renames a file into the region, and all of its steps.
  static constexpr size_t StepsToStage(size_t files) { return 1 + 2 * files; }
  static constexpr size_t StepsToLoad(size_t files) { return StepsToStage(files) + 2 * files; }

  // `gate` runs before each of the client's calls, and can fail it.
  FakeHBase(MemoryFileSystem files, const std::string& split, MemoryFileSystem::Gate gate);

  std::string PrepareBulkLoad();

  // Takes up to `steps` more steps of the stalled call.
  void Resume(size_t steps = SIZE_MAX);
  // Lets the stalled call open a file that it has just renamed into the region.
  void FinishOpening();
  // Makes the stalled call's next step fail.
  void FailStalledCall() { Fail(stalled_); }

  // Splits the region that holds `row`, so that a new region starts there.
  void Split(const std::string& row);

  // How often each row has been loaded, by "family:row".
  const std::map<std::string, int>& cells() const { return cells_; }

  const std::string& cluster_id() const override { return cluster_id_; }
  std::chrono::milliseconds timeout() const override { return kTimeout; }
  Result<TableState> State(const TableName& table) override;
  Result<bool> BulkLoad(const Region& region, std::span<const FamilyFile> files,
                        const std::string& token, const std::optional<DelegationToken>& delegation,
                        bool replicate) override;
  Status CleanupBulkLoad(const TableName& table, const std::string& token) override;
  Status Scan(const TableName& table, const TableScan& scan, const CellBatchSink& sink) override;

  std::optional<Fault> fault;  // Cleared when it happens.
  // A call to a region that has split gets the reply "not loaded", as it does while the region is
  // closing, and not NotServingRegionException.
  bool split_region_refuses = false;
  bool denies_scans = false;

 private:
  struct Step {
    enum class Action { kCheck, kStage, kSetMode, kCommit, kOpen };

    Action action = Action::kCheck;
    size_t file = 0;
  };
  struct File {
    std::string family;
    std::string given;      // The path in the request.
    std::string staged;     // In the token's directory.
    std::string committed;  // In the region's directory.
  };
  struct Call {
    Region region;
    std::string token;
    std::vector<File> files;
    std::deque<Step> steps;  // The steps that are left.
    bool failed = false;
  };

  Region NewRegion(std::string start_key, std::string end_key);
  bool Serves(const Region& region) const;
  void Advance(Call& call, size_t steps);
  void OpenCommittedFile(Call& call);
  bool Take(const Call& call, const Step& step);
  bool Check(const Call& call) const;
  void Fail(Call& call) const;
  bool Rename(const std::string& from, const std::string& to) const;

  MemoryFileSystem files_;
  MemoryFileSystem::Gate gate_;
  std::string cluster_id_ = "fake";
  uint64_t last_id_ = 0;  // Of regions, tokens and store files.
  size_t calls_ = 0;
  std::vector<Region> regions_;
  Call stalled_;
  std::map<std::string, int> cells_;
};

}  // namespace hbulk
