#pragma once

#include <functional>

#include "tools/front_ends/flow.h"

namespace hbulk {

using Flows = std::vector<Flow>;

// Returns the rows of a table or view, whose name is as the query wrote it, in lower case.
using TableReader = std::function<Result<Flows>(const std::string& name)>;

// Plans a query that works on one record at a time: SELECT with WHERE and LIMIT, VALUES, UNION ALL,
// and subqueries and WITH of that kind. It fails with kBadInput if the query names a column that
// does not exist, and with any other code if the query needs an engine such as Spark.
//
// The values of a query that is only VALUES are fitted to `wanted`, if that has as many types.
Result<Flows> PlanHiveQuery(std::string_view query, const TableReader& read_table,
                            std::span<const Type> wanted = {});

// Gives each flow's fields the names and types of `columns`, as an INSERT does.
Status FitFlows(Flows& flows, std::span<const Type> columns);

}  // namespace hbulk
