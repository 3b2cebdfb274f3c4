#include "loader/load_plan.h"

#include <algorithm>
#include <map>

#include "store/write/splits.h"

namespace hbulk {
namespace {

// The boundaries divide the rows into stretches, each in one region and either loaded or not.
enum class Stretch : uint8_t { kOpen, kLoaded, kToCut };

// Works out which files of one family are loaded already, and which must be cut.
class FamilyPlanner {
 public:
  FamilyPlanner(std::span<const std::string> boundaries, std::span<const RowRange> loaded,
                std::string_view family)
      : boundaries_(boundaries), stretches_(boundaries.size() + 1) {
    for (const RowRange& range : loaded) {
      if (!range.family.empty() && range.family != family) continue;
      const size_t end = range.to.empty() ? stretches_.size() : RegionOf(boundaries, range.to);
      for (size_t i = RegionOf(boundaries, range.from); i < end; ++i)
        stretches_[i] = Stretch::kLoaded;
    }
  }

  // Marks the stretches whose files must be cut. `files` must be sorted by their first rows.
  void FindTrouble(std::span<const LoadFile* const> files) {
    std::vector<size_t> sources(stretches_.size());
    const std::string* reach = nullptr;
    for (const LoadFile* file : files) {
      if (IsLoaded(*file)) continue;
      const std::span<Stretch> under = Under(*file);
      const bool overlaps = reach != nullptr && file->first_row <= *reach;
      const bool crowds = file->is_source() &&
                          ++sources[under.data() - stretches_.data()] > LoadPlan::kMaxFilesPerStore;
      if (under.size() > 1 || overlaps || crowds)
        std::ranges::replace(under, Stretch::kOpen, Stretch::kToCut);
      if (reach == nullptr || file->last_row > *reach) reach = &file->last_row;
    }
  }

  bool IsLoaded(const LoadFile& file) {
    return std::ranges::count(Under(file), Stretch::kLoaded) == std::ssize(Under(file));
  }

  // Every file in a marked stretch is cut, so that no piece's range of rows encloses another file.
  bool NeedsCutting(const LoadFile& file) {
    return std::ranges::contains(Under(file), Stretch::kToCut);
  }

 private:
  // The stretches that the file's rows touch.
  std::span<Stretch> Under(const LoadFile& file) {
    return {&stretches_[RegionOf(boundaries_, file.first_row)],
            &stretches_[RegionOf(boundaries_, file.last_row)] + 1};
  }

  std::span<const std::string> boundaries_;
  std::vector<Stretch> stretches_;
};

}  // namespace

std::string FamilyAndName(const Path& file) {
  return StrFormat("{}/{}", file.Parent().name(), file.name());
}

LoadPlan LoadPlan::Make(std::span<const LoadFile> files, std::span<const Region> regions,
                        std::span<const RowRange> loaded) {
  const std::vector<std::string> splits = SplitsOf(regions);
  LoadPlan plan{.boundaries = splits};
  for (const RowRange& range : loaded)
    plan.boundaries.insert(plan.boundaries.end(), {range.from, range.to});
  std::erase(plan.boundaries, "");
  std::ranges::sort(plan.boundaries);
  plan.boundaries.erase(std::ranges::unique(plan.boundaries).begin(), plan.boundaries.end());

  std::map<std::string_view, std::vector<const LoadFile*>> families;
  for (const LoadFile& file : files) families[file.family].push_back(&file);
  std::map<size_t, std::vector<LoadFile>> by_region;
  for (const auto& [family, members] : families) {
    std::vector<const LoadFile*> sorted = members;
    std::ranges::stable_sort(sorted, {}, &LoadFile::first_row);
    FamilyPlanner planner(plan.boundaries, loaded, family);
    planner.FindTrouble(sorted);
    // In the order given, which decides between equal keys.
    for (const LoadFile* file : members) {
      if (planner.IsLoaded(*file)) continue;
      (planner.NeedsCutting(*file) ? plan.to_cut : by_region[RegionOf(splits, file->first_row)])
          .push_back(*file);
    }
  }
  for (auto& [region, members] : by_region) plan.calls.push_back({region, std::move(members)});
  return plan;
}

}  // namespace hbulk
