#pragma once

#include "hbulk/file.h"
#include "hbulk/input_options.h"
#include "hbulk/output.h"
#include "tools/command.h"

namespace hbulk {

// The options that say how records become cells. The first two serve for the way back as well.
void DeclareDelimiters(OptionSet& set, TextOptions& text);
void DeclareMapping(OptionSet& set, MappingOptions& mapping);
// All but the source.
void DeclareRecords(OptionSet& set, InputOptions& input, CellPolicy& policy);
void DeclareInput(OptionSet& set, InputOptions& input, CellPolicy& policy);

// From a file, without its final newline, or for "-" from the terminal.
Result<std::string> ReadPassword(const FileSystem& files, const std::string& path);

}  // namespace hbulk
