#pragma once

#include <optional>

#include "hbulk/input_options.h"
#include "io/file_system.h"
#include "records/arrow/arrow_module.h"

namespace hbulk {

// Nothing for a format of text.
std::optional<ColumnarFormat> ColumnarFormatOf(TextFormat format);

// As --format names it.
std::string_view NameOf(ColumnarFormat format);

// A file whose first bytes have been looked at.
struct SniffedFile {
  static Result<SniffedFile> Open(const FileSystem& file_system, const Path& path);

  std::optional<ColumnarFormat> format;  // Nothing if the file may be text.
  std::unique_ptr<InputStream> stream;   // From the file's start.
};

}  // namespace hbulk
