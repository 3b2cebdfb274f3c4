#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <optional>
#include <thread>
#include <vector>
#include "base/bytes.h"
#include "hbulk/file.h"

namespace hbulk {

// Even the smallest window covers, in one fetch, an HFile's trailer and its load-on-open section.
inline constexpr size_t kMinReadAhead = 192 * kKiB;

// A file for which every fetch costs a round trip. It reads ahead, in a window that grows while
// reading is sequential, and keeps the last two fetches for threads that lag behind. After
// AllowReadAhead, the window is larger and the next one is fetched in the background.
class ReadAheadFile final : public RandomAccessFile {
 public:
  using Fetch = std::function<Result<std::string>(uint64_t offset, size_t size)>;

  ReadAheadFile(std::string name, uint64_t size, Fetch fetch);
  ~ReadAheadFile() override;

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return size_; }
  void AllowReadAhead(size_t bytes) const override;
  Status ReadAt(uint64_t offset, std::span<char> to) const override;

 private:
  struct Window {
    uint64_t end() const { return offset + bytes.size(); }

    uint64_t offset;
    std::string bytes;
  };

  size_t NextWindowSize() const;
  Status Load(uint64_t offset, size_t wanted) const;
  void Keep(Window window) const;
  void FetchNext() const;

  std::string name_;
  uint64_t size_;
  Fetch fetch_;
  mutable std::mutex mutex_;
  mutable std::deque<Window> windows_;
  mutable size_t allowed_bytes_ = 0;
  // The helper has `next_` while it runs. It comes last, so that it ends first.
  mutable std::optional<Window> next_;
  mutable std::vector<std::jthread> helper_;
};

std::unique_ptr<InputStream> StreamOf(std::unique_ptr<RandomAccessFile> file);

}  // namespace hbulk
