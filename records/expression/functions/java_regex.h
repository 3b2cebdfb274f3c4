#pragma once

#include <memory>
#include <string_view>

#include "records/expression/term.h"

struct pcre2_real_code_8;

namespace hbulk {

// A regular expression in Java's syntax, which PCRE2 runs. What the two read differently is either
// rewritten or refused. Thread-safe.
class JavaRegex {
 public:
  static Result<std::shared_ptr<const JavaRegex>> Compile(std::string_view pattern);

  size_t group_count() const { return group_count_; }

  // Finds the matches in one text in turn, as Java's Matcher does. A thread may use only one at a
  // time.
  class Matcher {
   public:
    // `text` must be UTF-8. A search that is too costly gives the frame a fault.
    Matcher(const JavaRegex& regex, std::string_view text, Frame& frame)
        : regex_(regex), text_(text), frame_(frame) {}

    bool Find();

    // Group 0 is the whole match. The view's data() is null if the group took no part.
    std::string_view Group(size_t number) const;

   private:
    const JavaRegex& regex_;
    std::string_view text_;
    Frame& frame_;
    const size_t* bounds_ = nullptr;  // Of the last match's groups.
  };

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
  uint32_t group_count_ = 0;
  bool ignores_case_ = false;
};

}  // namespace hbulk
