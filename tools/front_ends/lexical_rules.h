// What the grammars of Hive and Pig share: words, names, strings and comments, and a parse that
// yields Syntax or says where it failed. Each rule here skips the space before it.
#pragma once

#include <set>
#include <tao/pegtl.hpp>

#include "base/errors.h"
#include "base/text.h"
#include "tools/front_ends/script.h"

namespace hbulk::grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace): grammars are written in it.

template <size_t kSize>
struct Literal {
  // NOLINTNEXTLINE(google-explicit-constructor, modernize-avoid-c-arrays)
  constexpr Literal(const char (&text)[kSize]) { std::copy_n(text, kSize, bytes.begin()); }
  constexpr std::string_view view() const { return {bytes.data(), kSize - 1}; }
  std::array<char, kSize> bytes{};
};

template <Literal kText, size_t... kAt>
istring<kText.bytes[kAt]...> Spell(std::index_sequence<kAt...>);
template <Literal kText>
using AnyCase = decltype(Spell<kText>(std::make_index_sequence<kText.view().size()>()));

// A syntax error names the Expected rules that failed furthest into the text. A Marked rule makes a
// Syntax node.
template <Literal kText, typename... Rules>
struct Expected : seq<Rules...> {
  static constexpr std::string_view kExpected = kText.view();
};
template <Literal kText, typename... Rules>
struct Marked : seq<Rules...> {
  static constexpr std::string_view kKind = kText.view();
};

struct Space
    : star<sor<space, seq<two<'-'>, until<eolf>>, seq<string<'/', '*'>, until<string<'*', '/'>>>>> {
};
template <char kQuote>
struct Quoted : seq<one<kQuote>, until<one<kQuote>, sor<seq<one<'\\'>, any>, any>>> {};

template <Literal kKind, typename... Rules>
struct Part : seq<Space, Marked<kKind, Rules...>> {};
template <Literal kText>
struct Word : seq<Space, Expected<kText, AnyCase<kText>, not_at<identifier_other>>> {};
template <Literal... kTexts>
struct Words : seq<Word<kTexts>...> {};
template <Literal... kTexts>
struct OneOf : sor<Word<kTexts>...> {};
template <Literal kText>
struct Sign : seq<Space, Expected<kText, AnyCase<kText>>> {};

struct String : seq<Space, Expected<"a string in quotes", sor<Quoted<'\''>, Quoted<'"'>>>> {};
struct Name : seq<Space, Expected<"a name", sor<plus<identifier_other>, Quoted<'`'>>>> {};
struct DottedName : seq<Name, star<one<'.'>, Name>> {};
struct End : seq<Space, Expected<"the end", eof>> {};
template <typename Rule>
struct List : list<Rule, Sign<",">> {};
template <typename... Rules>
struct InBrackets : seq<Sign<"(">, Rules..., Sign<")">> {};

// Any one word, string or sign but ';'.
struct Token : seq<Space, sor<plus<identifier_other>, Quoted<'\''>, Quoted<'"'>, Quoted<'`'>,
                              not_one<';', '\'', '"', '`'>>> {};

template <Literal kOpen, Literal kClose>
struct Nested
    : seq<Sign<kOpen>,
          star<sor<Nested<kOpen, kClose>, seq<not_at<Sign<kOpen>>, not_at<Sign<kClose>>, Token>>>,
          Sign<kClose>> {};

struct ParseState {
  void Expect(const position& place, std::string_view what) {
    if (place.byte < furthest) return;
    if (place.byte > furthest) expected.clear();
    furthest = place.byte;
    failure = {.line = place.line, .column = place.column};
    expected.emplace(what.size() == 1 ? Quote(what) : what);
  }

  std::vector<Syntax> parts;
  size_t depth = 0;
  size_t furthest = 0;
  Syntax failure;
  std::set<std::string> expected;
};

template <typename Rule>
struct Builder : normal<Rule> {
  template <apply_mode kApply, rewind_mode kRewind, template <typename...> class Action,
            template <typename...> class Control, typename Input>
  static bool match(Input& in, ParseState& state) {  // NOLINT(readability-identifier-naming)
    constexpr size_t kMaxDepth = 1000;
    const auto start = in.iterator();
    const size_t parts_before = state.parts.size();
    const bool matched = ++state.depth < kMaxDepth &&
                         normal<Rule>::template match<kApply, kRewind, Action, Control>(in, state);
    --state.depth;
    const bool only_looking = kApply == apply_mode::nothing;
    if (!matched || only_looking) state.parts.resize(parts_before);
    if constexpr (requires { Rule::kExpected; }) {
      if (!matched && !only_looking) state.Expect(in.position(start), Rule::kExpected);
    }
    if constexpr (requires { Rule::kKind; }) {
      if (matched && !only_looking) {
        const auto first =
            std::make_move_iterator(state.parts.begin() + static_cast<ptrdiff_t>(parts_before));
        Syntax part{Rule::kKind,
                    {start.data, in.current()},
                    start.line,
                    start.column,
                    {first, std::make_move_iterator(state.parts.end())}};
        state.parts.resize(parts_before);
        state.parts.push_back(std::move(part));
      }
    }
    return matched;
  }
};

template <typename Grammar>
Result<Syntax> Parse(const Syntax& source) {
  memory_input<> in(source.text.data(), source.text.data() + source.text.size(), "", 0, source.line,
                    source.column);
  ParseState state;
  if (parse<seq<Grammar, End>, nothing, Builder>(in, state)) {
    return Syntax{source.kind, source.text, source.line, source.column, std::move(state.parts)};
  }
  const std::string_view rest = std::string_view(source.text).substr(state.furthest);
  return state.failure.WithPosition(UsageError(
      "expected {}, but found {}",
      Join(std::vector(state.expected.begin(), state.expected.end()), " or "),
      rest.empty() ? "the end" : Quote(rest.substr(0, std::min<size_t>(rest.find('\n'), 30)))));
}

}  // namespace hbulk::grammar
