#include "hbulk/jobs/build.h"

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/text_reader.h"
#include "hbulk/jobs/directory_builder.h"
#include "hbulk/jobs/rejects_file.h"
#include "hbulk/store/splits.h"

namespace hbulk {
namespace {

Result<std::vector<FileStatus>> FindInputs(const InputOptions& options) {
  if (options.paths.empty()) return UsageError("name an input file, or - for standard input");
  HB_ASSIGN(std::vector<FileStatus> files, FindFiles(LocalFiles(), options.paths));
  if (files.empty()) {
    return InputError("there are no files in {}; names that start with '_' or '.' do not count",
                      Join(options.paths, ", "));
  }
  return files;
}

Status ReadAll(TextReader& reader, size_t threads, const RecordSink& sink, RejectsFile& rejects,
               const ProgressCallback& progress) {
  HB_TRY(reader.Run(threads, sink, std::bind_front(&RejectsFile::Add, &rejects), progress));
  return rejects.Sync();
}

}  // namespace

Result<BuildSummary> Build(const BuildOptions& options) {
  HB_ASSIGN(const std::vector<FileStatus> files, FindInputs(options.input));
  const OutputOptions& output = options.output;
  RejectsFile rejects;
  HB_TRY(rejects.Prepare(options.input, output.dry_run ? "" : output.directory, output.overwrite,
                         files));
  HB_ASSIGN(const auto builder, DirectoryBuilder::Start(options.output, options.policy, files));
  const MemoryPlan& memory = builder->memory();
  HB_ASSIGN(const auto source, TextSource::Create(options.input, LocalFiles(), files,
                                                  builder->timestamps(), memory.max_record_size()));
  TextReader reader(options.input, *source, memory.max_record_size());
  const auto sink = [&](const RecordBuffer& records, uint64_t first_number) -> Status {
    // A mistake in the file settings should not cost a pass over the input.
    if (first_number == 0 && !records.empty() && source->column_format() != nullptr) {
      HB_TRY(builder->CheckFamilies(source->column_format()->families()));
    }
    return builder->Add(records, first_number);
  };
  HB_TRY(ReadAll(reader, memory.threads(), sink, rejects, options.output.progress));

  const ReadCounts& counts = reader.counts();
  BuildSummary summary{.records = {.read = counts.records,
                                   .rejected = counts.rejected,
                                   .without_cells = counts.without_cells},
                       .input_bytes = source->bytes_read(),
                       .rejects_path = rejects.path(),
                       .first_rejects = rejects.first_reasons()};
  if (source->first_mapping() != nullptr) summary.columns = source->first_mapping()->Describe();
  HB_ASSIGN(summary, builder->Finish(source->format(),
                                     std::bind_front(&TextReader::Locate, &reader), summary));
  HB_TRY(rejects.Commit());
  return summary;
}

Result<std::vector<std::string>> SampleSplits(const BuildOptions& options) {
  const size_t regions = std::max<size_t>(options.output.regions.count, 1);
  HB_TRY(CheckRegionCount(regions));
  HB_ASSIGN(const std::vector<FileStatus> files, FindInputs(options.input));
  RejectsFile rejects;
  HB_TRY(rejects.Prepare(options.input, "", false, files));
  HB_ASSIGN(const TimestampRule timestamps, MakeTimestampRule(options.policy));
  HB_ASSIGN(Resources resources, ResolveResources(options.output.resources));
  if (resources.tmp_dir.empty()) resources.tmp_dir = ".";
  const MemoryPlan memory(resources);
  HB_ASSIGN(const auto source, TextSource::Create(options.input, LocalFiles(), files, timestamps,
                                                  memory.max_record_size()));
  TextReader reader(options.input, *source, memory.max_record_size());
  KeySampler sampler(regions, memory.main_sorter());
  HB_TRY(ReadAll(reader, memory.threads(), std::bind_front(&KeySampler::Add, &sampler), rejects,
                 options.output.progress));
  HB_TRY(rejects.Commit());
  return sampler.SplitKeys();
}

}  // namespace hbulk
