// How a load finds an earlier run of itself.
#pragma once

#include "loader/journal.h"

namespace hbulk {

// In a local directory, or else in the user's state directory, which is made if need be.
Result<std::string> DefaultJournal(const std::string& directory);

// Whether `present` are the job's files, but for any that it has loaded and may have moved. A
// journal that is `apart` from its directory outlives it, so there files that were written again
// after the job was done are new, even with the same bytes.
bool SourcesMatchJournal(const Journal::Job& job, std::span<const LoadFile> present, bool apart);

// Whether `present` is only a part of the job's files, of which it has handed some over.
bool LacksMovedFiles(const Journal::Job& job, std::span<const LoadFile> present);

}  // namespace hbulk
