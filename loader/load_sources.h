#pragma once

#include <functional>
#include <map>
#include <span>

#include "hbulk/file_options.h"
#include "hbulk/resources.h"
#include "io/file_system.h"
#include "loader/load_plan.h"
#include "store/read/cell_merge.h"
#include "store/read/store_file.h"
#include "store/write/manifest.h"

namespace hbulk {

// The files of a directory that is to be loaded.
struct LoadSources {
  // Opens every file, and fails if any could not be loaded. With `complete`, also fails if a file
  // that the manifest lists is missing. `directory` must be a directory.
  static Result<LoadSources> Read(const FileSystem& file_system, const Path& directory,
                                  bool complete);

  // Verifies every checksum, since HBase would accept a damaged file and serve what is in it.
  Status CheckForDamage(const FileSystem& file_system) const;

  // Split keys for a new table: the manifest's, or without one, rows that no file spans.
  Result<std::vector<std::string>> SuggestSplits(const FileSystem& file_system) const;

  // For each family, the most versions that a column has. Without a manifest this reads every cell.
  Result<std::map<std::string, uint32_t>> CountVersions(const FileSystem& file_system,
                                                        const Resources& resources) const;

  // The files as a journal keeps them. Relative paths let the directory be renamed.
  std::vector<LoadFile> WithRelativePaths() const;

  Path directory;
  std::vector<LoadFile> files;  // Those that have cells.
  std::vector<std::string> empty_files;
  std::map<std::string, FileOptions> families;  // With the settings of each one's largest file.
  uint64_t cells = 0;
  uint64_t uncompressed_bytes = 0;
  Manifest manifest;  // Empty if there is none.
};

Result<std::vector<StoreFile>> OpenLoadFiles(const FileSystem& file_system,
                                             std::span<const LoadFile> files);

// The files in a directory that a load has made for itself.
Result<std::vector<LoadFile>> ReadPieces(const std::string& directory);

}  // namespace hbulk
