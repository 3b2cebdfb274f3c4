#pragma once

#include <memory>
#include <string>

#include "hbulk/cell.h"

namespace hbulk {

// Reads the stored cells of one HFile v3, markers and old versions included. It checks each block
// as it reads it, and its errors name the file and offset. Not thread-safe.
class HFileReader {
 public:
  // The reader starts at the first cell.
  static Result<HFileReader> Open(const std::string& path);

  HFileReader(HFileReader&&) noexcept;
  HFileReader& operator=(HFileReader&&) noexcept;
  ~HFileReader();

  uint64_t cell_count() const;

  // True past the last cell, and after an error until a seek succeeds.
  bool done() const;

  // Valid until the reader moves. Requires !done(), as does Next.
  Cell cell() const;
  Status Next();

  // Moves to the first cell whose key is not below that of `key`.
  Status Seek(const Cell& key);

  // Moves to the first cell whose row is not below `row`.
  Status SeekRow(std::string_view row);

  // Asks the bloom filter, so false means that the file certainly lacks the row. Reads one bloom
  // chunk at most, and does not move the reader.
  Result<bool> MayContainRow(std::string_view row);

 private:
  struct State;
  explicit HFileReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace hbulk
