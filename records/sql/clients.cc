#include "records/sql/clients.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {

std::string TakeAttribute(Attributes& attributes, const std::string& key) {
  const auto node = attributes.extract(key);
  return node.empty() ? "" : node.mapped();
}

Result<bool> TakeSwitch(Attributes& attributes, const std::string& key, bool fallback) {
  const std::string word = ToLower(TakeAttribute(attributes, key));
  if (word.empty()) return fallback;
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  return UsageError("the connection's attribute {} takes 1 or 0", Quote(key));
}

Result<unsigned> TakeNumber(Attributes& attributes, const std::string& key, unsigned fallback) {
  const std::string word = TakeAttribute(attributes, key);
  if (word.empty()) return fallback;
  if (const auto number = ParseInteger<unsigned>(word)) return *number;
  return UsageError("the connection's attribute {} takes a number", Quote(key));
}

void DropAttributes(Attributes& attributes, std::string_view keys) {
  for (const std::string_view key : Split(keys, ' ')) attributes.erase(std::string(key));
}

Status CheckAllTaken(const Attributes& attributes) {
  for (const auto& [key, value] : attributes) {
    if (!value.empty())
      return UsageError("hbulk lacks the connection's attribute {}; leave it out", Quote(key));
  }
  return {};
}

Status ConnectionError(std::string_view reason) {
  return IoError("cannot connect to the database: {}; check the server, database and user",
                 Trim(reason));
}

Status QueryError(std::string_view reason) { return IoError("the query failed: {}", Trim(reason)); }

Status NoColumnsError() { return UsageError("--query returns no columns; give a SELECT"); }

Type IntegerType(uint32_t size, bool is_unsigned) {
  if (is_unsigned && size == 8) return {Type::Kind::kDecimal, 20};
  return {Type::Kind::kInteger, is_unsigned ? 2 * size : size};
}

Type DecimalType(int64_t digits, int64_t scale) {
  constexpr int64_t kMostDigits = 38;
  scale = std::clamp<int64_t>(scale, 0, kMostDigits);
  return {Type::Kind::kDecimal,
          static_cast<uint32_t>(std::clamp(digits, std::max<int64_t>(scale, 1), kMostDigits)),
          static_cast<uint32_t>(scale)};
}

template <std::floating_point T>
void AddExactly(T value, std::string_view text, QueryRows& rows) {
  T read = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), read);
  if (error == std::errc() && end == text.end() && read == value &&
      std::signbit(read) == std::signbit(value)) {
    return rows.AddText(text);
  }
  rows.AddNumber(Value::Real(value));
}
template void AddExactly(float, std::string_view, QueryRows&);
template void AddExactly(double, std::string_view, QueryRows&);

}  // namespace hbulk
