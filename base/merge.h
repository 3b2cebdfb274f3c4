#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace hbulk {

// The k-way merge: a tree of losers over sorted sequences, which costs log2(k) comparisons a step.
//
// The cursors stay the caller's. `Cursor` has `bool done() const`, and `less(a, b)` compares the
// current elements of two cursors that are not done. Among equals, the earlier cursor comes first.
template <typename Cursor, typename Less>
class Merger {
 public:
  Merger(std::vector<Cursor*> cursors, Less less)
      : cursors_(std::move(cursors)), less_(std::move(less)), losers_(cursors_.size()) {
    if (!cursors_.empty()) winner_ = Play(1);
  }

  bool done() const { return cursors_.empty() || cursors_[winner_]->done(); }

  // The cursor with the least element. Requires !done().
  Cursor& top() const { return *cursors_[winner_]; }

  // The cursor that would be on top if top() were removed, or null if all the others are done.
  Cursor* RunnerUp() const {
    size_t node = (winner_ + cursors_.size()) / 2;
    if (node == 0) return nullptr;
    size_t best = losers_[node];
    for (node /= 2; node > 0; node /= 2) {
      if (Beats(losers_[node], best)) best = losers_[node];
    }
    return cursors_[best]->done() ? nullptr : cursors_[best];
  }

  // Call after advancing top().
  void Restore() {
    size_t winner = winner_;
    for (size_t node = (winner + cursors_.size()) / 2; node > 0; node /= 2) {
      if (Beats(losers_[node], winner)) std::swap(losers_[node], winner);
    }
    winner_ = winner;
  }

 private:
  bool Beats(size_t a, size_t b) const {
    const Cursor& left = *cursors_[a];
    const Cursor& right = *cursors_[b];
    if (left.done() || right.done()) return !left.done();
    return a < b ? !less_(right, left) : less_(left, right);
  }

  // Node n has the children 2n and 2n + 1; cursor i is the leaf k + i.
  size_t Play(size_t node) {
    if (node >= cursors_.size()) return node - cursors_.size();
    size_t winner = Play(2 * node);
    losers_[node] = Play(2 * node + 1);
    if (Beats(losers_[node], winner)) std::swap(losers_[node], winner);
    return winner;
  }

  std::vector<Cursor*> cursors_;
  Less less_;
  std::vector<size_t> losers_;
  size_t winner_ = 0;
};

template <typename Cursor>
std::vector<Cursor*> PointersTo(std::vector<Cursor>& cursors) {
  std::vector<Cursor*> pointers;
  pointers.reserve(cursors.size());
  for (Cursor& cursor : cursors) pointers.push_back(&cursor);
  return pointers;
}

}  // namespace hbulk
