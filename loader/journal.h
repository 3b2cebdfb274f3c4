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

// Tells a table from an earlier one of the same name, for which HBase has no id. Dropping or
// truncating a table, or restoring a snapshot over it, changes the table's state and also rewrites
// its regions' rows in hbase:meta. Disabling, splitting and merging each do only one of the two.
struct TableIdentity {
  // Whether `later` is still this table, and has not been dropped, truncated or restored.
  bool Matches(const TableIdentity& later) const;

  std::string cluster;
  std::string table;
  int64_t changed_at = 0;  // When the table was last created, enabled or disabled.
  std::set<uint64_t> region_ids;
  // The earliest and the latest time that hbase:meta shows any region being opened. A restore keeps
  // the regions' ids, but resets these times.
  int64_t first_opened = 0;
  int64_t last_opened = 0;
};

// One region's bulk load call, which may have reached a server.
struct LoadCall {
  struct File {
    LoadFile file;
    std::string staged;  // The name that the server was given.
    std::string refuge;  // Where FenceCall moves the file. No server knows this path.

    // Whether the source itself is handed over, as with --move, and not a copy.
    bool is_moved() const { return refuge == file.path; }
  };

  uint64_t id = 0;
  RowRange rows;
  std::string token;  // From PrepareBulkLoad: the URI of HBase's own staging directory.
  std::vector<File> files;
};

// An append-only record of the loads of one directory, with one JSON object on each line.
// docs/loading.md gives the format, which every later release reads. The Record methods are
// thread-safe, and what they record is durable after Sync.
class Journal {
 public:
  // A whole copy of a source, which an earlier run may have left in a staging directory.
  struct Copy {
    LoadFile source;
    std::vector<std::string> places;  // It is in one of these at most.
  };

  // One load of a set of files into one table, over all the runs that it takes.
  struct Job {
    TableIdentity identity;
    std::vector<LoadFile> sources;  // With paths relative to the directory.
    std::vector<RowRange> loaded;
    std::map<uint64_t, LoadCall> open_calls;  // Calls with no outcome yet, by id.
    std::set<std::string> tokens;  // Tokens and staging directories that are yet to be removed.
    std::set<std::string> staging_directories;
    std::map<std::string, Copy> copies;  // By FamilyAndName.
    uint64_t last_call = 0;
    bool done = false;
    bool moves = false;  // A call has handed over a source itself, and not a copy.
  };

  // The table that --atomic fills and then clones. The journal's event for it is "understudy".
  struct TemporaryTable {
    enum class Step { kFilling, kCloning, kDone };

    std::string table;  // The qualifier, without the namespace.
    Step step = Step::kFilling;
  };

  // Creates the file if need be, for its owner alone, and locks it against a second load.
  static Result<std::unique_ptr<Journal>> Open(const std::string& path);

  // Reads the journal without locking it; nothing may be recorded. A missing file counts as empty.
  static Result<std::unique_ptr<Journal>> Peek(const std::string& path);

  // Whether a table is partly loaded, or a temporary table is full but not yet published.
  bool HasUnfinishedJob() const;

  // The cluster id and the name of each table that has a job or a temporary table.
  std::set<std::pair<std::string, std::string>> Tables() const;

  // Makes the last job for a table of this name the current one and returns true, if there is one.
  // The table may since have been dropped or truncated; the job's identity tells.
  bool ResumeLast(const std::string& cluster, const std::string& table);
  Status Begin(const TableIdentity& identity, std::span<const LoadFile> sources);

  // Requires a current job, as do the methods below. Not to be read while another thread records.
  const Job& job() const { return jobs_[current_]; }

  Status RecordWorkspace(const std::string& token, const std::string& staging_directory);
  Status RecordCopy(const std::string& token, const std::string& staging_directory,
                    const LoadFile& source, const std::string& copy);
  Status RecordCall(const LoadCall& call);
  Status RecordOutcome(uint64_t call, std::span<const RowRange> loaded);
  Status RecordTidied();
  Status RecordDone();

  const TemporaryTable* FindTemporaryTable(const std::string& cluster,
                                           const std::string& table) const;
  Status RecordTemporaryTable(const std::string& cluster, const std::string& table,
                              const TemporaryTable& temporary);

  Status Sync();

 private:
  Journal() = default;

  // Applies the file's events. Returns the file's size, not counting an unfinished last line.
  Result<size_t> Replay(const std::string& path);
  Status Apply(const nlohmann::json& event);
  Status Record(const nlohmann::json& event);

  std::mutex mutex_;
  std::optional<LocalFile> file_;
  Status error_;  // After a failed write the file may end in half a line.
  std::vector<Job> jobs_;
  size_t current_ = 0;
  std::map<std::pair<std::string, std::string>, TemporaryTable> temporary_tables_;
};

}  // namespace hbulk
