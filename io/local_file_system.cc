#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/buffer.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "hbulk/interrupt.h"
#include "io/file_system.h"

namespace hbulk {
namespace {

// A file that changes while it is read could give half of one version and half of another.
class SteadyStream final : public InputStream {
 public:
  explicit SteadyStream(LocalFile file) : file_(std::move(file)), version_(Version()) {}

  Result<size_t> Read(std::span<char> to) override {
    HB_ASSIGN(const size_t size, file_.Read(to));
    if (size == to.size() || Version() == version_) return size;
    return IoError("{} changed while it was being read; wait until it is complete", file_.name());
  }

 private:
  std::array<int64_t, 3> Version() const {
    struct stat facts{};
    if (fstat(file_.descriptor(), &facts) != 0 || !S_ISREG(facts.st_mode)) return {};
    return {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
  }

  LocalFile file_;
  std::array<int64_t, 3> version_;
};

class LocalFileSystem final : public FileSystem {
 public:
  Capabilities capabilities() const override {
    return {.system_calls = true, .atomic_rename = true};
  }

  Result<FileStatus> Stat(const Path& path) const override {
    struct stat facts{};
    if ((path == "-" ? fstat(STDIN_FILENO, &facts) : stat(path.text().c_str(), &facts)) != 0) {
      return SystemError("open", path);
    }
    return FileStatus{path, S_ISDIR(facts.st_mode),
                      S_ISREG(facts.st_mode) ? static_cast<uint64_t>(facts.st_size) : 0,
                      facts.st_mode & 07777,
                      facts.st_mtim.tv_sec * 1000 + facts.st_mtim.tv_nsec / 1000000};
  }

  Result<std::vector<FileStatus>> List(const Path& directory) const override {
    std::vector<FileStatus> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(directory.text(), error), end;
         !error && entry != end; entry.increment(error)) {
      // An entry that cannot be examined, such as a broken link, fails only if it is opened.
      Result<FileStatus> facts = Stat(entry->path().string());
      entries.push_back(facts.ok() ? *std::move(facts) : FileStatus{entry->path().string()});
    }
    if (error) return SystemError("list", directory, error.value());
    return entries;
  }

  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override {
    HB_ASSIGN(LocalFile file,
              path == "-" ? LocalFile::StandardInput() : LocalFile::Open(path, O_RDONLY));
    posix_fadvise(file.descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
    // A larger pipe lets its writer run on while a chunk is parsed. Other files refuse this.
    fcntl(file.descriptor(), F_SETPIPE_SZ, 1 << 20);
    return std::make_unique<SteadyStream>(std::move(file));
  }

  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override {
    return OpenLocalFile(path);
  }

  Path UriOf(const Path& path) const override { return "file://" + path.Resolved().text(); }
  Path PathOf(const Path& uri) const override { return uri.without_root(); }

  // HBase may run as another user. It needs to reach files whose random names it is told, but not
  // to list them.
  Status MakeDirectory(const Path& path) const override {
    HB_TRY(CreateDirectories(path));
    return SetMode(path, 0711);
  }

  Status Upload(const RandomAccessFile& from, const Path& to,
                const UploadOptions& /*options*/) const override {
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

  Result<bool> Move(const Path& from, const Path& to) const override {
    const Status status = Rename(from, to);
    if (status.code() == Status::Code::kNotFound) return Exists(to);
    HB_TRY(status);
    return true;
  }

  Status SetMode(const Path& path, uint32_t mode) const override {
    return chmod(path.text().c_str(), mode) == 0 ? Status() : SystemError("set the mode of", path);
  }

  Status Remove(const Path& path) const override { return RemoveTree(path); }
};

}  // namespace

const FileSystem& LocalFiles() {
  static const LocalFileSystem files;
  return files;
}

}  // namespace hbulk
