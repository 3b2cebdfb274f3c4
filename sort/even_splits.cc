#include "sort/even_splits.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr std::string_view kDigits = "0123456789abcdef";

// A number of any length, most significant digit first.
using Digits = std::vector<int64_t>;

// Brings every digit but the first into [0, radix).
void Normalise(Digits& number, int64_t radix) {
  for (size_t i = number.size() - 1; i > 0; --i) {
    const int64_t digit = (number[i] % radix + radix) % radix;
    number[i - 1] += (number[i] - digit) / radix;
    number[i] = digit;
  }
}

// (last - first + 1) / regions, rounded down. Requires equal lengths, and first < last.
Digits Step(const Digits& first, const Digits& last, int64_t radix, size_t regions) {
  Digits step(first.size());
  std::ranges::transform(last, first, step.begin(), std::minus());
  ++step.back();
  Normalise(step, radix);
  int64_t remainder = 0;
  for (int64_t& digit : step) {
    const int64_t dividend = remainder * radix + digit;
    digit = dividend / static_cast<int64_t>(regions);
    remainder = dividend % static_cast<int64_t>(regions);
  }
  return step;
}

Result<Digits> ParseDigits(std::string_view text, size_t radix) {
  Digits number;
  for (const char c : ToLower(text)) {
    if (kDigits.find(c) >= radix) {
      return UsageError("{} is not a number in base {}", Quote(text), radix);
    }
    number.push_back(static_cast<int64_t>(kDigits.find(c)));
  }
  return number;
}

}  // namespace

Result<std::vector<std::string>> EvenSplits(SplitAlgorithm algorithm, size_t regions,
                                            const std::optional<std::string>& first_row,
                                            const std::optional<std::string>& last_row) {
  const bool binary = algorithm == SplitAlgorithm::kUniform;
  const int64_t radix = binary ? 256 : (algorithm == SplitAlgorithm::kHex ? 16 : 10);
  const std::string low = first_row.value_or("");
  const std::string high = last_row.value_or(std::string(8, binary ? '\xFF' : kDigits[radix - 1]));

  Digits key;
  Digits last;
  const size_t size = std::max(low.size(), high.size());
  if (binary) {
    for (const uint8_t byte : low + std::string(size - low.size(), '\0')) key.push_back(byte);
    for (const uint8_t byte : high + std::string(size - high.size(), '\0')) last.push_back(byte);
  } else {
    HB_ASSIGN(key, ParseDigits(std::string(size - low.size(), '0') + low, radix));
    HB_ASSIGN(last, ParseDigits(std::string(size - high.size(), '0') + high, radix));
  }
  if (key >= last) return UsageError("the first row must be below the last row");

  Digits step = Step(key, last, radix, regions);
  while (std::ranges::count(step, 0) == std::ssize(step)) {
    if (!binary) return UsageError("that range has fewer keys than {} regions need", regions);
    key.push_back(0);
    last.push_back(0);
    step = Step(key, last, radix, regions);
  }

  std::vector<std::string> splits(regions - 1);
  for (std::string& split : splits) {
    std::ranges::transform(key, step, key.begin(), std::plus());
    Normalise(key, radix);
    for (const int64_t digit : key) split += binary ? static_cast<char>(digit) : kDigits[digit];
    if (!binary) split.erase(0, size - high.size());  // Text keys are as long as the last row.
  }
  return splits;
}

}  // namespace hbulk
