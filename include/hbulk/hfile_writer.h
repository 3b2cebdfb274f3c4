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
    // A cell with tags is refused unless the layout has them. Without `sequence_ids`, those of the
    // cells are not kept and the file is marked for bulk loading.
    CellLayout layout;
    std::optional<int64_t> create_time;  // In milliseconds; by default, now.
  };

  // Fails if `path` exists.
  static Result<HFileWriter> Create(const std::string& path, const Options& options);

  HFileWriter(HFileWriter&&) noexcept;
  HFileWriter& operator=(HFileWriter&&) noexcept;
  ~HFileWriter();

  // The key must be above the last one, or equal to it with a lower sequence id. A kBadInput error
  // refuses this cell only; any other ends the writer.
  Status Add(const Cell& cell);

  // Call once. On success the file is on disk.
  Status Finish();

 private:
  class State;
  explicit HFileWriter(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hbulk
