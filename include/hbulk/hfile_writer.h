#pragma once

#include <memory>
#include <optional>
#include <string>

#include "hbulk/cell.h"
#include "hbulk/file_options.h"

namespace hbulk {

// Writes cells that are already in order, and of one family, to one HFile. It works on the calling
// thread and is not thread-safe. The file appears whole at Finish, or not at all.
class HFileWriter {
 public:
  struct Options {
    FileOptions file;
    // Without `layout.tags`, a cell with tags is refused. Without `layout.sequence_ids`, the cells'
    // sequence ids are dropped and the file is marked for bulk loading.
    CellLayout layout;
    std::optional<int64_t> create_time;  // In milliseconds; by default, now.
  };

  // Fails if `path` exists.
  static Result<HFileWriter> Create(const std::string& path, const Options& options);

  HFileWriter(HFileWriter&&) noexcept;
  HFileWriter& operator=(HFileWriter&&) noexcept;
  ~HFileWriter();

  // The key must be above the previous cell's, or equal to it with a lower sequence id. A kBadInput
  // error refuses only this cell; after any other error the writer is unusable.
  Status Add(const Cell& cell);

  // Call once. On success the file is on disk.
  Status Finish();

 private:
  class State;
  explicit HFileWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hbulk
