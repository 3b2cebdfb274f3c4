#include "jobs/output/prepare_output.h"

#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "hbase/cluster.h"
#include "loader/journal.h"
#include "store/write/splits.h"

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

Result<std::unique_ptr<DirectoryBuilder>> StartBuilder(OutputOptions options,
                                                       const CellPolicy& policy,
                                                       std::span<const FileStatus> inputs,
                                                       bool reads_database) {
  HB_ASSIGN(const TimestampRule timestamps, MakeTimestampRule(policy));
  HB_ASSIGN(std::unique_ptr<OutputDirectory> output, PrepareOutput(options, inputs));
  return std::make_unique<DirectoryBuilder>(std::move(options), policy.duplicates, timestamps,
                                            std::move(output), reads_database);
}

}  // namespace hbulk
