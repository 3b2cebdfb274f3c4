// An HFile v3, in order:
//
//   data blocks, with leaf index blocks and bloom chunks among them
//   intermediate index blocks
//   root index | meta index | file info | bloom meta | delete-family bloom meta
//   trailer
#pragma once

#include "hfile/bloom_writer.h"
#include "hfile/data_block.h"
#include "hfile/file_info.h"
#include "hfile/index_writer.h"

namespace hbulk {

// The last step of writing a file: places data blocks, and adds everything that describes them.
// Not thread-safe. After an error the file is useless.
class FileAssembler {
 public:
  FileAssembler(OutputStream& out, const FileOptions& options, CellLayout layout);
  FileAssembler(const FileAssembler&) = delete;
  FileAssembler& operator=(const FileAssembler&) = delete;

  // Requires a block made with the same options and layout. Fails unless its first key is above the
  // last one so far.
  Status Add(const DataBlock& block);

  // `create_time` is the only thing in the file that does not follow from its cells and options.
  Status Finish(int64_t create_time);

  const CellStats& stats() const { return stats_; }
  uint64_t most_versions() const { return most_versions_; }  // Of any column; at least 1.

  // These two require that a block has been added.
  Key first_key() const { return first_key_.key(); }
  Key last_key() const { return last_key_.key(); }

 private:
  FileInfo Describe(int64_t create_time) const;

  OutputStream& out_;
  FileOptions options_;
  CellLayout layout_;
  BlockWriter blocks_;
  IndexWriter index_;
  BloomWriter bloom_;
  BloomWriter marker_bloom_;
  CellStats stats_;
  uint64_t last_versions_ = 0;
  uint64_t most_versions_ = 1;
  Trailer trailer_;
  OwnedKey first_key_;
  OwnedKey last_key_;
};

}  // namespace hbulk
