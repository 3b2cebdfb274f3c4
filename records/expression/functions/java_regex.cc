#include "records/expression/functions/java_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cctype>

#include "base/text.h"
#include "records/expression/utf8.h"

namespace hbulk {
namespace {

constexpr uint32_t kMaxGroups = 99;

// Rewrites a pattern from Java's syntax into PCRE2's. It takes only what it knows to be the same.
class PatternTranslator {
 public:
  explicit PatternTranslator(std::string_view pattern) : rest_(pattern) {}

  Result<std::string> Run() {
    TakeFlags();
    while (!rest_.empty()) {
      const std::string_view start = rest_;
      if (!(in_class_ ? TakeInClass() : TakeOutsideClass()))
        return UsageError("hbulk lacks {} in a regular expression", Quote(start.substr(0, 12)));
    }
    return out_;
  }

  bool ignores_case() const { return ignores_case_; }

 private:
  bool Take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  bool Copy(size_t size) {
    out_ += rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }

  // Java ignores the case of ASCII letters alone.
  bool CopyLiteral() {
    return (!ignores_case_ || static_cast<uint8_t>(rest_[0]) < 0x80) && Copy(1);
  }

  bool Write(std::string_view text) {
    out_ += text;
    return true;
  }

  void TakeFlags() {
    for (const std::string_view flags : {"(?i)", "(?s)", "(?is)", "(?si)"}) {
      if (!Take(flags)) continue;
      ignores_case_ = ignores_case_ || flags.contains('i');
      dot_takes_all_ = dot_takes_all_ || flags.contains('s');
      out_ += flags;
    }
  }

  bool TakeOutsideClass() {
    if (Take("\\")) return TakeEscape();
    if (Take(".")) return Write(dot_takes_all_ ? "." : R"([^\n\r\x{85}\x{2028}\x{2029}])");
    if (Take("$")) return Write(R"((?=(?:\r\n|(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}])?\z))");
    if (rest_[0] == '[') {
      in_class_ = true;
      Copy(rest_.starts_with("[^") ? 2 : 1);
      return !rest_.starts_with(']') && !rest_.starts_with(':') && !rest_.starts_with('=') &&
             (!Take(".") || Write("\\."));
    }
    if (rest_.starts_with("(?") || rest_.starts_with("(*")) {
      for (const std::string_view group : {"(?:", "(?=", "(?!", "(?>", "(?<"}) {
        if (rest_.starts_with(group)) return Copy(group.size());
      }
      return false;
    }
    if (rest_[0] == '{' && (rest_.size() < 2 || rest_[1] < '0' || rest_[1] > '9')) return false;
    return CopyLiteral();
  }

  bool TakeInClass() {
    if (Take("\\")) return TakeEscape();
    if (rest_[0] == '[' || rest_.starts_with("&&")) return false;
    in_class_ = rest_[0] != ']';
    return CopyLiteral();
  }

  // The backslash has been taken.
  bool TakeEscape() {
    if (rest_.empty()) return false;
    const char letter = rest_[0];
    if (std::isalnum(static_cast<uint8_t>(letter)) == 0) return Write("\\") && CopyLiteral();
    if (letter == 'p' || letter == 'P') return TakeProperty();
    if (letter == 'u' || letter == 'x') return TakeCode(letter == 'u' ? 4 : 2);
    if (Take("Q")) {
      const size_t size = std::min(rest_.find("\\E"), rest_.size());
      Write("\\Q");
      for (size_t i = 0; i < size; ++i) {
        if (!CopyLiteral()) return false;
      }
      Take("\\E");
      return Write("\\E");
    }
    const std::string_view known = in_class_ ? "dDsSwWhHtnrfae" : "dDsSwWhHtnrfaebBAz123456789";
    const bool is_long_number =
        letter <= '9' && rest_.size() > 1 && std::isdigit(static_cast<uint8_t>(rest_[1])) != 0;
    if (!known.contains(letter) || is_long_number || (letter <= '9' && ignores_case_)) return false;
    Write("\\");
    Copy(1);
    // Java takes a hyphen after a class such as \w for itself.
    return !in_class_ || !std::string_view("dDsSwWhH").contains(letter) || !Take("-") ||
           Write("\\-");
  }

  bool TakeCode(size_t digit_count) {
    const std::string_view digits = rest_.substr(1, digit_count);
    uint32_t code = 0;
    if (digits.size() < digit_count ||
        std::from_chars(digits.begin(), digits.end(), code, 16).ptr != digits.end())
      return false;
    rest_.remove_prefix(1 + digit_count);
    return (!ignores_case_ || code < 0x80) && Write(StrFormat("\\x{{{}}}", digits));
  }

  bool TakeProperty() {
    const bool is_negated = rest_[0] == 'P';
    const size_t end = rest_.find('}');
    if (ignores_case_ || end == std::string_view::npos || rest_[1] != '{') return false;
    const std::string_view name = rest_.substr(2, end - 2);
    if (std::ranges::contains(Split("L Lu Ll M N Nd P S Z Cc", ' '), name))
      return Write("\\") && Copy(end + 1);
    constexpr std::string_view kPosix =
        "Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space";
    if (!std::ranges::contains(Split(kPosix, ' '), name)) return false;
    rest_.remove_prefix(end + 1);
    const std::string posix = StrFormat("[:{}{}:]", is_negated ? "^" : "", ToLower(name));
    return Write(in_class_ ? posix : "[" + posix + "]");
  }

  std::string_view rest_;
  std::string out_;
  bool in_class_ = false;
  bool ignores_case_ = false;
  bool dot_takes_all_ = false;
};

}  // namespace

Result<std::shared_ptr<const JavaRegex>> JavaRegex::Compile(std::string_view pattern) {
  PatternTranslator translator(pattern);
  HB_ASSIGN(const std::string translated, translator.Run());
  auto regex = std::make_shared<JavaRegex>();
  regex->ignores_case_ = translator.ignores_case();
  int error = 0;
  size_t place = 0;
  regex->code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated.data()),
                                   translated.size(), PCRE2_UTF, &error, &place, nullptr),
                     pcre2_code_free);
  if (regex->code_ == nullptr) {
    std::array<PCRE2_UCHAR, 200> reason{};
    pcre2_get_error_message(error, reason.data(), reason.size());
    return UsageError("{} is not a regular expression: {}", Quote(pattern),
                      reinterpret_cast<const char*>(reason.data()));
  }
  pcre2_pattern_info(regex->code_.get(), PCRE2_INFO_CAPTURECOUNT, &regex->group_count_);
  if (regex->group_count_ > kMaxGroups)
    return UsageError("a regular expression may have at most {} groups", kMaxGroups);
  // Where this fails, PCRE2 interprets the pattern.
  pcre2_jit_compile(regex->code_.get(), PCRE2_JIT_COMPLETE);
  return std::shared_ptr<const JavaRegex>(regex);
}

bool JavaRegex::Matcher::Find() {
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(kMaxGroups + 1, nullptr), &pcre2_match_data_free);
  const auto fail = [&](std::string_view reason) {
    frame_.Fail(InputError("the regular expression {} {}", reason, Quote(text_)));
    return false;
  };
  std::string_view rest = text_;
  if (bounds_ != nullptr) {
    rest.remove_prefix(bounds_[1]);
    // After an empty match, Java moves on by one of its chars.
    if (bounds_[0] == bounds_[1]) {
      if (rest.empty()) return false;
      if (StartsSurrogatePair(TakeCharacter(rest)[0]))
        return fail("would cut a character in half in");
    }
  } else if (regex_.ignores_case_ && (text_.contains("\u212A") || text_.contains("\u017F"))) {
    return fail("cannot ignore the case of a letter in");
  }
  const auto search = [&](uint32_t options) {
    return pcre2_match(regex_.code_.get(), reinterpret_cast<PCRE2_SPTR>(text_.data()), text_.size(),
                       text_.size() - rest.size(), PCRE2_NO_UTF_CHECK | options, match.get(),
                       nullptr);
  };
  int found = search(0);
  // Compiled code has a small stack, and the interpreter uses the heap.
  if (found == PCRE2_ERROR_JIT_STACKLIMIT) found = search(PCRE2_NO_JIT);
  if (found < 0) return found != PCRE2_ERROR_NOMATCH && fail("takes too many steps on");
  bounds_ = pcre2_get_ovector_pointer(match.get());
  return true;
}

std::string_view JavaRegex::Matcher::Group(size_t number) const {
  const size_t start = bounds_[2 * number];
  return start == PCRE2_UNSET ? std::string_view()
                              : text_.substr(start, bounds_[2 * number + 1] - start);
}

}  // namespace hbulk
