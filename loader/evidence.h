// Scans a table to learn whether files are in it. Both functions need the right to read the table.
#pragma once

#include "hbase/bulk_load_api.h"
#include "loader/journal.h"

namespace hbulk {

// Whether a raw scan finds the file's first and last keys, which a normal read may hide. For a file
// without `end_keys`, any cell of its family in each of the two rows will do.
Result<bool> StoresEndsOf(BulkLoadApi& hbase, const TableName& table, const LoadFile& file);

// Whether any file that the job has loaded is gone from the table, as when its family was dropped.
// A file counts as gone if its family has no cell in the file's first row and none in its last.
Result<bool> HasLostFilesOf(BulkLoadApi& hbase, const TableDescriptor& table,
                            const Journal::Job& job);

}  // namespace hbulk
