// How an operator or a function is declared. Each must have cases in the test against Hive's own
// classes, in tests/cli/hive_forms.py, and a place in docs/expressions.md.
#pragma once

#include <boost/container/small_vector.hpp>
#include <string_view>
#include <vector>

#include "records/expression/binder.h"
#include "records/expression/casts.h"

namespace hbulk {

// One use of a function. The binder has checked and cast its arguments by the function's signature.
struct Call {
  const Term& operator[](size_t i) const { return arguments[i]; }
  size_t size() const { return arguments.size(); }

  // The value of an argument whose letter is c, or `fallback` if that argument is not given.
  std::string_view Constant(size_t i, std::string_view fallback = "") const {
    return i < size() ? arguments[i]->constant_text.view() : fallback;
  }

  std::string_view name;
  std::vector<Term> arguments;
  const Scope& scope;
};

struct Function {
  std::string_view names;  // Separated by commas.
  // A letter for each argument. Those after ? may be left out, and * repeats the last letter.
  //
  //   x  anything                    s  a string, to which any scalar is cast
  //   B  a boolean                   u  as s, but a record is bad unless it is UTF-8
  //   i  an integer                  p  as s, for a function that counts positions
  //   n  a number, or a string       b  as s, or else binary
  //      read as a double            c  a constant string that is not null
  //   D  a date, to which a string or a timestamp is cast
  //   T  a timestamp, to which a string or a date is cast
  std::string_view signature;
  Result<Term> (*bind)(Call& call);
};

// The values of a call's arguments, if their number varies.
using Operands = boost::container::small_vector<Value, 8>;

template <typename... Values>
constexpr size_t CountParameters(Value (*)(Frame&, Values...)) {
  return sizeof...(Values);
}

// Binds a function that is null if any argument is null, and is otherwise kCompute of them all.
template <Type (*kResult)(), auto kCompute>
Result<Term> BindStrict(Call& call) {
  return [&]<size_t... kAt>(std::index_sequence<kAt...>) {
    return Strict(
        kResult(), [](Frame& frame, auto... values) { return kCompute(frame, values...); },
        call[kAt]...);
  }(std::make_index_sequence<CountParameters(kCompute)>());
}

std::span<const Function> LogicFunctions();
std::span<const Function> ComparisonFunctions();
std::span<const Function> NumberFunctions();
std::span<const Function> TextFunctions();
std::span<const Function> RegexFunctions();
std::span<const Function> HashFunctions();
std::span<const Function> TimeFunctions();
std::span<const Function> CollectionFunctions();
std::span<const Function> JsonFunctions();

// Gives the record a fault unless the text is UTF-8. Java would replace, and so lose, other bytes.
bool CheckIsUtf8(Frame& frame, std::string_view text);

// The member `name` of a struct, of each struct in an array, or of JSON from the input.
Result<Term> MemberOf(const Term& whole, const std::string& name);

// The member or element of JSON from the input that `key`, a string or an integer, names.
Term PartOfJson(const Term& json, const Term& key);

// Returns nothing if the text is not one of Hive's numbers, such as 7, 7L, 1.5, 1.5BD or 1e3.
std::optional<Term> NumberLiteral(std::string_view text);

// Builds the members of a map from keys and values in turn. A repeated key keeps its first place,
// and gets its last value.
Value KeepMap(Frame& frame, std::vector<Value> entries, const Type& key_type);

}  // namespace hbulk
