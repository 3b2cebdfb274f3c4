#include "loader/reclaim.h"

#include "base/errors.h"

namespace hbulk {

Result<std::vector<bool>> FenceCall(const FileSystem& files, const LoadCall& call,
                                    std::chrono::milliseconds patience, Clock& clock) {
  const auto with_server = [&](const LoadCall::File& file) {
    return files.PathOf(call.token) / file.file.family / Path(file.staged).name();
  };
  const LoadCall::File& first = call.files.front();
  const LoadCall::File& last = call.files.back();
  HB_ASSIGN(bool stopped, files.Move(last.staged, last.refuge));
  if (!stopped) {
    HB_ASSIGN(stopped, files.Move(with_server(first), first.refuge));
  }
  for (Backoff backoff(patience, clock); !stopped;) {
    HB_ASSIGN(const bool still_waiting, files.Exists(with_server(last)));
    stopped = !still_waiting || !backoff.Wait();
  }

  std::vector<bool> returned;
  for (const LoadCall::File& file : call.files) {
    bool moved = false;
    // A server that fails may put a file back, so look in the first place again.
    for (const Path& place : std::array<Path, 3>{file.staged, with_server(file), file.staged}) {
      if (moved) break;
      HB_ASSIGN(moved, files.Move(place, file.refuge));
    }
    // The server lets everyone write to what it stages.
    if (moved && file.is_moved()) {
      HB_ASSIGN(const FileStatus back, files.Stat(file.refuge));
      if (back.mode != file.file.mode) HB_TRY(files.SetMode(file.refuge, file.file.mode));
    }
    returned.push_back(moved);
  }
  return returned;
}

}  // namespace hbulk
