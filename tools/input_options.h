#pragma once

#include "hbulk/file.h"
#include "hbulk/input_options.h"
#include "hbulk/output.h"
#include "io/file_system.h"
#include "tools/command.h"

namespace hbulk {

// The options that say how records become cells. `scan` uses the first two groups for export.
void DeclareDelimiters(OptionSet& set, TextOptions& text);
void DeclareMapping(OptionSet& set, MappingOptions& mapping);
// DeclareRecords has the mapping and the policy. DeclareInput adds the files, text format and SQL.
void DeclareRecords(OptionSet& set, InputOptions& input, CellPolicy& policy);
void DeclareInput(OptionSet& set, InputOptions& input, CellPolicy& policy);

// Reads a password from a file, without its final newline, or for "-" from the terminal.
Result<std::string> ReadPassword(const FileSystem& files, const std::string& path);

}  // namespace hbulk
