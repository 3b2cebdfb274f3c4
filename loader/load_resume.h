// How a load finds an earlier run of itself.
#pragma once

#include "base/path.h"
#include "loader/journal.h"

namespace hbulk {

// The journal's path. It is inside `directory` if that is local, and otherwise in the user's state
// directory, which is made if need be.
Result<std::string> DefaultJournal(const Path& directory);

// Whether `present` are the job's source files. A file that the job has loaded may be missing,
// since --move takes it away.
//
// `apart` says that the journal is kept outside the directory, and so survives a rebuild. The files
// of a finished job must then have their old modification times too: a directory that is built
// again with the same bytes is a new job.
bool SourcesMatchJournal(const Journal::Job& job, std::span<const LoadFile> present, bool apart);

// Whether the job has moved sources, and `present` holds only its sources but not all of them.
bool LacksMovedFiles(const Journal::Job& job, std::span<const LoadFile> present);

}  // namespace hbulk
