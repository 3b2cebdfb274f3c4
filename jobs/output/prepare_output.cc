#include "jobs/output/prepare_output.h"

#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "hbase/cluster.h"
#include "jobs/output/object_output.h"
#include "jobs/output/uploaded_output.h"
#include "loader/journal.h"
#include "store/write/output_directory.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

Result<std::unique_ptr<Output>> PrepareLocalOutput(const OutputOptions& options,
                                                   std::span<const FileStatus> inputs) {
  if (options.overwrite) {
    HB_ASSIGN(const auto journal,
              Journal::Peek(StrFormat("{}/{}", options.directory, Manifest::kJournalFileName)));
    if (journal->HasUnfinishedJob()) {
      return UsageError(
          "{} is partly loaded; finish that with `hbulk load`, or remove the directory yourself",
          options.directory);
    }
  }
  if (options.dry_run) {
    if (!options.directory.empty())
      HB_TRY(OutputDirectory::Check(options.directory, options.overwrite, inputs));
    return nullptr;
  }
  HB_ASSIGN(auto output, OutputDirectory::Prepare(options.directory, options.overwrite, inputs));
  return output;
}

}  // namespace

Result<std::unique_ptr<Output>> PrepareOutput(const Cluster& cluster, OutputOptions& options,
                                              std::span<const FileStatus> inputs) {
  HB_ASSIGN(options.resources, ResolveResources(options.resources));
  RegionOptions& regions = options.regions;
  HB_TRY(CheckRegionCount(regions.count));
  if ((regions.count != 0 || regions.bytes_each != 0) && !regions.splits.empty()) {
    return UsageError("give either --regions or --splits, not both");
  }
  if (regions.max_file_size == 0) return UsageError("--max-file-size cannot be zero");
  HB_ASSIGN(regions.splits, NormaliseSplits(std::move(regions.splits)));

  HB_ASSIGN(const FileSystem* files, cluster.FileSystemOf(options.directory));
  const bool in_place = files->capabilities().system_calls;
  const auto prepare_remote =
      files->capabilities().atomic_upload ? PrepareObjectOutput : PrepareUploadedOutput;
  HB_ASSIGN(std::unique_ptr<Output> output,
            in_place ? PrepareLocalOutput(options, inputs)
                     : prepare_remote(cluster, options.directory, options.resources.TmpDirOrHere(),
                                      options.dry_run));
  if (output != nullptr) {
    options.on_file = [noted = output.get(),
                       also = std::move(options.on_file)](const std::string& file) {
      noted->NoteFinished(file);
      if (also) also(file);
    };
  }
  std::string& tmp_dir = options.resources.tmp_dir;
  if (tmp_dir.empty()) {
    tmp_dir =
        in_place && !options.directory.empty() ? Path(options.directory).Resolved().Parent() : ".";
  } else {
    HB_TRY(LocalFile::CreateTemporary(tmp_dir).status().Within("--tmp-dir"));
  }
  return output;
}

Result<std::unique_ptr<DirectoryBuilder>> StartBuilder(const Cluster& cluster,
                                                       OutputOptions options,
                                                       const CellPolicy& policy,
                                                       std::span<const FileStatus> inputs) {
  HB_ASSIGN(const TimestampRule timestamps, MakeTimestampRule(policy));
  HB_ASSIGN(std::unique_ptr<Output> output, PrepareOutput(cluster, options, inputs));
  return std::make_unique<DirectoryBuilder>(std::move(options), policy.duplicates, timestamps,
                                            std::move(output));
}

}  // namespace hbulk
