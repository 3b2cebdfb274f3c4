#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "hbulk/load_report.h"
#include "io/net/retry.h"
#include "loader/loader.h"
#include "tests/support/fake_hbase.h"
#include "tests/support/memory_file_system.h"

namespace hbulk {

// A directory of files that the real Loader, Stager and Journal load into a FakeHBase, on one
// thread and in simulated time. A step is anything that the client does to the world: an operation
// on the file system, a call to HBase, a write or sync of the journal, or a sleep. Only one
// SimulatedLoad may run at a time.
class SimulatedLoad final : private Clock {
 public:
  // The files of the region that is loaded first. It has two families.
  static constexpr size_t kFilesOfFirstCall = 3;

  struct Options {
    bool move = false;
    bool second_region = false;  // Adds a region from the row "m" on, with two more files.
  };

  explicit SimulatedLoad(Options options);
  SimulatedLoad(const SimulatedLoad&) = delete;
  SimulatedLoad& operator=(const SimulatedLoad&) = delete;
  ~SimulatedLoad() override;

  FakeHBase& hbase() { return hbase_; }
  const MemoryFileSystem& files() const { return files_; }
  const LoadReport& report() const { return report_; }  // Of the last run.

  // Runs before each step, with the step's number. The numbers go on from one run to the next. If
  // hbase() has a fault, they begin only once the fault has happened.
  std::function<void(size_t step)> before_step;
  size_t steps() const { return steps_; }

  // Stops the run, so that none of its further steps has any effect. With `power_cut`, the journal
  // also loses what was not synced.
  void Kill(bool power_cut = false);
  void PassTime(std::chrono::milliseconds time) { now_ += time; }

  // Runs the load, and runs it again after each kill. Then lets a stalled call finish. Returns the
  // result of the last run.
  Status Run();

  // Each returns a line on each breach of a promise, so an empty string is good.
  std::string RowsNotLoadedOnce() const;
  std::string LostSources() const;
  std::string StagingLeft() const;
  std::string Breaches() const { return RowsNotLoadedOnce() + LostSources() + StagingLeft(); }

 private:
  struct Source {
    LoadFile file;
    std::string rows;
  };

  Deadline Now() const override { return now_; }
  void Sleep(std::chrono::milliseconds time) override;

  Status Step();
  int JournalStep(std::string_view action);
  Status RunOnce();
  Status SendFiles(Loader& loader);
  LoadFile WriteFile(const std::string& path, const std::string& family, const std::string& rows);
  Result<std::vector<LoadFile>> Cut(std::span<const LoadFile> files,
                                    std::span<const std::string> boundaries);

  Options options_;
  MemoryFileSystem files_;
  MemoryFileSystem client_files_;  // The same files, with each operation a step.
  FakeHBase hbase_;
  std::vector<Source> sources_;
  LoadReport report_;
  int journal_descriptor_;  // The journal is a file in memory, so a sync takes no time.
  int64_t synced_size_ = 0;
  Deadline now_;
  size_t steps_ = 0;
  size_t pieces_ = 0;
  bool killed_ = false;
  bool power_cut_ = false;
  // The token and the staging directory of a run that has done nothing yet but write its journal.
  std::set<std::string> unused_directories_;
  // A kill at that time may leave both directories, empty, since no journal names them yet.
  std::set<std::string> excused_directories_;
};

}  // namespace hbulk
