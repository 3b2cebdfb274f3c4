// The functions on dates and times. They work in UTC.
#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "records/expression/functions/function.h"
#include "records/expression/functions/time_pattern.h"
#include "records/value/civil_time.h"
#include "records/value/exact_text.h"

namespace hbulk {
namespace {

std::chrono::year_month_day DateIn(Value date) { return Moment{date.integer()}.date(); }

int64_t PartOfDate(std::string_view part, Value days) {
  const std::chrono::year_month_day date = DateIn(days);
  if (part == "year") return static_cast<int>(date.year());
  if (part == "month") return static_cast<unsigned>(date.month());
  if (part == "quarter") return (static_cast<unsigned>(date.month()) + 2) / 3;
  if (part == "dayofweek") return std::chrono::weekday(date).c_encoding() + 1;
  if (part != "weekofyear") return static_cast<unsigned>(date.day());
  // A week belongs to the year of its Thursday.
  const Moment thursday{days.integer() + 4 - std::chrono::weekday(date).iso_encoding()};
  return (thursday.days - DaysOf(thursday.date().year() / 1 / 1)) / 7 + 1;
}

Result<Term> BindPartOfDate(Call& call) {
  const auto part = [name = call.name](Frame&, Value date) {
    return Value::Integer(PartOfDate(name, date));
  };
  return Strict(IntType(), part, call[0]);
}

// A string may be a time of day alone.
Result<Term> BindPartOfTime(Call& call) {
  const auto read = [](Frame& frame, Value value) {
    const std::string_view text = TrimAsJava(value.text());
    if (!IsTimeOfDay(text)) return TimestampOfText(frame, text);
    return TimestampOfText(frame, "1970-01-01 " + std::string(text));
  };
  HB_ASSIGN(const Term time, call[0]->type.is_text() ? Strict(TimestampType(), read, call[0])
                                                     : CastTo(call[0], TimestampType()));
  const int unit = call.name == "hour" ? 3600 : call.name == "minute" ? 60 : 1;
  const auto part = [unit](Frame&, Value value) {
    return Value::Integer(Moment::Of(value).seconds / unit % 60);
  };
  return Strict(IntType(), part, time);
}

Result<Term> BindToDate(Call& call) { return call[0]; }

Result<Term> BindAddDays(Call& call) {
  const auto add = [sign = call.name == "date_add" ? 1 : -1](Frame& frame, Value date, Value days) {
    return MakeDate(
        frame, date.integer() + sign * std::clamp<int64_t>(days.integer(), INT32_MIN, INT32_MAX));
  };
  return Strict(DateType(), add, call[0], call[1]);
}

Value DaysBetween(Frame& /*frame*/, Value end, Value start) {
  return Value::Integer(end.integer() - start.integer());
}

Value DateAsString(Frame& frame, std::chrono::year_month_day date) {
  if (date.year() == std::chrono::year(0))
    return frame.Fail(InputError("Hive would print a date in the year 0 as one in the year 1"));
  const Value days = MakeDate(frame, DaysOf(date));
  if (days.is_null()) return days;
  Buffer& text = frame.Draft();
  AppendAsString(days, DateType(), text);
  return frame.Keep(text.view());
}

// The last day of a month leads to the last day of the other month.
Value AddMonths(Frame& frame, Value days, Value count) {
  const std::chrono::year_month_day date = DateIn(days);
  const std::chrono::months months(std::clamp<int64_t>(count.integer(), -130'000, 130'000));
  const std::chrono::year_month_day last =
      (date.year() / date.month() + months) / std::chrono::last;
  const bool stays_last =
      date == date.year() / date.month() / std::chrono::last || date.day() > last.day();
  return DateAsString(frame, stays_last ? last : last.year() / last.month() / date.day());
}

Value LastDay(Frame& frame, Value days) {
  const std::chrono::year_month_day date = DateIn(days);
  return DateAsString(frame, date.year() / date.month() / std::chrono::last);
}

Result<Term> BindTrunc(Call& call) {
  const auto is_one_of = [&](std::string_view units) {
    return std::ranges::contains(Split(units, ' '), call.Constant(1));
  };
  const unsigned months = is_one_of("MM MON MONTH")   ? 1
                          : is_one_of("Q QUARTER")    ? 3
                          : is_one_of("YY YYYY YEAR") ? 12
                                                      : 0;
  if (months == 0) return UsageError("trunc takes 'MM', 'Q' or 'YYYY', in capitals");
  const auto first_day = [months](Frame& frame, Value days) {
    const std::chrono::year_month_day date = DateIn(days);
    const std::chrono::month first((static_cast<unsigned>(date.month()) - 1) / months * months + 1);
    return DateAsString(frame, date.year() / first / 1);
  };
  return Strict(StringType(), first_day, call[0]);
}

Result<Term> Printed(const Term& timestamp, std::string_view pattern) {
  HB_ASSIGN(const TimePattern printer, TimePattern::ForPrinting(pattern));
  const auto print = [printer](Frame& frame, Value time) {
    Buffer& text = frame.Draft();
    printer.Print(Moment::Of(time), text);
    return frame.Keep(text.view());
  };
  return Strict(StringType(), print, timestamp);
}

Result<Term> BindDateFormat(Call& call) { return Printed(call[0], call.Constant(1)); }

Result<Term> BindFromUnixtime(Call& call) {
  const auto time = [](Frame& frame, Value seconds) {
    return MakeTimestamp(frame, seconds.integer());
  };
  return Printed(Strict(TimestampType(), time, call[0]), call.Constant(1, "yyyy-MM-dd HH:mm:ss"));
}

Result<Term> BindNow(Call& call) {
  const auto [seconds, millis] = DivideDown(call.scope.now_millis, 1000);
  Frame frame(kKiB);
  const Term now = ConstantTerm(TimestampType(), MakeTimestamp(frame, seconds, millis * 1'000'000));
  return call.name == "current_date" ? CastTo(now, DateType()) : now;
}

Value UnixSecondsOfText(Frame& frame, Value value) {
  const std::string_view text = TrimAsJava(value.text());
  const std::optional<CivilTime> time = CivilTime::Parse(text);
  if (time && time->time_mark == ' ' && !time->offset_minutes && !text.contains(',') &&
      std::ranges::count(text, ':') == 2) {
    return Value::Integer(DivideDown(time->ToMillis(), 1000).first);
  }
  if (DateOfText(frame, text).is_null()) return {};
  return frame.Fail(
      InputError("{} is not a time like 2024-05-17 09:30:00; give unix_timestamp a pattern for it",
                 Quote(text)));
}

Result<Term> BindUnixTimestamp(Call& call) {
  if (call.size() == 0) {
    HB_ASSIGN(call.arguments.emplace_back(), BindNow(call));
  }
  if (!call[0]->type.is_text()) {
    HB_ASSIGN(const Term time, CastTo(call[0], TimestampType()));
    const auto seconds = [](Frame&, Value value) {
      return Value::Integer(Moment::Of(value).unix_seconds());
    };
    return Strict(BigintType(), seconds, time);
  }
  if (call.size() == 1) return BindStrict<BigintType, UnixSecondsOfText>(call);
  HB_ASSIGN(const TimePattern reader, TimePattern::ForReading(call.Constant(1)));
  const auto read = [reader](Frame&, Value text) {
    return reader.Read(text.text()).transform(Value::Integer).value_or(Value());
  };
  return Strict(BigintType(), read, call[0]);
}

// Java takes an unknown zone for UTC, and has short names of its own, such as PST.
Result<const std::chrono::time_zone*> FindZone(std::string_view name) try {
  if (name.contains('/') || name == "UTC" || name == "GMT") return std::chrono::locate_zone(name);
  return UsageError("name the time zone {} by its region, such as 'Europe/Lisbon'", Quote(name));
} catch (const std::runtime_error&) {
  return UsageError("there is no time zone {}; check its spelling, and install tzdata",
                    Quote(name));
}

Result<Term> BindZoneShift(Call& call) {
  HB_ASSIGN(const std::chrono::time_zone* const zone, FindZone(call.Constant(1)));
  const auto shift = [zone, to_utc = call.name[0] == 't'](Frame& frame, Value time) {
    const Moment moment = Moment::Of(time);
    if (moment.days < 0)
      return frame.Fail(
          InputError("the rules of time zones before 1970 differ from one machine to another"));
    const std::chrono::seconds seconds(moment.unix_seconds());
    // A local time that a change of the clocks skips or repeats has the earlier offset.
    const std::chrono::seconds shifted =
        to_utc ? seconds - zone->get_info(std::chrono::local_seconds(seconds)).first.offset
               : seconds + zone->get_info(std::chrono::sys_seconds(seconds)).offset;
    return MakeTimestamp(frame, shifted.count(), moment.nanos);
  };
  return Strict(TimestampType(), shift, call[0]);
}

constexpr auto kTimeFunctions = std::to_array<Function>({
    {"year,quarter,month,day,dayofmonth,dayofweek,weekofyear", "D", BindPartOfDate},
    {"hour,minute,second", "x", BindPartOfTime},
    {"to_date", "D", BindToDate},
    {"date_add,date_sub", "Di", BindAddDays},
    {"datediff", "DD", BindStrict<IntType, DaysBetween>},
    {"add_months", "Di", BindStrict<StringType, AddMonths>},
    {"last_day", "D", BindStrict<StringType, LastDay>},
    {"trunc", "Dc", BindTrunc},
    {"date_format", "Tc", BindDateFormat},
    {"from_unixtime", "i?c", BindFromUnixtime},
    {"unix_timestamp,to_unix_timestamp", "?xc", BindUnixTimestamp},
    {"from_utc_timestamp,to_utc_timestamp", "Tc", BindZoneShift},
    {"current_date,current_timestamp", "", BindNow},
});

}  // namespace

std::span<const Function> TimeFunctions() { return kTimeFunctions; }

}  // namespace hbulk
