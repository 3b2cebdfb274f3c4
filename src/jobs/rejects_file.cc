#include "hbulk/jobs/rejects_file.h"

#include <fcntl.h>

#include "hbulk/base/bytes.h"
#include "hbulk/base/errors.h"

namespace hbulk {
namespace {

constexpr size_t kReasonsKept = 5;

}  // namespace

Result<RejectsFile> RejectsFile::Prepare(const InputOptions& options, const std::string& output,
                                         std::span<const FileStatus> inputs) {
  std::string path = options.rejects;
  if (path.empty() && !output.empty() && options.max_bad > 0) {
    path = output.substr(0, output.find_last_not_of('/') + 1) + ".rejects";
  }
  if (path.empty()) return RejectsFile(path, false);
  if (!output.empty() && IsWithin(path, output)) {
    return UsageError("{} lies inside the output directory; give another --rejects", path);
  }
  for (const FileStatus& input : LocalFiles().Stat(path).ok() ? inputs : inputs.first(0)) {
    if (IsWithin(input.path, path)) {
      return UsageError("{} is an input, so bad records cannot go there; give another --rejects",
                        path);
    }
  }
  return RejectsFile(path, !options.rejects.empty());
}

Status RejectsFile::Add(std::string_view record, std::string_view reason) {
  if (first_reasons_.size() < kReasonsKept) first_reasons_.emplace_back(reason);
  if (path_.empty()) return {};
  pending_.append(record).push_back('\n');
  return pending_.size() < 64 * kKiB ? Status() : Flush();
}

Status RejectsFile::Flush() {
  if (!file_) {
    HB_ASSIGN(file_, LocalFile::Open(path_, O_WRONLY | O_CREAT | O_TRUNC));
  }
  return file_->Write(std::exchange(pending_, {}));
}

Status RejectsFile::Finish() {
  if (path_.empty() || (first_reasons_.empty() && !named_ && !LocalFiles().Stat(path_).ok()))
    return {};
  HB_TRY(Flush());
  return file_->Sync();
}

}  // namespace hbulk
