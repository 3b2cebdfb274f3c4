// The checks that --replace makes before it changes anything.
#pragma once

#include "hbase/hbase_client.h"
#include "hbulk/load.h"
#include "loader/load_sources.h"

namespace hbulk {

// Fails if dropping the table and cloning another in its place would lose one of its settings, or
// leave its peers with the old rows.
Status CheckCanReplace(HBaseClient& hbase, const TableDescriptor& table,
                       const Destination& destination);

// Fails if the table would shrink by more than --max-shrink allows. Of `sources`, only the number
// of cells need be known.
Status CheckShrink(HBaseClient& hbase, const TableDescriptor& table, const Destination& destination,
                   const LoadSources& sources);

}  // namespace hbulk
