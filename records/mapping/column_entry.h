#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hbulk/status.h"
#include "records/value/value.h"

namespace hbulk {

// One entry of --columns: a special word, or FAMILY[:QUALIFIER][#STORAGE], where the qualifier may
// hold one {NAME} and the storage is b or s, or a pair of them for names and values.
struct ColumnEntry {
  enum class Use : uint8_t { kColumn, kSkip, kKey, kTimestamp, kTtl };

  static Result<ColumnEntry> Parse(std::string_view text);

  // Escapes any bytes so that an entry takes them literally.
  static std::string Spell(std::string_view bytes);

  Use use = Use::kColumn;
  std::string family;
  std::string qualifier;  // The part before {NAME}, if there is one.
  std::optional<std::string> name;
  std::string suffix;  // The part of the qualifier after {NAME}.
  StoredForm form = StoredForm::kText;
  StoredForm name_form = StoredForm::kText;
};

}  // namespace hbulk
