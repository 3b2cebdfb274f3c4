#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "hbulk/input/cell_format.h"
#include "hbulk/input/column_format.h"
#include "hbulk/input/options.h"

namespace hbulk {

// A chunk, and what is needed to parse it.
struct TextPiece {
  Chunk chunk;
  RecordSplitter records;
  size_t file = 0;
  bool starts_with_header = false;
  std::shared_ptr<const std::string> header;  // The file's, as written, if it has one.
  std::shared_ptr<const Mapping> mapping;     // Null for the cells format, and before any record.
};

// Reads a job's files one after another, and settles from the options and each file's first record
// what its fields mean. Not thread-safe.
class TextSource {
 public:
  // Checks the options. Requires at least one file. `options` and `file_system` must outlive the
  // source.
  static Result<std::unique_ptr<TextSource>> Create(const InputOptions& options,
                                                    const FileSystem& file_system,
                                                    std::vector<FileStatus> files,
                                                    const TimestampRule& timestamps,
                                                    size_t max_record_size);

  // Returns false at the end.
  Result<bool> Next(TextPiece& piece);

  // Pieces that have a mapping are packed with the first of these, and others with the second.
  const ColumnFormat* column_format() const { return column_format_.get(); }
  CellFormat& cell_format() { return cell_format_; }

  // After the last piece: whichever of the two was used.
  const RecordFormat& format() const {
    return column_format_ ? static_cast<const RecordFormat&>(*column_format_) : cell_format_;
  }

  // Thread-safe, once a piece with records has been returned.
  std::vector<Family> FamiliesSoFar() {
    return column_format_ ? column_format_->families() : cell_format_.FamiliesSoFar();
  }

  // Null if there is no column format.
  const Mapping* first_mapping() const { return first_mapping_.get(); }

  bool checks_utf8() const { return charset_ != "binary"; }
  std::string FileName(size_t file) const;
  uint64_t total_bytes() const;  // Zero if unknown.
  uint64_t bytes_read() const { return finished_bytes_ + (reader_ ? reader_->bytes_read() : 0); }

 private:
  TextSource(const InputOptions& options, const FileSystem& file_system,
             std::vector<FileStatus> files, const TimestampRule& timestamps,
             size_t max_record_size);

  TextFormat FormatOf(const std::string& path) const;
  Status OpenNextFile();
  Status ReadFirstRecord(TextPiece& piece);
  Status AdoptHeader(const std::vector<std::string>& names);
  Status Adopt(Result<Mapping> mapping);

  const InputOptions& options_;
  const FileSystem& file_system_;
  std::vector<FileStatus> files_;
  TimestampRule timestamps_;
  size_t max_record_size_;
  std::string charset_;
  MappingOptions mapping_options_;

  size_t next_file_ = 0;
  std::optional<ChunkReader> reader_;
  uint64_t finished_bytes_ = 0;
  bool header_wanted_ = false;
  bool first_record_pending_ = false;
  std::shared_ptr<const std::string> header_;
  std::vector<std::string> first_header_;
  std::shared_ptr<const Mapping> first_mapping_;
  std::shared_ptr<const Mapping> mapping_;
  std::unique_ptr<ColumnFormat> column_format_;
  CellFormat cell_format_;
};

}  // namespace hbulk
