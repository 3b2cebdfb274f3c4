#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/local_file.h"
#include "hbulk/input_options.h"
#include "io/file_system.h"

namespace hbulk {

// The file that gets a job's bad records, each as it was read and on a line of its own. A job that
// fails leaves an earlier regular file as it was. Only the owner can read a new file, since the
// input may be private. Not thread-safe.
class RejectsFile {
 public:
  RejectsFile() = default;
  RejectsFile(const RejectsFile&) = delete;
  RejectsFile& operator=(const RejectsFile&) = delete;
  ~RejectsFile();

  // The file is `options.rejects`. The default is `output` plus ".rejects", or no file if `output`
  // is empty or no bad records are allowed. Fails if the file is one of `inputs`, lies inside
  // `output`, cannot be written, or is being written by another job. Also fails if the default file
  // already holds records, unless `overwrite` is set. A dry run writes nothing: it makes only the
  // checks that need no write, and keeps only the reasons.
  Status Prepare(const InputOptions& options, const std::string& output, bool overwrite,
                 std::span<const FileStatus> inputs, bool dry_run = false);

  // As RejectSink.
  Status Add(std::string_view record, std::string_view reason);

  // Call after the last Add.
  Status Sync();

  // Call once the job has succeeded. An earlier job's file is replaced even if there are no bad
  // records, so that nobody takes its records for this job's.
  Status Commit();

  // Empty unless records were written.
  std::string path() const { return first_reasons_.empty() ? "" : path_; }
  const std::vector<std::string>& first_reasons() const { return first_reasons_; }

 private:
  Status ClaimHiddenFile();
  Status Flush();

  std::string path_;
  std::string written_path_;  // A hidden sibling, or `path_` if that is a device or a pipe.
  // Whether to write the file even if there are no bad records.
  bool wanted_if_empty_ = false;
  bool holds_hidden_file_ = false;
  std::optional<LocalFile> file_;
  std::string pending_;
  std::vector<std::string> first_reasons_;
};

}  // namespace hbulk
