#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/status.h"

namespace hbulk {

// HBase's HexStringSplit, DecimalStringSplit and UniformSplit.
enum class SplitAlgorithm { kHex, kDecimal, kUniform };

// The regions - 1 keys that divide a range of keys evenly, as HBase's RegionSplitter gives them.
// The range includes both ends, which default to those of the algorithm.
Result<std::vector<std::string>> EvenSplits(SplitAlgorithm algorithm, size_t regions,
                                            const std::optional<std::string>& first_row,
                                            const std::optional<std::string>& last_row);

}  // namespace hbulk
