#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/local_file.h"
#include "hbulk/input_options.h"

namespace hbulk {

// Where a job's bad records go: each as it was read, on a line of its own. A job that fails leaves
// an earlier file as it was. Only its owner can read it, since the input may be private. Not
// thread-safe.
class RejectsFile {
 public:
  RejectsFile() = default;
  RejectsFile(const RejectsFile&) = delete;
  RejectsFile& operator=(const RejectsFile&) = delete;
  ~RejectsFile();

  // Without a file in `options`, it is `output` plus ".rejects", or none if `output` is empty.
  // Refuses one of `inputs`, a file inside `output`, a file that cannot be written or that
  // another job is writing, and to replace the default file without `overwrite`. A dry run makes
  // those checks that change nothing, and keeps only the reasons.
  Status Prepare(const InputOptions& options, const std::string& output, bool overwrite,
                 std::span<const FileStatus> inputs, bool dry_run = false);

  // As RejectSink.
  Status Add(std::string_view record, std::string_view reason);

  // Call after the last Add.
  Status Sync();

  // Call once the job has succeeded. An earlier job's file goes even if there are no bad records,
  // so that it cannot be taken for this one's.
  Status Commit();

  // Empty unless records were written.
  std::string path() const { return first_reasons_.empty() ? "" : path_; }
  const std::vector<std::string>& first_reasons() const { return first_reasons_; }

 private:
  Status ClaimHiddenFile();
  Status Flush();

  std::string path_;
  std::string written_path_;  // A hidden sibling, unless the path is a device or a pipe.
  bool wanted_if_empty_ = false;
  bool holds_hidden_file_ = false;
  std::optional<LocalFile> file_;
  std::string pending_;
  std::vector<std::string> first_reasons_;
};

}  // namespace hbulk
