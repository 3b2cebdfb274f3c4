#pragma once

#include <chrono>
#include <vector>

#include "io/file_system.h"
#include "io/net/retry.h"
#include "loader/journal.h"

namespace hbulk {

// Finds out what became of a call that did not plainly succeed, and makes sure that it does no
// more.
//
// HBase has no way to ask. But a server renames all of a call's files, in order, into the token's
// directory, and only then renames them, in order, into the region. So taking away the last file
// before it is staged, or the first before it is committed, stops the whole call; and a file that
// is in neither place has been committed. If the commit has begun, this gives it `patience` to
// finish.
//
// Returns, for each of the call's files, whether it is now at its refuge. Safe to repeat.
Result<std::vector<bool>> FenceCall(const FileSystem& files, const LoadCall& call,
                                    std::chrono::milliseconds patience, Clock& clock);

}  // namespace hbulk
