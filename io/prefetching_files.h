#pragma once

#include <map>
#include <mutex>

#include "io/file_system.h"

namespace hbulk {

// Hides the round trips to a server from a job that reads its input files in order. When one small
// file is opened, the next ones are fetched whole, and the stream of a large file has several
// ranges on the way. Local files pass straight through. It cannot write.
class PrefetchingFiles final : public FileSystem {
 public:
  // `files` must outlive this, and this must outlive what it opens. What is fetched ahead takes
  // about `memory` at most.
  PrefetchingFiles(const FileSystem& files, std::vector<FileStatus> inputs, size_t memory);
  ~PrefetchingFiles() override;

  // Zero if all the inputs are local.
  size_t memory() const { return places_.empty() ? 0 : memory_; }

  Result<FileStatus> Stat(const Path& path) const override { return files_.Stat(path); }
  Result<std::vector<FileStatus>> List(const Path& directory) const override {
    return files_.List(directory);
  }
  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override {
    return files_.Open(path);
  }
  Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const override;

  Status MakeDirectory(const Path& path) const override { return CannotWrite(path); }
  Status Upload(const RandomAccessFile& /*from*/, const Path& to,
                const UploadOptions& /*options*/) const override {
    return CannotWrite(to);
  }
  Result<bool> Move(const Path& from, const Path& /*to*/) const override {
    return CannotWrite(from);
  }
  Status SetMode(const Path& path, uint32_t /*mode*/) const override { return CannotWrite(path); }
  Status Remove(const Path& path) const override { return CannotWrite(path); }

 private:
  class Fetch;
  class RangeStream;
  class FetchedFile;

  static Status CannotWrite(const Path& path);
  bool IsSmall(const FileStatus& file) const;
  std::shared_ptr<Fetch> MoveWindowTo(size_t place) const;

  const FileSystem& files_;
  std::vector<FileStatus> inputs_;
  size_t memory_;
  std::map<Path, size_t> places_;  // In `inputs_`, of those that are on a server.
  mutable std::mutex mutex_;
  mutable std::map<size_t, std::shared_ptr<Fetch>> window_;  // By place.
};

}  // namespace hbulk
