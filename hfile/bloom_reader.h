#pragma once

#include "hfile/open_hfile.h"

namespace hbulk {

// Probes one filter of a file, keeping the chunk that it read last. The reader and `meta` must
// outlive it. Not thread-safe.
class BloomReader {
 public:
  BloomReader(const OpenHFile& reader, const BloomMeta& meta, BloomKeys keys)
      : reader_(&reader), meta_(&meta), keys_(std::move(keys)) {}

  BloomKeys& keys() { return keys_; }

  // False only if the filter rules `key` out. `hash` is that of keys().Bytes(key). A filter made
  // with another hash function than HBase's default rules nothing out.
  Result<bool> MayContain(Key key, BloomHash hash, ReadScratch& scratch);

 private:
  const OpenHFile* reader_;
  const BloomMeta* meta_;
  BloomKeys keys_;
  size_t chunk_ = SIZE_MAX;
  Buffer bits_;
};

// False only if the file certainly has no cell in `row`, by its key range and its filter.
Result<bool> MayContainRow(const OpenHFile& reader, std::string_view row, ReadScratch& scratch);

}  // namespace hbulk
