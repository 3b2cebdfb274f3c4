#include "hbulk/loader/call_runner.h"

#include <algorithm>

#include "hbulk/base/errors.h"
#include "hbulk/loader/reclaim.h"

namespace hbulk {

Status CallRunner::MoveSources(const LoadCall& call, const SharedFileSystem& files) {
  for (const LoadCall::File& file : call.files) {
    const Result<bool> moved = file.is_moved() ? files.Move(file.file.path, file.staged) : true;
    if (moved.ok() && *moved) continue;
    // No server has heard of the call, so a file's absence proves nothing.
    HB_TRY(Reclaim(files, call, {}).status());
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
                             const SharedFileSystem& files) const {
  std::vector<HBaseClient::FamilyFile> request;
  request.reserve(call.files.size());
  for (const LoadCall::File& file : call.files)
    request.push_back({file.file.family, files.UriOf(file.staged)});
  HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
  HB_ASSIGN(const std::optional<DelegationToken> delegation, files.TokenForServers());
  return hbase->BulkLoad(region, request, call.token, delegation);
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

Result<bool> CallRunner::Settle(const LoadCall& call, const Result<bool>& reply, Stager* stager) {
  const bool may_be_running = reply.status().code() == Status::Code::kNoReply;
  HB_ASSIGN(const ClusterConfig* config, cluster_.config());
  HB_ASSIGN(const SharedFileSystem* files, FileSystemOfHBase(cluster_, call.token));
  const auto patience =
      may_be_running ? std::min(config->timeout, kConnectTimeout) : std::chrono::milliseconds(0);
  HB_ASSIGN(const std::vector<bool> returned, Reclaim(*files, call, patience));
  const size_t taken = std::ranges::count(returned, false);

  // A file's absence proves nothing if somebody removed the directory that it was in.
  bool proven = renames_prove_ && Uri::Parse(call.token).scheme != "file";
  const std::string& staged = call.files[0].staged;
  for (const std::string& directory :
       {files->PathOf(call.token), staged.substr(0, staged.rfind('/'))}) {
    if (!proven || taken == 0) break;
    HB_ASSIGN(proven, files->Exists(directory));
  }
  // A server that says no has failed to open the last file that it took.
  const size_t proven_count = !proven ? 0 : reply.ok() && taken > 0 ? taken - 1 : taken;
  proven = proven && proven_count == taken;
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
  if (!proven && (may_be_running || taken > 0)) {
    Note("What became of a call could not be proved, so identical cells were sent again.");
  }
  HB_TRY(journal_.RecordOutcome(call.id, loaded));
  return false;
}

void CallRunner::Note(std::string text) {
  const std::lock_guard lock(mutex_);
  report_.notes.insert(std::move(text));
}

}  // namespace hbulk
