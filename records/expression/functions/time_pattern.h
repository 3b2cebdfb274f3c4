#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/expression/times.h"

namespace hbulk {

// A pattern of Java's DateTimeFormatter, such as "dd/MMM/yyyy HH:mm", with English names and in
// UTC. Thread-safe.
class TimePattern {
 public:
  static Result<TimePattern> ForPrinting(std::string_view pattern);
  // The pattern must have a whole date, and must leave no doubt about the time.
  static Result<TimePattern> ForReading(std::string_view pattern);

  void Print(const Moment& moment, Buffer& out) const;

  // Returns the seconds since 1970, or nothing if the text does not match.
  std::optional<int64_t> Read(std::string_view text) const;

 private:
  // A run of one letter, or else literal text.
  struct Piece {
    bool is_number() const;

    char letter = 0;
    size_t count = 0;
    std::string text;
  };

  bool Has(char letter) const;
  static std::optional<int64_t> TakeValue(const Piece& piece, std::string_view& text);

  std::vector<Piece> pieces_;
};

}  // namespace hbulk
