// Which settings of the tools that hbulk stands in for are safe to accept. Any other setting could
// change the result, and so is refused by name.
#pragma once

#include <string>

#include "hbulk/status.h"

namespace hbulk {

// Whether the property says where the cluster is, or how to talk to it.
bool IsClusterProperty(const std::string& key);

// For a property of -D, --hiveconf or SET. Fails unless a front end honours it, or it cannot change
// which cells are written.
Status CheckProperty(const std::string& key, const std::string& value);

// Whether a property of a Hive table or of its SerDe has no bearing on the table's rows.
bool IsIdleTableProperty(const std::string& key, const std::string& value);

}  // namespace hbulk
