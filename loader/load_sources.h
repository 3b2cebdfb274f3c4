#pragma once

#include <functional>
#include <map>
#include <span>

#include "hbulk/file.h"
#include "hbulk/file_options.h"
#include "hbulk/manifest.h"
#include "hbulk/progress.h"
#include "hbulk/resources.h"
#include "loader/load_plan.h"
#include "store/read/cell_merge.h"
#include "store/read/store_file.h"

namespace hbulk {

// The files of a directory that is to be loaded.
struct LoadSources {
  // Opens every file, and refuses a directory in which any could not be loaded. With `complete`, it
  // must also hold all that its manifest lists, if it has one. Requires a directory.
  static Result<LoadSources> Read(const FileSystem& file_system, const std::string& directory,
                                  bool complete);

  // HBase takes a damaged file, and then serves what is in it.
  Status CheckForDamage(const FileSystem& file_system, const ProgressCallback& progress) const;

  // For a new table: the directory's own, or else the rows at which no file would have to be cut.
  Result<std::vector<std::string>> SuggestSplits(const FileSystem& file_system) const;

  // For each family, the most versions that a column has. Without a manifest this reads every cell.
  Result<std::map<std::string, uint32_t>> CountVersions(const FileSystem& file_system,
                                                        const Resources& resources) const;

  // As a journal keeps them, so that the directory can be renamed.
  std::vector<LoadFile> WithRelativePaths() const;

  std::string directory;
  std::vector<LoadFile> files;  // Those that have cells.
  std::vector<std::string> empty_files;
  std::map<std::string, FileOptions> families;  // With the settings of each one's largest file.
  uint64_t cells = 0;
  Manifest manifest;  // Empty if there is none.
};

Result<std::vector<StoreFile>> OpenLoadFiles(const FileSystem& file_system,
                                             std::span<const LoadFile> files);

// Shows `visit` the merged cells in order, a slice at a time, for as long as it returns true.
using SliceVisitor = std::function<Result<bool>(std::span<const CellMerge::Entry>)>;
Status VisitCells(std::span<const StoreFile> files, CellMerge::Plan plan,
                  const Resources& resources, const SliceVisitor& visit);

// The files in a directory that a load has made for itself.
Result<std::vector<LoadFile>> ReadPieces(const std::string& directory);

}  // namespace hbulk
