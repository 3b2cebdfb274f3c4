#pragma once

#include <mutex>

#include "hbulk/loader/journal.h"
#include "hbulk/loader/load_report.h"
#include "hbulk/loader/stager.h"

namespace hbulk {

// Takes one region's call from the journal's "call" to its "outcome". Thread-safe.
class CallRunner {
 public:
  // `renames_prove` says whether a file that has left both staging directories is certainly in the
  // table. The other arguments must outlive the runner.
  CallRunner(const Cluster& cluster, Journal& journal, bool renames_prove, LoadReport& report)
      : cluster_(cluster), journal_(journal), renames_prove_(renames_prove), report_(report) {}

  // Requires that the call is in the journal, and synced. Returns false if the server refused
  // without saying why. After an error the call may still be open.
  Result<bool> Send(const LoadCall& call, const Region& region, Stager& stager);

  // Takes back what a server has not loaded, and records what it has. `stager`, if given, learns
  // where the copies went. Returns whether all of the call turned out to be loaded.
  Result<bool> Settle(const LoadCall& call, const Result<bool>& reply, Stager* stager);

 private:
  Status MoveSources(const LoadCall& call, const SharedFileSystem& files);
  Result<bool> Ask(const LoadCall& call, const Region& region, const SharedFileSystem& files) const;
  Status RecordLoaded(const LoadCall& call);
  void Note(std::string text);

  const Cluster& cluster_;
  Journal& journal_;
  bool renames_prove_;
  std::mutex mutex_;
  LoadReport& report_;
};

}  // namespace hbulk
