#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/local_file.h"
#include "loader/load_plan.h"

namespace hbulk {

// One incarnation of a table. HBase has no id for that. But dropping or truncating a table, or
// restoring a snapshot over it, changes its state and also writes its regions' rows in hbase:meta
// anew, while disabling, splitting and merging each do only one of the two.
struct TableIdentity {
  // Whether `later` is still this incarnation.
  bool Matches(const TableIdentity& later) const;

  std::string cluster;
  std::string table;
  int64_t changed_at = 0;
  std::set<uint64_t> region_ids;
  // Over all regions; see Region. A restore keeps the regions' ids, but forgets their openings.
  int64_t first_opened = 0;
  int64_t last_opened = 0;
};

// One call that may have reached a server.
struct LoadCall {
  struct File {
    LoadFile file;
    std::string staged;  // The name that the server was given.
    std::string refuge;  // Where the file goes if it is taken back: one that no server knows.

    bool is_moved() const { return refuge == file.path; }
  };

  uint64_t id = 0;
  RowRange rows;
  std::string token;
  std::vector<File> files;
};

// What the loads of one directory have done, as a file that is only appended to: a JSON object a
// line. docs/loading.md gives the format, which every later release reads. The methods that record
// are thread-safe; what they record is durable after Sync.
class Journal {
 public:
  struct Job {
    TableIdentity identity;
    std::vector<LoadFile> sources;  // With paths relative to the directory.
    std::vector<RowRange> loaded;
    std::map<uint64_t, LoadCall> open_calls;
    std::set<std::string> tokens;  // These and the directories are yet to be removed.
    std::set<std::string> staging_directories;
    uint64_t last_call = 0;
    bool done = false;
    bool moves = false;  // A call has handed over a source itself, and not a copy.
  };

  // A table being filled under another name, to appear whole.
  struct TemporaryTable {
    enum class Step { kFilling, kCloning, kDone };

    std::string table;
    Step step = Step::kFilling;
  };

  // Creates the file if need be, for its owner alone, and locks it against a second load.
  static Result<std::unique_ptr<Journal>> Open(const std::string& path);

  // For looking only. A missing file is an empty journal.
  static Result<std::unique_ptr<Journal>> Peek(const std::string& path);

  bool HasUnfinishedJob() const;

  // The cluster and the name of each table that has a job or an understudy.
  std::set<std::pair<std::string, std::string>> Tables() const;

  // Makes the last job for this table the current one and returns true, if there is one.
  bool Resume(const TableIdentity& identity);
  // Does so for the last job for any table that has had this name.
  bool ResumeLast(const std::string& cluster, const std::string& table);
  Status Begin(const TableIdentity& identity, std::span<const LoadFile> sources);

  // Requires a current job, as do the methods below. Not to be read while another thread records.
  const Job& job() const { return jobs_[current_]; }

  Status RecordWorkspace(const std::string& token, const std::string& staging_directory);
  Status RecordCall(const LoadCall& call);
  Status RecordOutcome(uint64_t call, std::span<const RowRange> loaded);
  Status RecordTidied();
  Status RecordDone();

  const TemporaryTable* FindUnderstudy(const std::string& cluster, const std::string& table) const;
  Status RecordUnderstudy(const std::string& cluster, const std::string& table,
                          const TemporaryTable& understudy);

  Status Sync();

 private:
  Journal() = default;

  // Returns the size of the whole lines.
  Result<size_t> Replay(const std::string& path);
  Status Apply(const nlohmann::json& event);
  Status Record(const nlohmann::json& event);

  std::mutex mutex_;
  std::optional<LocalFile> file_;
  Status error_;  // After a failed write the file may end in half a line.
  std::vector<Job> jobs_;
  size_t current_ = 0;
  std::map<std::pair<std::string, std::string>, TemporaryTable> understudies_;
};

}  // namespace hbulk
