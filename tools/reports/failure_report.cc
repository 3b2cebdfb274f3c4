#include "tools/reports/failure_report.h"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace hbulk {
namespace {

const char* KindOf(Status::Code code) {
  switch (code) {
    using enum Status::Code;
    case kUsage:
      return "usage";
    case kBadInput:
    case kConflict:
      return "input";
    case kCorrupt:
      return "corrupt";
    case kUnsupported:
      return "unsupported";
    case kInterrupted:
      return "interrupted";
    case kNotFound:
      return "not_found";
    case kExists:
      return "exists";
    case kDenied:
      return "denied";
    case kUnavailable:
    case kNoReply:
      return "unavailable";
    case kPartial:
      return "partial";
    default:
      return "io";
  }
}

// Removes "FILE, line N: " or "FILE, row N: " from the front of `text`, and notes it in `failure`.
void TakePlace(std::string_view& text, Json& failure) {
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const size_t comma = std::min(first_line.find(", line "), first_line.find(", row "));
  if (comma == std::string_view::npos) return;
  const size_t digits = first_line.find(' ', comma + 2) + 1;
  const size_t end = first_line.find(": ", digits);
  const auto line = ParseInteger<uint64_t>(first_line.substr(digits, end - digits));
  if (!line || end == std::string_view::npos) return;
  failure["file"] = text.substr(0, comma);
  failure["line"] = *line;
  text.remove_prefix(end + 2);
}

// Where the cause ends: at the first line's first semicolon that is not in a user's quoted text.
size_t EndOfCause(std::string_view text) {
  const size_t end = std::min(text.find('\n'), text.size());
  for (size_t at = 0; at < end; ++at) {
    if (text.substr(at).starts_with("; ")) return at;
    const bool opens_quote = text[at] == '\'' && (at == 0 || text[at - 1] == ' ');
    if (const size_t close = opens_quote ? text.find('\'', at + 1) : end; close < end) at = close;
  }
  return end;
}

}  // namespace

int ExitStatusOf(const Status& failure) {
  switch (failure.code()) {
    case Status::Code::kUsage:
      return 2;
    case Status::Code::kPartial:
      return 3;
    case Status::Code::kDifferent:
      return 4;
    default:
      return 1;
  }
}

Json FailureAsJson(const Status& failure) {
  Json json = {{"kind", KindOf(failure.code())},
               {"message", failure.message()},
               {"file", nullptr},
               {"line", nullptr}};
  std::string_view text = failure.message();
  TakePlace(text, json);
  const size_t end = EndOfCause(text);
  json["cause"] = text.substr(0, end);
  json["cure"] = end == text.size() ? Json() : Json(Trim(text.substr(end + 1)));
  return {{"error", std::move(json)}};
}

void PrintFailure(const Status& failure) {
  if (PrintsEvents()) {
    PrintEvent(FailureAsJson(failure));
  } else {
    std::fprintf(stderr, "hbulk: %s\n", Printable(failure.message()).c_str());
  }
}

}  // namespace hbulk
