// Files of this machine. Every system call that reads or writes data goes through LocalFile.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "hbulk/file.h"

namespace hbulk {

// An open descriptor, and the name that its errors go by. The const methods are thread-safe.
class LocalFile final : public InputStream, public OutputStream {
 public:
  // `flags` and `mode` are those of open(2).
  static Result<LocalFile> Open(const std::string& path, int flags, uint32_t mode = 0666);

  // A file with no name in `directory`, so that nothing is left of it however the process ends.
  static Result<LocalFile> CreateTemporary(const std::string& directory);
  static Result<LocalFile> CreateInMemory(const std::string& name);

  static Result<LocalFile> StandardInput();
  static Result<LocalFile> StandardOutput();

  LocalFile(LocalFile&& other) noexcept;
  LocalFile& operator=(LocalFile&& other) noexcept;
  ~LocalFile() override;

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }

  Result<size_t> Read(std::span<char> to) override;
  Status Write(std::string_view bytes) override;

  Status ReadAt(uint64_t offset, std::span<char> to) const;
  Status WriteAt(uint64_t offset, std::string_view bytes) const;
  Status Truncate(uint64_t size) const;
  Status Sync() const;

  // False if another open file holds the lock. A file system that has no locks always grants it.
  bool TryLock() const;

 private:
  LocalFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  static Result<LocalFile> Adopt(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
};

Result<std::unique_ptr<RandomAccessFile>> OpenLocalFile(const std::string& path);

// Creates or replaces a file and syncs it.
Status WriteFileDurably(const std::string& path, std::string_view bytes);

// Makes the entries of a directory durable.
Status SyncDirectory(const std::string& path);

Status CreateDirectories(const std::string& path);
Status Rename(const std::string& from, const std::string& to);
// Swaps two names in one step, which not every file system can do.
bool TryExchange(const std::string& one, const std::string& other);
Status RemoveTree(const std::string& path);

}  // namespace hbulk
