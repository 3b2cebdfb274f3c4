#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/base/local_file.h"
#include "hbulk/input/options.h"

namespace hbulk {

// Where a job's bad records go: each as it was written, on a line of its own. Not thread-safe.
class RejectsFile {
 public:
  // `output` is the job's directory, or empty if it has none; then only a file that `options` names
  // is written. Refuses a file that is one of `inputs`, or that would not outlast the commit.
  static Result<RejectsFile> Prepare(const InputOptions& options, const std::string& output,
                                     std::span<const FileStatus> inputs);

  // As RejectSink.
  Status Add(std::string_view record, std::string_view reason);

  // Syncs the file. One left by an earlier job is emptied, so that it cannot be taken for this
  // one's.
  Status Finish();

  // Empty unless records were written.
  std::string path() const { return first_reasons_.empty() ? "" : path_; }
  const std::vector<std::string>& first_reasons() const { return first_reasons_; }

 private:
  RejectsFile(std::string path, bool named) : path_(std::move(path)), named_(named) {}
  Status Flush();

  std::string path_;
  bool named_;
  std::optional<LocalFile> file_;
  std::string pending_;
  std::vector<std::string> first_reasons_;
};

}  // namespace hbulk
