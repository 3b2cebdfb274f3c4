#include "base/local_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/faults.h"
#include "hbulk/interrupt.h"

namespace hbulk {
namespace fs = std::filesystem;
namespace {

// Repeats a system call that moves bytes, until `size` have moved or it returns zero.
Result<size_t> Transfer(std::string_view action, const std::string& name, size_t size,
                        const auto& call) {
  size_t done = 0;
  while (done < size) {
    const int fault = InjectedFault(action);
    if (fault > 0) return SystemError(action, name, fault);
    // Direct I/O moves whole pages.
    const ssize_t moved =
        call(done, fault == kShortTransfer ? std::min<size_t>(size - done, 4096) : size - done);
    if (moved == 0) break;
    if (moved > 0) {
      done += moved;
    } else if (errno == EINTR || errno == EAGAIN) {
      HB_TRY(CheckInterrupt());
    } else {
      return SystemError(action, name);
    }
  }
  return done;
}

Status TransferAll(std::string_view action, const std::string& name, size_t size,
                   const auto& call) {
  HB_ASSIGN(const size_t done, Transfer(action, name, size, call));
  if (done < size) return IoError("cannot {} {}: the file ends too early", action, name);
  return {};
}

// Waits a short while at most, so that a silent pipe does not keep an interrupt waiting.
bool IsReady(int descriptor, int16_t events) {
  pollfd wanted{descriptor, events, 0};
  const bool ready = poll(&wanted, 1, 100) > 0;
  errno = EAGAIN;
  return ready;
}

class LocalRandomAccessFile final : public RandomAccessFile {
 public:
  LocalRandomAccessFile(LocalFile file, uint64_t size) : file_(std::move(file)), size_(size) {}

  const std::string& name() const override { return file_.name(); }
  uint64_t size() const override { return size_; }
  bool has_cheap_reads() const override { return true; }
  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    return file_.ReadAt(offset, to);
  }

 private:
  LocalFile file_;
  uint64_t size_;
};

}  // namespace

Result<LocalFile> LocalFile::Adopt(int descriptor, std::string name) {
  if (descriptor < 0) return SystemError("open", name);
  return LocalFile(descriptor, std::move(name));
}

Result<LocalFile> LocalFile::Open(const std::string& path, int flags, uint32_t mode) {
  return Adopt(open(path.c_str(), flags | O_CLOEXEC, mode), path);
}

Result<LocalFile> LocalFile::CreateTemporary(const std::string& directory) {
  const std::string name = "a temporary file in " + directory;
  const int unnamed = open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (unnamed >= 0 || errno != EOPNOTSUPP) return Adopt(unnamed, name);
  // NFS has no unnamed files. There, a kill between these two calls leaves an empty file.
  std::string path = directory + "/.hbulk-spill-XXXXXX";
  HB_ASSIGN(LocalFile file, Adopt(mkostemp(path.data(), O_CLOEXEC), name));
  if (unlink(path.c_str()) != 0) return SystemError("remove", path);
  return file;
}

Result<LocalFile> LocalFile::CreateInMemory(const std::string& name) {
  return Adopt(memfd_create("hbulk", MFD_CLOEXEC), name);
}

Result<LocalFile> LocalFile::StandardInput() {
  return Adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), "standard input");
}

Result<LocalFile> LocalFile::StandardOutput() {
  return Adopt(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "standard output");
}

LocalFile::LocalFile(LocalFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

LocalFile& LocalFile::operator=(LocalFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

LocalFile::~LocalFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<size_t> LocalFile::Read(std::span<char> to) {
  return Transfer("read", name_, to.size(), [&](size_t done, size_t count) {
    return IsReady(descriptor_, POLLIN) ? read(descriptor_, &to[done], count) : -1;
  });
}

Status LocalFile::Write(std::string_view bytes) {
  return TransferAll("write", name_, bytes.size(), [&](size_t done, size_t count) {
    return IsReady(descriptor_, POLLOUT) ? write(descriptor_, &bytes[done], count) : -1;
  });
}

Status LocalFile::ReadAt(uint64_t offset, std::span<char> to) const {
  return TransferAll("read", name_, to.size(), [&](size_t done, size_t count) {
    return pread(descriptor_, &to[done], count, static_cast<off_t>(offset + done));
  });
}

Status LocalFile::WriteAt(uint64_t offset, std::string_view bytes) const {
  return TransferAll("write", name_, bytes.size(), [&](size_t done, size_t count) {
    return pwrite(descriptor_, &bytes[done], count, static_cast<off_t>(offset + done));
  });
}

Status LocalFile::Truncate(uint64_t size) const {
  return ftruncate(descriptor_, static_cast<off_t>(size)) == 0 ? Status()
                                                               : SystemError("resize", name_);
}

Status LocalFile::Sync() const {
  if (const int fault = InjectedFault("sync"); fault > 0) return SystemError("sync", name_, fault);
  // EINVAL is how a pipe or a device says that it has nothing to sync.
  return fsync(descriptor_) == 0 || errno == EINVAL ? Status() : SystemError("sync", name_);
}

bool LocalFile::TryLock() const {
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

Result<std::unique_ptr<RandomAccessFile>> OpenLocalFile(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would hang.
  HB_ASSIGN(LocalFile file, LocalFile::Open(path, O_RDONLY | O_NONBLOCK));
  const off_t size = lseek(file.descriptor(), 0, SEEK_END);
  if (size < 0) return SystemError("seek in", path);
  return std::make_unique<LocalRandomAccessFile>(std::move(file), size);
}

Status WriteFileDurably(const std::string& path, std::string_view bytes) {
  HB_ASSIGN(LocalFile file, LocalFile::Open(path, O_WRONLY | O_CREAT | O_TRUNC));
  HB_TRY(file.Write(bytes));
  return file.Sync();
}

Status SyncDirectory(const std::string& path) {
  HB_ASSIGN(const LocalFile directory, LocalFile::Open(path, O_RDONLY | O_DIRECTORY));
  return directory.Sync();
}

Status CreateDirectories(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  return error ? SystemError("create the directory", path, error.value()) : Status();
}

Status Rename(const std::string& from, const std::string& to) {
  const int fault = InjectedFault("rename");
  if (fault <= 0 && rename(from.c_str(), to.c_str()) == 0) return {};
  const int number = fault > 0 ? fault : errno;
  return SystemError("rename " + from + " to", to, number);
}

bool TryExchange(const std::string& one, const std::string& other) {
  return InjectedFault("exchange") <= 0 &&
         renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

Status RemoveTree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return error ? SystemError("remove", path, error.value()) : Status();
}

}  // namespace hbulk
