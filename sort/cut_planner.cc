#include "sort/cut_planner.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace hbulk {

void CutPlanner::AddRow(double weight) {
  if (heaviest_.size() + 1 < parts_ || (!heaviest_.empty() && weight > heaviest_.front().weight)) {
    heaviest_.push_back({total_, weight});
    std::ranges::push_heap(heaviest_, std::greater(), &Stretch::weight);
  }
  if (heaviest_.size() == parts_) {
    std::ranges::pop_heap(heaviest_, std::greater(), &Stretch::weight);
    heaviest_.pop_back();
  }
  total_ += weight;
}

// A row is heavy if it outweighs an even share of the weight and parts that the heavier rows leave.
void CutPlanner::KeepOnlyHeavyRows() {
  std::ranges::sort(heaviest_, std::greater(), &Stretch::weight);
  size_t count = 0;
  for (double rest = total_; count < heaviest_.size(); rest -= heaviest_[count++].weight) {
    if (heaviest_[count].weight * static_cast<double>(parts_ - count) <= rest) break;
  }
  heaviest_.resize(count);
  std::ranges::sort(heaviest_, {}, &Stretch::start);
}

std::vector<double> CutPlanner::Plan() {
  KeepOnlyHeavyRows();
  std::vector<Stretch> gaps;  // The light rows before each heavy row, and those after the last.
  double start = 0;
  for (const Stretch& row : heaviest_) {
    gaps.push_back({start, row.start - start});
    start = row.start + row.weight;
  }
  gaps.push_back({start, total_ - start});

  // Each heavy row takes one part. The remaining parts go one at a time to the gap that needs one
  // most. A gap that gets no part joins a heavy row beside it.
  std::vector<size_t> shares(gaps.size());
  std::priority_queue<std::pair<double, size_t>> needs;
  for (size_t i = 0; i < gaps.size(); ++i) needs.emplace(2 * gaps[i].weight, i);
  for (size_t part = heaviest_.size(); part < parts_; ++part) {
    const size_t i = needs.top().second;
    needs.pop();
    needs.emplace(gaps[i].weight / (static_cast<double>(++shares[i]) + 0.5), i);
  }

  std::vector<double> cuts;
  for (size_t i = 0; i < gaps.size(); ++i) {
    const bool after_heavy_row = i > 0;
    const bool before_heavy_row = i + 1 < gaps.size();
    if (shares[i] == 0) {
      if (after_heavy_row && before_heavy_row) cuts.push_back(gaps[i].start);
      continue;
    }
    const double each = gaps[i].weight / static_cast<double>(shares[i]);
    for (size_t n = after_heavy_row ? 0 : 1; n < shares[i] + (before_heavy_row ? 1 : 0); ++n) {
      cuts.push_back(gaps[i].start + each * static_cast<double>(n));
    }
  }
  return cuts;
}

}  // namespace hbulk
