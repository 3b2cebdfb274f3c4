#include "hbulk/jobs/prepare_output.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/local_file.h"
#include "hbulk/base/text.h"
#include "hbulk/cluster/cluster.h"
#include "hbulk/loader/journal.h"
#include "hbulk/store/splits.h"

namespace hbulk {

Result<std::unique_ptr<OutputDirectory>> PrepareOutput(OutputOptions& options,
                                                       std::span<const FileStatus> inputs) {
  HB_ASSIGN(options.resources, ResolveResources(options.resources));
  RegionOptions& regions = options.regions;
  HB_TRY(CheckRegionCount(regions.count));
  if ((regions.count != 0 || regions.bytes_each != 0) && !regions.splits.empty()) {
    return UsageError("give either --regions or --splits, not both");
  }
  if (regions.max_file_size == 0) return UsageError("--max-file-size cannot be zero");
  HB_ASSIGN(regions.splits, NormaliseSplits(std::move(regions.splits)));

  if (!IsLocalPath(options.directory)) {
    return UsageError("this output must be a local directory; `hbulk load` uploads it");
  }
  if (options.overwrite) {
    HB_ASSIGN(const auto journal,
              Journal::Peek(StrFormat("{}/{}", options.directory, Manifest::kJournalFileName)));
    if (journal->HasUnfinishedJob()) {
      return UsageError(
          "{} is partly loaded; finish that with `hbulk load`, or remove the directory yourself",
          options.directory);
    }
  }
  std::unique_ptr<OutputDirectory> output;
  if (!options.dry_run) {
    HB_ASSIGN(output, OutputDirectory::Prepare(options.directory, options.overwrite, inputs));
  } else if (!options.directory.empty()) {
    HB_TRY(OutputDirectory::Check(options.directory, options.overwrite, inputs));
  }
  std::string& tmp_dir = options.resources.tmp_dir;
  if (tmp_dir.empty()) {
    tmp_dir = options.directory.empty() ? "." : ParentOf(options.directory);
  } else {
    HB_TRY(LocalFile::CreateTemporary(tmp_dir).status().Within("--tmp-dir"));
  }
  return output;
}

Status TableDecidesRegions() {
  return UsageError("the table has regions of its own; leave out --regions and --splits");
}

Status NoSuchFamilyInData(std::string_view family) {
  return UsageError("there is a file setting for the family {}, but no such family in the data",
                    Quote(family));
}

}  // namespace hbulk
