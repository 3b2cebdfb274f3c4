#include "records/expression/functions/time_pattern.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace hbulk {
namespace {

constexpr auto kMonthNames =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
constexpr auto kDayNames = std::to_array<std::string_view>(
    {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"});
constexpr auto kHalvesOfDay = std::to_array<std::string_view>({"AM", "PM"});

bool IsKnownRun(std::string_view run) {
  constexpr std::string_view kRuns =
      "yyyy yy M MM MMM MMMM d dd D H HH h hh m mm s ss a E EEE EEEE Z X XX XXX";
  return std::ranges::contains(Split(kRuns, ' '), run) || (run[0] == 'S' && run.size() <= 9);
}

void AppendPadded(int64_t number, size_t least_digits, Buffer& out) {
  std::array<char, 20> digits{};
  const std::string_view text(digits.begin(),
                              std::to_chars(digits.begin(), digits.end(), number).ptr);
  for (size_t size = text.size(); size < least_digits; ++size) out.Push('0');
  out.Append(text);
}

// A name is whole for a run of four letters, and otherwise has three.
std::string_view NameForRun(std::string_view name, size_t count) {
  return count == 4 ? name : name.substr(0, 3);
}

bool TakeInAnyCase(std::string_view wanted, std::string_view& text) {
  if (ToLower(text.substr(0, wanted.size())) != ToLower(wanted)) return false;
  text.remove_prefix(wanted.size());
  return true;
}

std::optional<int64_t> TakeName(std::span<const std::string_view> names, size_t count,
                                std::string_view& text) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (TakeInAnyCase(NameForRun(names[i], count), text)) return i;
  }
  return std::nullopt;
}

std::optional<int64_t> TakeNumber(size_t least_digits, size_t most_digits, std::string_view& text) {
  const size_t size = std::min({text.find_first_not_of("0123456789"), text.size(), most_digits});
  if (size < least_digits) return std::nullopt;
  return ParseInteger<int64_t>(std::exchange(text, text.substr(size)).substr(0, size));
}

// Returns seconds. Z is +0200, X is +02 or +0200, XX is +0200, and XXX is +02:00.
std::optional<int64_t> TakeOffset(char letter, size_t count, std::string_view& text) {
  if (letter == 'X' && TakeInAnyCase("Z", text)) return 0;
  const int sign = TakeInAnyCase("+", text) ? 1 : TakeInAnyCase("-", text) ? -1 : 0;
  const std::optional<int64_t> hours = TakeNumber(2, 2, text);
  if (sign == 0 || !hours || (count == 3 && !TakeInAnyCase(":", text))) return std::nullopt;
  const int64_t minutes = TakeNumber(2, 2, text).value_or(letter == 'X' && count == 1 ? 0 : 60);
  if (minutes > 59 || *hours * 60 + minutes > int64_t{18} * 60) return std::nullopt;
  return sign * (*hours * 60 + minutes) * 60;
}

}  // namespace

bool TimePattern::Piece::is_number() const {
  return std::string_view("ydDHhmsS").contains(letter) || (letter == 'M' && count < 3);
}

bool TimePattern::Has(char letter) const {
  return std::ranges::contains(pieces_, letter, &Piece::letter);
}

Result<TimePattern> TimePattern::ForPrinting(std::string_view pattern) {
  TimePattern parsed;
  bool is_quoted = false;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char first = rest[0];
    size_t size = 1;
    if (rest.starts_with("''")) {
      size = 2;
      parsed.pieces_.push_back({.text = "'"});
    } else if (first == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || (std::isalpha(static_cast<uint8_t>(first)) == 0 &&
                             !std::string_view("[]{}#").contains(first))) {
      parsed.pieces_.push_back({.text = {first}});
    } else {
      size = std::min(rest.find_first_not_of(first), rest.size());
      if (!IsKnownRun(rest.substr(0, size))) {
        return UsageError(
            "hbulk lacks {} in a pattern for times{}", Quote(rest.substr(0, size)),
            first == 'Y' ? "; that is the year of the week, and yyyy is the year" : "");
      }
      parsed.pieces_.push_back({first, size});
    }
    rest.remove_prefix(size);
  }
  if (is_quoted) return UsageError("a quote in the pattern {} is never closed", Quote(pattern));
  return parsed;
}

Result<TimePattern> TimePattern::ForReading(std::string_view pattern) {
  HB_ASSIGN(TimePattern parsed, ForPrinting(pattern));
  const auto has = [&](char letter) { return parsed.Has(letter); };
  const auto refuse = [&](std::string_view reason) {
    return UsageError("hbulk cannot read times with the pattern {}; {}", Quote(pattern), reason);
  };
  if (!has('y') || !has('M') || !has('d') || has('D'))
    return refuse("give the year, the month and the day, as in yyyy-MM-dd");
  if (has('h') != has('a') || (has('h') && has('H')))
    return refuse("write the hour as HH, or as hh with a for AM and PM");
  if ((has('m') && !has('H') && !has('h')) || (has('s') && !has('m')) || (has('S') && !has('s')))
    return refuse("give every unit of time from the hour down to the finest");
  for (size_t i = 0; i < parsed.pieces_.size(); ++i) {
    const Piece& piece = parsed.pieces_[i];
    if (piece.letter != 0 && std::ranges::count(parsed.pieces_, piece.letter, &Piece::letter) > 1)
      return refuse("give each part once");
    if (i > 0 && piece.is_number() && parsed.pieces_[i - 1].is_number() &&
        std::min(piece.count, parsed.pieces_[i - 1].count) == 1)
      return refuse("where numbers touch, give each its full width, as in yyyyMMdd");
  }
  return parsed;
}

void TimePattern::Print(const Moment& moment, Buffer& out) const {
  const std::chrono::year_month_day date = moment.date();
  const int64_t hour = moment.seconds / 3600;
  // The letter y counts years within an era, so the year 0 is the year 1 before Christ.
  const int year = std::max(static_cast<int>(date.year()), 1);
  const auto month = static_cast<unsigned>(date.month());
  for (const auto& [letter, count, text] : pieces_) {
    switch (letter) {
      case 'y':
        AppendPadded(count == 2 ? year % 100 : year, count, out);
        break;
      case 'M':
        count < 3 ? AppendPadded(month, count, out)
                  : out.Append(NameForRun(kMonthNames[month - 1], count));
        break;
      case 'd':
        AppendPadded(static_cast<unsigned>(date.day()), count, out);
        break;
      case 'D':
        AppendPadded(moment.days - DaysOf(date.year() / 1 / 1) + 1, count, out);
        break;
      case 'E':
        out.Append(NameForRun(kDayNames[std::chrono::weekday(date).c_encoding()], count));
        break;
      case 'H':
      case 'h':
        AppendPadded(letter == 'H' ? hour : (hour + 11) % 12 + 1, count, out);
        break;
      case 'a':
        out.Append(kHalvesOfDay[hour / 12]);
        break;
      case 'm':
      case 's':
        AppendPadded(moment.seconds / (letter == 'm' ? 60 : 1) % 60, count, out);
        break;
      case 'S':
        AppendPadded(moment.nanos / static_cast<int64_t>(PowerOfTen(9 - count)), count, out);
        break;
      default:
        out.Append(letter == 'Z' ? "+0000" : letter == 'X' ? "Z" : std::string_view(text));
    }
  }
}

std::optional<int64_t> TimePattern::TakeValue(const Piece& piece, std::string_view& text) {
  const auto& [letter, count, literal] = piece;
  if (piece.is_number()) {
    const auto number = TakeNumber(count, count == 1 && letter != 'S' ? 18 : count, text);
    return number && letter == 'y' && count == 2 ? *number + 2000 : number;
  }
  if (letter == 'M')
    return TakeName(kMonthNames, count, text).transform([](int64_t i) { return i + 1; });
  if (letter == 'E') return TakeName(kDayNames, count, text);
  if (letter == 'a') return TakeName(kHalvesOfDay, count, text);
  if (letter != 0) return TakeOffset(letter, count, text);
  return TakeInAnyCase(literal, text) ? std::optional(0) : std::nullopt;
}

std::optional<int64_t> TimePattern::Read(std::string_view text) const {
  std::array<int64_t, 'z'> values{};  // By letter.
  for (const Piece& piece : pieces_) {
    const std::optional<int64_t> value = TakeValue(piece, text);
    if (!value) return std::nullopt;
    values[static_cast<uint8_t>(piece.letter)] = *value;
  }
  const int64_t hour = values['H'] + values['h'] % 12 + 12 * values['a'];
  const bool is_end_of_day = hour == 24 && values['m'] == 0 && values['s'] == 0 && values['S'] == 0;
  if (!text.empty() || values['y'] == 0 || values['M'] < 1 || values['M'] > 12 || values['d'] < 1 ||
      values['d'] > 31 || (hour > 23 && !is_end_of_day) || values['h'] > 12 || values['m'] > 59 ||
      values['s'] > 59) {
    return std::nullopt;
  }
  // Java takes a day past the end of its month for the month's last day.
  const auto month =
      std::chrono::year(static_cast<int>(values['y'])) / static_cast<int>(values['M']);
  const int64_t days =
      std::min(DaysOf(month / 1) + values['d'] - 1, DaysOf(month / std::chrono::last));
  const std::chrono::weekday weekday{std::chrono::sys_days(std::chrono::days(days))};
  if (Has('E') && weekday.c_encoding() != values['E']) return std::nullopt;
  return days * kSecondsInADay + (hour * 60 + values['m']) * 60 + values['s'] - values['Z'] -
         values['X'];
}

}  // namespace hbulk
