#include "io/shared_file_system.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "hbulk/interrupt.h"
#include "io/address.h"

namespace hbulk {
namespace {

class SharedLocalFileSystem final : public SharedFileSystem {
 public:
  Result<FileStatus> Stat(const std::string& path) const override {
    return LocalFiles().Stat(path);
  }
  Result<std::vector<FileStatus>> List(const std::string& path) const override {
    return LocalFiles().List(path);
  }
  Result<std::unique_ptr<InputStream>> OpenStream(const std::string& path) const override {
    return LocalFiles().OpenStream(path);
  }
  Result<std::unique_ptr<RandomAccessFile>> Open(const std::string& path) const override {
    return LocalFiles().Open(path);
  }

  std::string UriOf(const std::string& path) const override {
    return "file://" + ResolvePath(path);
  }
  std::string PathOf(const std::string& uri) const override { return Uri::Parse(uri).path; }

  // HBase may run as another user. It needs to reach files whose random names it is told, but not
  // to list them.
  Status MakeDirectory(const std::string& path) const override {
    HB_TRY(CreateDirectories(path));
    return SetMode(path, 0711);
  }

  Status Upload(const RandomAccessFile& from, const std::string& to) const override {
    HB_ASSIGN(LocalFile file, LocalFile::Open(to, O_WRONLY | O_CREAT | O_EXCL));
    Buffer bytes;
    for (uint64_t offset = 0; offset < from.size(); offset += bytes.size()) {
      const size_t size = std::min<uint64_t>(kMiB, from.size() - offset);
      HB_TRY(CheckInterrupt());
      HB_TRY(from.ReadAt(offset, {bytes.Resize(size), size}));
      HB_TRY(file.Write(bytes.view()));
    }
    return SetMode(to, 0644);
  }

  Result<bool> Move(const std::string& from, const std::string& to) const override {
    const Status status = Rename(from, to);
    if (status.code() == Status::Code::kNotFound) return Exists(to);
    HB_TRY(status);
    return true;
  }

  Status SetMode(const std::string& path, uint32_t mode) const override {
    return chmod(path.c_str(), mode) == 0 ? Status() : SystemError("set the mode of", path);
  }

  Status Remove(const std::string& path) const override { return RemoveTree(path); }
};

}  // namespace

Result<bool> SharedFileSystem::Exists(const std::string& path) const {
  const Status status = Stat(path).status();
  if (status.code() == Status::Code::kNotFound) return false;
  HB_TRY(status);
  return true;
}

Result<std::string> SharedFileSystem::NearestExisting(std::string path) const {
  const size_t root = path.size() - Uri::Parse(path).path.size();
  for (; path.size() > root; path.erase(path.rfind('/'))) {
    HB_ASSIGN(const bool exists, Exists(path));
    if (exists) break;
  }
  return path;
}

const SharedFileSystem& SharedLocalFiles() {
  static const SharedLocalFileSystem files;
  return files;
}

}  // namespace hbulk
