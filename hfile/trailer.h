// The last 4,096 bytes of a file, which have no checksum:
//
//   TRABLK"$ | varint size | protobuf | zeros | u8 minor version | u24 major version
#pragma once

#include <cstdint>
#include <string>

#include "hbulk/file.h"
#include "hbulk/file_options.h"

namespace hbulk {

struct Trailer {
  static constexpr size_t kSize = 4096;
  static constexpr uint32_t kMajorVersion = 3;

  // Fails, naming the cause, if the file is not an HFile v3, is encrypted, or has a codec that
  // hbulk lacks.
  static Result<Trailer> Read(const RandomAccessFile& file);
  std::string Encode() const;

  uint32_t minor_version = 3;
  uint64_t file_info_offset = 0;
  uint64_t root_index_offset = 0;
  uint64_t index_bytes = 0;  // Uncompressed payloads of the data index.
  uint64_t raw_bytes = 0;    // Roughly, the size that the file would have without compression.
  uint32_t root_index_entries = 0;
  uint32_t meta_blocks = 0;
  uint64_t cells = 0;
  uint32_t index_levels = 1;
  int64_t first_data_offset = -1;
  int64_t last_data_offset = -1;
  // The name that every version from 1.x to 3.x knows.
  std::string comparator = "org.apache.hadoop.hbase.KeyValue$KVComparator";
  // The trailer does not say which framing zstd has; only the blocks show that.
  Compression compression = Compression::kNone;
};

}  // namespace hbulk
