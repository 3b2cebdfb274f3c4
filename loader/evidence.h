// What a table itself says about whether files are in it. Both questions need the right to read it.
#pragma once

#include "hbase/catalog.h"
#include "loader/journal.h"

namespace hbulk {

// Whether the table stores the file's first and last keys, even if it does not show them. For a
// file without `end_keys`, any cells in its first and last rows will do.
Result<bool> StoresEndsOf(Catalog& catalog, const TableName& table, const LoadFile& file);

// Whether a file that the job has loaded is gone again, as when its family was dropped: the family
// stores nothing in the file's first row, nor in its last.
Result<bool> HasLostFilesOf(Catalog& catalog, const TableDescriptor& table,
                            const Journal::Job& job);

}  // namespace hbulk
