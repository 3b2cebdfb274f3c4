#include "loader/call_runner.h"

#include <algorithm>

#include "base/errors.h"
#include "loader/evidence.h"
#include "loader/reclaim.h"

namespace hbulk {
namespace {

constexpr const char* kSentAgain =
    "What became of a call could not be proved, so identical cells were sent again.";

}  // namespace

Status CallRunner::MoveSources(const LoadCall& call, const FileSystem& files) {
  for (const LoadCall::File& file : call.files) {
    const Result<bool> moved = file.is_moved() ? files.Move(file.file.path, file.staged) : true;
    if (moved.ok() && *moved) continue;
    // No server has heard of the call, so a file's absence proves nothing.
    HB_TRY(FenceCall(files, call, {}, environment_.clock).status());
    HB_TRY(journal_.RecordOutcome(call.id, {}));
    HB_TRY(moved.status());
    return IoError(
        "{} has vanished. If a server took it but could not open it, it is in the region's "
        "directory, and shows once the region is reopened; otherwise build it again",
        file.file.path);
  }
  return {};
}

Result<bool> CallRunner::Ask(const LoadCall& call, const Region& region,
                             const FileSystem& files) const {
  std::vector<BulkLoadApi::FamilyFile> request;
  request.reserve(call.files.size());
  const bool copies = files.capabilities().servers_copy;
  for (const LoadCall::File& file : call.files)
    request.push_back({file.file.family, files.UriOf(file.staged), copies ? file.file.size : 0});
  HB_ASSIGN(const std::optional<DelegationToken> delegation, files.TokenForServers());
  // With a token, a server that copies would copy once more, and might leave that copy in the
  // store.
  return environment_.hbase.BulkLoad(region, request, copies ? "" : call.token, delegation,
                                     target_.replicate);
}

Result<bool> CallRunner::Send(const LoadCall& call, const Region& region, Stager& stager) {
  HB_TRY(MoveSources(call, stager.files()));
  const Result<bool> reply = Ask(call, region, stager.files());
  if (reply.ok() && *reply) {
    HB_TRY(RecordLoaded(call));
    return true;
  }
  {
    const std::lock_guard lock(mutex_);
    ++report_.retries;
  }
  HB_ASSIGN(const bool loaded, Settle(call, reply, &stager));
  return loaded ? true : reply;
}

Status CallRunner::RecordLoaded(const LoadCall& call) {
  HB_TRY(journal_.RecordOutcome(call.id, {&call.rows, 1}));
  const std::lock_guard lock(mutex_);
  ++report_.regions;
  report_.files += call.files.size();
  return {};
}

// A file that has left both staging directories is in the table, unless somebody deleted it. This
// looks for the file's cells in the table to tell which.
Result<bool> CallRunner::WasCommitted(const LoadCall& call, const LoadCall::File& sent,
                                      const FileSystem& files, bool in_this_run) const {
  // A server makes this directory before it touches any file of the family.
  HB_ASSIGN(const bool asked, files.Exists(files.PathOf(call.token) / sent.file.family));
  if (!asked) return false;
  // A server opens a file a moment after it has renamed it.
  Result<bool> stored = StoresEndsOf(environment_.hbase, target_.table, sent.file);
  for (Backoff backoff(std::chrono::seconds(2), environment_.clock);
       stored.ok() && !*stored && backoff.Wait();)
    stored = StoresEndsOf(environment_.hbase, target_.table, sent.file);
  // A user who may not read the table relies on the renames, but only within this run, when nobody
  // has had time to clear a staging directory. In a later run a copy is sent again, while a moved
  // source is an error, since there is no other copy to send.
  if (stored.status().code() == Status::Code::kDenied && (in_this_run || !sent.is_moved()))
    return in_this_run;
  return std::move(stored).Within("cannot tell whether " + sent.file.path + " was loaded");
}

// A server that copies leaves no trace of what it did, so the whole call is sent again. The staged
// files can serve again, and the end of the load removes them, which stops a call that is late.
Status CallRunner::SettleWithoutProof(const LoadCall& call, bool may_be_running,
                                      const FileSystem& files, Stager* stager) {
  for (const LoadCall::File& sent : call.files) {
    if (stager == nullptr) break;
    HB_ASSIGN(const bool remains, files.Exists(sent.staged));
    if (!remains) stager->Relocate(sent.file.path, "");
  }
  if (may_be_running) Note(kSentAgain);
  return journal_.RecordOutcome(call.id, {});
}

Result<bool> CallRunner::Settle(const LoadCall& call, const Result<bool>& reply, Stager* stager) {
  const bool may_be_running = reply.status().code() == Status::Code::kNoReply;
  HB_ASSIGN(const FileSystem* files, environment_.file_system_of(call.token));
  if (files->capabilities().servers_copy) {
    HB_TRY(SettleWithoutProof(call, may_be_running, *files, stager));
    return false;
  }
  const auto patience = may_be_running ? std::min(environment_.hbase.timeout(), kConnectTimeout)
                                       : std::chrono::milliseconds(0);
  HB_ASSIGN(const std::vector<bool> returned,
            FenceCall(*files, call, patience, environment_.clock));
  const size_t taken = std::ranges::count(returned, false);

  const bool renames_prove = target_.renames_prove && files->capabilities().servers_rename;
  size_t provable = renames_prove ? taken : 0;
  if (provable > 0) {
    // A file's absence proves nothing if somebody removed the directory that it was in.
    HB_ASSIGN(const bool remains, files->Exists(Path(call.files[0].staged).Parent()));
    if (!remains) provable = 0;
  }
  // A server that replies "not loaded" has failed to open the last file that it took.
  if (reply.ok() && provable > 0) --provable;
  size_t proven_count = 0;
  for (size_t i = 0; i < returned.size() && proven_count < provable; ++i) {
    if (returned[i]) continue;
    HB_ASSIGN(const bool committed, WasCommitted(call, call.files[i], *files, stager != nullptr));
    if (!committed) break;
    ++proven_count;
  }
  if (proven_count == returned.size()) {
    HB_TRY(RecordLoaded(call));
    return true;
  }

  std::vector<RowRange> loaded;
  for (size_t i = 0; i < returned.size(); ++i) {
    const LoadCall::File& sent = call.files[i];
    if (!returned[i] && loaded.size() < proven_count) {
      loaded.push_back({sent.file.family, sent.file.first_row, sent.file.last_row + '\0'});
    }
    if (stager != nullptr && !sent.is_moved())
      stager->Relocate(sent.file.path, returned[i] ? sent.refuge : "");
  }
  if (!loaded.empty())
    Note("A server failed partway through a region, whose families were then loaded in two steps.");
  if (proven_count < taken || (may_be_running && !renames_prove)) {
    Note(kSentAgain);
  }
  HB_TRY(journal_.RecordOutcome(call.id, loaded));
  return false;
}

void CallRunner::Note(std::string text) {
  const std::lock_guard lock(mutex_);
  report_.notes.insert(std::move(text));
}

}  // namespace hbulk
