#include "loader/row_deletes.h"

#include <algorithm>

#include "base/errors.h"
#include "base/local_file.h"
#include "base/random_name.h"
#include "hbulk/hfile_writer.h"
#include "loader/load_sources.h"

namespace hbulk {
namespace {

// Takes the DeleteFamily markers that each row has, and writes the markers that it lacks.
class RowDeleteWriter {
 public:
  RowDeleteWriter(const std::set<std::string>& families, const FileSettings& settings,
                  const std::string& directory)
      : families_(families), settings_(settings), directory_(directory) {}

  // Markers must come in HBase's order.
  Status Add(Key marker) {
    if (marker.row() != row_) HB_TRY(EndRow());
    row_ = marker.row();
    newest_.try_emplace(std::string(marker.family()), marker.timestamp());
    return {};
  }

  Status Finish() {
    HB_TRY(EndRow());
    for (auto& [family, writer] : writers_) HB_TRY(writer.Finish());
    return {};
  }

 private:
  Status EndRow() {
    if (newest_.empty()) return {};
    int64_t deleted_at = 0;
    for (const auto& [family, timestamp] : newest_) deleted_at = std::max(deleted_at, timestamp);
    for (const std::string& family : families_) {
      if (newest_.contains(family)) continue;
      if (!writers_.contains(family)) HB_TRY(StartFile(family));
      HB_TRY(writers_.at(family).Add({row_, family, "", deleted_at, CellType::kDeleteFamily}));
    }
    newest_.clear();
    return {};
  }

  Status StartFile(const std::string& family) {
    HB_TRY(CheckFamily(family));
    HB_ASSIGN(const FileOptions options, settings_.For(family));
    const std::string folder = directory_ + "/" + family;
    HB_TRY(CreateDirectories(folder));
    HB_ASSIGN(HFileWriter writer, HFileWriter::Create(folder + "/" + RandomName(), {options}));
    writers_.emplace(family, std::move(writer));
    return {};
  }

  const std::set<std::string>& families_;
  const FileSettings& settings_;
  const std::string& directory_;
  std::string row_;
  std::map<std::string, int64_t> newest_;  // The timestamp of the row's marker, by family.
  std::map<std::string, HFileWriter> writers_;
};

}  // namespace

bool HasFamilyMarkers(const StoreFile& file) {
  return file.reader->info().GetInteger<int64_t>(info_key::kFamilyMarkers).value_or(0) > 0;
}

Status CompleteRowDeletes(std::span<const StoreFile> files, const std::set<std::string>& families,
                          const FileSettings& settings, const Resources& resources,
                          const std::string& directory) {
  std::vector<StoreFile> marked;
  std::ranges::copy_if(files, std::back_inserter(marked), HasFamilyMarkers);
  if (marked.empty() || families.size() < 2) return {};
  RowDeleteWriter writer(families, settings, directory);
  HB_TRY(VisitCells(marked, {}, MemoryPlan(resources), [&](auto entries) -> Result<bool> {
    for (const CellMerge::Entry entry : entries) {
      const Key key = entry.cell().key();
      if (key.type() == CellType::kDeleteFamily) HB_TRY(writer.Add(key));
    }
    return true;
  }));
  return writer.Finish();
}

}  // namespace hbulk
