#pragma once

#include <memory>

#include "records/input_batch.h"
#include "records/input_files.h"
#include "records/text/text_layout.h"

namespace hbulk {

// A chunk of a file, and what a thread needs in order to parse the chunk.
struct TextPiece {
  Chunk chunk;
  RecordSplitter records;
  std::shared_ptr<const Mapping> mapping;  // Null for the cells format, and before any record.
  std::optional<std::string> null;
  size_t trailing_delimiters = 0;  // How many a record may have after its last field.
  bool quotes_in_doubt = false;    // See TextLayout.
  std::shared_ptr<const std::vector<FolderValue>> folder_values;  // By field; null if none.
};

// Reads files one after another.
class TextSource : public RecordSource {
 public:
  // Returns false at the end.
  virtual Result<bool> Next(TextPiece& piece, InputBatch::Origin& origin) = 0;

 protected:
  using RecordSource::RecordSource;
};

// Checks the options first, and requires at least one file.
// `file_system` must outlive the source. `first` is the first file's stream, if that is open
// already.
Result<std::unique_ptr<TextSource>> OpenTextSource(SourceSettings settings,
                                                   const FileSystem& file_system, InputFiles inputs,
                                                   std::unique_ptr<InputStream> first = nullptr);

}  // namespace hbulk
