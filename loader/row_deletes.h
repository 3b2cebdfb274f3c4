#pragma once

#include <set>
#include <span>
#include <string>

#include "hbulk/resources.h"
#include "hbulk/store_options.h"
#include "store/read/store_file.h"

namespace hbulk {

bool HasFamilyMarkers(const StoreFile& file);

// HBase deletes a row by a DeleteFamily marker in each family, and a build knows only the families
// of its mapping. For each row that `files` delete, this writes a marker for each of `families`
// that has none, in directory/FAMILY/FILE. `directory` must exist, and may stay empty.
Status CompleteRowDeletes(std::span<const StoreFile> files, const std::set<std::string>& families,
                          const FileSettings& settings, const Resources& resources,
                          const std::string& directory);

}  // namespace hbulk
