// Writes a benchmark input to standard output. The bytes depend on the
// arguments alone, so that timings from different machines are of the same job.

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <string_view>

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

class Generator {
 public:
  Generator(uint64_t rows, uint64_t seed) : rows_(rows), state_(seed) {}

  // Writes every row with `shape`. Returns false if the output failed.
  bool Run(void (Generator::*shape)()) {
    for (row_ = 0; row_ < rows_; ++row_) {
      (this->*shape)();
      out_.push_back('\n');
      if (out_.size() >= kFlushBytes && !Flush()) return false;
    }
    return Flush() && std::fflush(stdout) == 0;
  }

  void Orders() {
    Key(Next());
    OrderFields('\t');
  }

  void LongKeys() {
    Text("com.example.shop/tenants/0042/regions/europe-west/orders/by-id/");
    Orders();
  }

  void Sorted() {
    const uint64_t step = UINT64_MAX / rows_;
    Key(row_ * step + Below(step));
    OrderFields('\t');
  }

  void TinyColumns() {
    Key(Next());
    for (int i = 0; i < 100; ++i) Print(FMT_COMPILE("\t{}"), Below(100));
  }

  // One value of 4096 bytes, half words and half noise.
  void LargeValues() {
    Key(Next());
    Text("\t");
    const size_t end = out_.size() + 4096;
    while (out_.size() < end) {
      Text(Pick(kNoteWords));
      Print(FMT_COMPILE(" {:04x} "), Below(1 << 16));
    }
    out_.resize(end);
  }

  void QuotedCsv() {
    Key(Next());
    OrderFields(',');
  }

 private:
  static constexpr size_t kFlushBytes = 1 << 20;

  // SplitMix64. It repeats no value, so random keys are distinct. Each draw
  // is a statement of its own, as arguments are evaluated in no fixed order.
  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  uint64_t Below(uint64_t n) { return Next() % n; }
  std::string_view Pick(Words words) { return words.begin()[Below(words.size())]; }

  template <typename Format, typename... Args>
  void Print(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(out_), format, args...);
  }
  void Text(std::string_view text) { out_.append(text); }
  void Key(uint64_t key) { Print(FMT_COMPILE("{:016x}"), key); }

  // customer, city, status, amount, date, qty, note, sku.
  void OrderFields(char tab) {
    Print(FMT_COMPILE("{}cust-{:06}"), tab, Below(1'000'000));
    Print(FMT_COMPILE("{}{}"), tab, Pick(kCities));
    Print(FMT_COMPILE("{}{}"), tab, Pick(kStatuses));
    const uint64_t cents = Below(100'000);
    Print(FMT_COMPILE("{}{}.{:02}"), tab, cents / 100, cents % 100);
    const uint64_t month = 2020 * 12 + Below(5 * 12);
    Print(FMT_COMPILE("{}{}-{:02}-{:02}"), tab, month / 12, month % 12 + 1, Below(28) + 1);
    Print(FMT_COMPILE("{}{}{}"), tab, Below(20) + 1, tab);
    Note(/*csv=*/tab == ',');
    Print(FMT_COMPILE("{}SKU-{:06}"), tab, Below(1'000'000));
  }

  // In CSV, half of the notes hold a comma, quotes or a newline.
  void Note(bool csv) {
    const std::string_view first = Pick(kNoteWords);
    const std::string_view second = Pick(kNoteWords);
    const uint64_t style = Below(8);
    if (!csv || style >= 4) {
      Print(FMT_COMPILE("{} {}"), first, second);
    } else if (style >= 2) {
      Print(FMT_COMPILE("\"{},{}\""), first, second);
    } else if (style == 1) {
      Print(FMT_COMPILE("\"{} \"\"{}\"\"\""), first, second);
    } else {
      Print(FMT_COMPILE("\"{}\n{}\""), first, second);
    }
  }

  bool Flush() {
    const size_t size = out_.size();
    const size_t written = std::fwrite(out_.data(), 1, size, stdout);
    out_.clear();
    return written == size;
  }

  const uint64_t rows_;
  uint64_t state_;
  uint64_t row_ = 0;
  fmt::memory_buffer out_;
};

struct Shape {
  std::string_view name;
  void (Generator::*write_row)();
};

constexpr std::array kShapes = {
    Shape{"orders", &Generator::Orders},
    Shape{"long-keys", &Generator::LongKeys},
    Shape{"sorted", &Generator::Sorted},
    Shape{"tiny-columns", &Generator::TinyColumns},
    Shape{"large-values", &Generator::LargeValues},
    Shape{"quoted-csv", &Generator::QuotedCsv},
};

bool Parse(std::string_view text, uint64_t& value) {
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end;
}

int Usage() {
  fmt::print(stderr, "Usage: hbulk_generate SHAPE ROWS [SEED] > FILE\nShapes:");
  for (const Shape& shape : kShapes) fmt::print(stderr, " {}", shape.name);
  fmt::print(stderr, "\n");
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  uint64_t rows = 0;
  uint64_t seed = 1;
  if (argc < 3 || argc > 4 || !Parse(argv[2], rows) || (argc == 4 && !Parse(argv[3], seed))) {
    return Usage();
  }
  const auto shape = std::ranges::find(kShapes, std::string_view(argv[1]), &Shape::name);
  if (shape == kShapes.end()) return Usage();
  if (!Generator(rows, seed).Run(shape->write_row)) {
    std::perror("hbulk_generate");
    return 1;
  }
  return 0;
}
