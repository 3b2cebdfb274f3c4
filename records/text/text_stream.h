#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "hbulk/file.h"

namespace hbulk {

// A file's text in UTF-8, however it was compressed or encoded.
struct TextStream {
  static constexpr size_t kHeadSize = 64 * 1024;

  // Refuses a file that is not text, such as a spreadsheet, and says what it is. A byte order mark
  // outranks the charset "utf-8"; "binary" converts nothing. `raw_bytes` counts what is read from
  // `raw`, and must outlive the stream.
  static Result<TextStream> Open(std::unique_ptr<InputStream> raw, const std::string& name,
                                 std::string charset, std::atomic<uint64_t>& raw_bytes);

  std::unique_ptr<InputStream> stream;
  std::string_view head;  // The text's first kHeadSize bytes, or all of a shorter text.
};

}  // namespace hbulk
