
#include <cmath>
#include <format>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/hash.h"
#include "hbulk/bench.h"
#include "hbulk/cell.h"
#include "hbulk/interrupt.h"

namespace hbulk {
namespace {

using Words = std::initializer_list<std::string_view>;

const Words kCities = {"Amsterdam", "Auckland", "Bangkok",  "Bengaluru", "Berlin",    "Bogota",
                       "Cairo",     "Chicago",  "Dublin",   "Helsinki",  "Istanbul",  "Jakarta",
                       "Karachi",   "Lagos",    "Lisbon",   "London",    "Madrid",    "Manila",
                       "Melbourne", "Montreal", "Nairobi",  "Osaka",     "Prague",    "Santiago",
                       "Sao Paulo", "Seattle",  "Shanghai", "Singapore", "Stockholm", "Vancouver",
                       "Warsaw",    "Zurich"};
const Words kStatuses = {"pending", "paid", "shipped", "delivered", "returned"};
const Words kNoteWords = {
    "after",  "attic", "back",  "before", "bell",   "bulk",    "call",  "cash",   "code",  "cold",
    "daily",  "desk",  "door",  "early",  "floor",  "fragile", "front", "garage", "gate",  "gift",
    "heavy",  "hold",  "home",  "knock",  "late",   "leave",   "lobby", "locker", "night", "noon",
    "office", "only",  "paper", "parcel", "porch",  "promo",   "quiet", "repeat", "ring",  "rush",
    "safe",   "shed",  "side",  "sign",   "stairs", "text",    "wrap",  "yard"};

bool IsOrders(const GeneratorOptions& options) {
  return options.columns == 0 && options.value_size == 0;
}
size_t ColumnCount(const GeneratorOptions& options) {
  return options.columns == 0 ? 8 : options.columns;
}

class Generator {
 public:
  explicit Generator(const GeneratorOptions& options) : options_(options) {
    while (prefix_.size() < options.key_prefix)
      prefix_ += "com.example.shop/tenants/0042/regions/europe-west/orders/by-id/";
    prefix_.resize(options.key_prefix);
  }

  Status Run(OutputStream& out) {
    const char separator = options_.csv ? ',' : '\t';
    for (uint64_t row = 0; row < options_.rows; ++row) {
      Print("{}{:016x}", prefix_, Key(row));
      if (IsOrders(options_)) OrderFields(separator);
      for (size_t i = 0; !IsOrders(options_) && i < ColumnCount(options_); ++i) Value(separator);
      out_.push_back('\n');
      if (out_.size() < kMiB && row + 1 < options_.rows) continue;
      HB_TRY(CheckInterrupt());
      HB_TRY(out.Write({out_.data(), out_.size()}));
      out_.clear();
    }
    return {};
  }

 private:
  // Next never repeats a value, so random keys are distinct. Make each draw in a statement of its
  // own, since C++ evaluates arguments in no fixed order.
  uint64_t Next() { return SplitMix(options_.seed, draws_++); }
  uint64_t Below(uint64_t n) { return Next() % n; }
  std::string_view Pick(Words words) { return words.begin()[Below(words.size())]; }

  template <typename... Args>
  void Print(std::format_string<const Args&...> format, const Args&... args) {
    std::format_to(std::back_inserter(out_), format, args...);
  }
  void Text(std::string_view text) { out_.append(text); }

  uint64_t Key(uint64_t row) {
    const uint64_t step = UINT64_MAX / options_.rows;
    const uint64_t rank = options_.key_order == KeyOrder::kReversed ? options_.rows - 1 - row : row;
    const uint64_t even =
        options_.key_order == KeyOrder::kRandom ? Next() : rank * step + Below(step);
    if (options_.skew == 0) return even;
    // The low bits keep the keys distinct, and keep random keys unordered.
    constexpr int kLowBits = 40;
    const double place =
        std::pow(std::ldexp(static_cast<double>(even >> 11), -53), 1 + options_.skew);
    const uint64_t low = options_.key_order == KeyOrder::kRandom ? row * 0x9e3779b97f4a7c15 : rank;
    return static_cast<uint64_t>(std::ldexp(place, 64 - kLowBits)) << kLowBits |
           low % (uint64_t{1} << kLowBits);
  }

  // Appends a value of words and random hex digits, or of decimal digits if it is under 8 bytes.
  void Value(char separator) {
    out_.push_back(separator);
    const size_t size = options_.value_size == 0 ? 16 : options_.value_size;
    const size_t end = out_.size() + size;
    while (out_.size() < end) {
      if (size >= 8) Text(Pick(kNoteWords));
      size >= 8 ? Print(" {:04x} ", Below(1 << 16)) : Print("{}", Below(10));
    }
    out_.resize(end);
  }

  // customer, city, status, amount, date, qty, note, sku.
  void OrderFields(char tab) {
    Print("{}cust-{:06}", tab, Below(1'000'000));
    Print("{}{}", tab, Pick(kCities));
    Print("{}{}", tab, Pick(kStatuses));
    const uint64_t cents = Below(100'000);
    Print("{}{}.{:02}", tab, cents / 100, cents % 100);
    const uint64_t month = 2020 * 12 + Below(5 * 12);
    Print("{}{}-{:02}-{:02}", tab, month / 12, month % 12 + 1, Below(28) + 1);
    Print("{}{}{}", tab, Below(20) + 1, tab);
    Note(/*csv=*/tab == ',');
    Print("{}SKU-{:06}", tab, Below(1'000'000));
  }

  // In CSV, half of the notes hold a comma, quotes or a newline.
  void Note(bool csv) {
    const std::string_view first = Pick(kNoteWords);
    const std::string_view second = Pick(kNoteWords);
    const uint64_t style = Below(8);
    if (!csv || style >= 4) {
      Print("{} {}", first, second);
    } else if (style >= 2) {
      Print("\"{},{}\"", first, second);
    } else if (style == 1) {
      Print("\"{} \"\"{}\"\"\"", first, second);
    } else {
      Print("\"{}\n{}\"", first, second);
    }
  }

  const GeneratorOptions& options_;
  uint64_t draws_ = 0;
  std::string prefix_;
  std::string out_;
};

}  // namespace

Status GenerateRecords(const GeneratorOptions& options, OutputStream& out) {
  if (ColumnCount(options) * std::max<size_t>(options.value_size, 1) > 256 * kMiB ||
      options.columns > kMiB || options.value_size > 256 * kMiB ||
      options.key_prefix + 16 > kMaxRowSize) {
    return UsageError(
        "such a record is over the limit of 256 MiB, or its key over that of {} bytes",
        kMaxRowSize);
  }
  return Generator(options).Run(out);
}

std::string GeneratedColumns(const GeneratorOptions& options) {
  if (IsOrders(options))
    return "HBASE_ROW_KEY,d:customer,d:city,d:status,d:amount,d:date,d:qty,d:note,d:sku";
  std::string columns = "HBASE_ROW_KEY";
  for (size_t i = 0; i < ColumnCount(options); ++i) columns += StrFormat(",d:c{}", i);
  return columns;
}

}  // namespace hbulk
