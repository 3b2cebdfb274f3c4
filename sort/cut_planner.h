#pragma once

#include <cstddef>
#include <vector>

namespace hbulk {

// Decides where to cut a series of rows into parts of even weight, though a row cannot be divided.
// A row that outweighs a fair part gets a part of its own, and the rows around it share the other
// parts. For example, weights 1 1 1 1 100 1 1 in four parts become 1 1 | 1 1 | 100 | 1 1.
class CutPlanner {
 public:
  explicit CutPlanner(size_t parts) : parts_(parts) {}

  // Takes the rows in order.
  void AddRow(double weight);

  // Returns the cuts in ascending order, each as the total weight before it. There are parts - 1
  // cuts, unless there are too few rows. Call once, after the last AddRow.
  std::vector<double> Plan();

 private:
  // One row or several consecutive rows. `start` is the total weight before them.
  struct Stretch {
    double start;
    double weight;
  };

  void KeepOnlyHeavyRows();

  size_t parts_;
  double total_ = 0;
  std::vector<Stretch> heaviest_;  // A heap with the lightest on top, of fewer than parts_ rows.
};

}  // namespace hbulk
