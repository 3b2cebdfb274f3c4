#pragma once

#include <mutex>

#include "hbulk/load_report.h"
#include "loader/environment.h"
#include "loader/journal.h"
#include "loader/stager.h"

namespace hbulk {

// Sends one region's bulk load call, which the journal holds as a "call" event, and records its
// "outcome" event. Thread-safe.
class CallRunner {
 public:
  struct Target {
    TableName table;
    // Whether a file that a server has renamed into a region is certainly in the table.
    bool renames_prove = true;
    bool replicate = true;  // Whether HBase is to replicate the files to peer clusters.
  };

  // The references must outlive the runner.
  CallRunner(const LoadEnvironment& environment, Journal& journal, Target target,
             LoadReport& report)
      : environment_(environment), journal_(journal), target_(std::move(target)), report_(report) {}

  // Requires that the call is in the journal, and synced. Returns false if the server refused
  // without saying why. After an error the call may still be open.
  Result<bool> Send(const LoadCall& call, const Region& region, Stager& stager);

  // Fences the call, and records which of its files the server has loaded. `stager` is told where
  // the copies are now; it is null for a call of an earlier run. Returns whether all were loaded.
  Result<bool> Settle(const LoadCall& call, const Result<bool>& reply, Stager* stager);

 private:
  Status MoveSources(const LoadCall& call, const FileSystem& files);
  Result<bool> Ask(const LoadCall& call, const Region& region, const FileSystem& files) const;
  Result<bool> WasCommitted(const LoadCall& call, const LoadCall::File& sent,
                            const FileSystem& files, bool in_this_run) const;
  Status SettleWithoutProof(const LoadCall& call, bool may_be_running, const FileSystem& files,
                            Stager* stager);
  Status RecordLoaded(const LoadCall& call);
  void Note(std::string text);

  const LoadEnvironment& environment_;
  Journal& journal_;
  Target target_;
  std::mutex mutex_;
  LoadReport& report_;
};

}  // namespace hbulk
