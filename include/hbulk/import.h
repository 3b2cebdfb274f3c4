// From records into a table.
#pragma once

#include "hbulk/build.h"
#include "hbulk/load.h"

namespace hbulk {

struct ImportOptions {
  // Without an output directory, the files go to a temporary one, which is kept only after a
  // failure. A table that exists decides the regions.
  BuildOptions build;
  Destination destination;
};

struct ImportSummary {
  BuildSummary build;
  LoadSummary load;
};

// Checks the table, builds, and loads, uploading files while later ones are built. Always a new
// job.
Result<ImportSummary> Import(const ImportOptions& options);

}  // namespace hbulk
