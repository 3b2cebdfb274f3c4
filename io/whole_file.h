#pragma once

#include <optional>

#include "base/local_file.h"
#include "io/file_system.h"

namespace hbulk {

// A new file that appears whole and durable, or not at all. Not thread-safe.
class WholeFile final : public OutputStream {
 public:
  // Fails if something is at `path`, unless that is a file and `overwrite` is set. For a file on a
  // server, the bytes wait in `tmp_dir`. `file_system` must outlive the result.
  static Result<std::unique_ptr<WholeFile>> Create(const FileSystem& file_system, const Path& path,
                                                   bool overwrite, const std::string& tmp_dir);

  // Leaves nothing behind, unless Commit has succeeded.
  ~WholeFile() override;

  Status Write(std::string_view bytes) override { return file_->Write(bytes); }
  Status Commit();

 private:
  WholeFile(const FileSystem& file_system, const Path& path, bool overwrite);
  Status CheckPlace() const;
  Status Upload(const Path& to, const UploadOptions& options);

  const FileSystem& file_system_;
  Path path_;
  Path hidden_;  // Beside `path_`.
  bool overwrite_;
  std::optional<LocalFile> file_;
};

}  // namespace hbulk
