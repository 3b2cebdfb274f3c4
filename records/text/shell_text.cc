#include "records/text/shell_text.h"

#include <ctime>

#include "base/format.h"
#include "base/text.h"

namespace hbulk {
namespace {

// As Java's LocalDateTime prints itself: without a zone, and without parts that are zero.
std::string LocalTime(int64_t timestamp) {
  const std::time_t seconds = timestamp / 1000;
  const int64_t millis = timestamp % 1000;
  std::tm time{};
  if (timestamp < 0 || localtime_r(&seconds, &time) == nullptr) return std::to_string(timestamp);
  const int year = time.tm_year + 1900;
  std::string text = StrFormat("{}{}-{:02}-{:02}T{:02}:{:02}", year > 9999 ? "+" : "", year,
                               time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min);
  if (time.tm_sec != 0 || millis != 0) text += StrFormat(":{:02}", time.tm_sec);
  if (millis != 0) text += StrFormat(".{:03}", millis);
  return text;
}

}  // namespace

void ShellPrinter::Append(const Cell& cell, Buffer& out) {
  if (time_.empty() || timestamp_ != cell.timestamp) {
    timestamp_ = cell.timestamp;
    time_ = LocalTime(timestamp_);
  }
  constexpr size_t kFixedRoom = 128;
  char* to = out.Room(kFixedRoom + 4 * (cell.row.size() + cell.family.size() +
                                        cell.qualifier.size() + cell.value.size()));
  to = PutBytes(PutEscaped(Put(to, ' '), cell.row), " column=");
  to = PutEscaped(Put(PutEscaped(to, cell.family), ':'), cell.qualifier);
  to = PutBytes(PutBytes(to, ", timestamp="), time_);
  to = cell.type == CellType::kPut ? PutEscaped(PutBytes(to, ", value="), cell.value)
                                   : PutBytes(PutBytes(to, ", type="), CellTypeName(cell.type));
  out.SetEnd(Put(to, '\n'));
}

}  // namespace hbulk
