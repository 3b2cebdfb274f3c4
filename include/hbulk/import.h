// Builds HFiles from records and loads them into a table, in one step.
#pragma once

#include "hbulk/build.h"
#include "hbulk/load.h"

namespace hbulk {

struct ImportOptions {
  // Without an output directory, the files go to a temporary directory, which is kept only if the
  // load fails. If the table exists, the files are cut at its regions.
  BuildOptions build;
  Destination destination;
};

struct ImportSummary {
  BuildSummary build;
  LoadSummary load;
  std::vector<EarlyCheck> checks;
};

// Checks the table, builds the files and loads them. Finished files are uploaded while later ones
// are built. Unlike Load, a second call does not resume the first: it starts a new job.
Result<ImportSummary> Import(const ImportOptions& options);

}  // namespace hbulk
