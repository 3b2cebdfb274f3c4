#include "tools/front_ends/projection.h"

#include <cctype>

#include "base/errors.h"
#include "base/text.h"
#include "records/mapping/mapping.h"

namespace hbulk {

Projection::Projection(std::span<const Type> fields) : entries_(fields.size(), "-") {
  for (const Type& field : fields) fields_.push_back({.name = field.name});
}

bool Projection::Send(size_t field, const Type& type, std::string entry) {
  std::string& earlier = entries_[field];
  if (entry == "-") return true;
  if (earlier != "-") {
    if (entry.starts_with(":key")) std::swap(entry, earlier);
    if (!earlier.starts_with(":key") || type.ToString() != fields_[field].ToString()) return false;
    key_ = fields_[field].name + (earlier == ":key" ? "" : ":binary");
  }
  earlier = std::move(entry);
  const std::string name = fields_[field].name;
  fields_[field] = type;
  fields_[field].name = name;
  return true;
}

Status Projection::AddTo(PlainCommand& command) const {
  std::vector<std::string> fields;
  for (const Type& field : fields_) {
    const bool bare =
        std::ranges::all_of(field.name, [](uint8_t c) { return std::isalnum(c) != 0 || c == '_'; });
    fields.push_back(StrFormat("{0}{1}{0} {2}", bare ? "" : "`", field.name, field.ToString()));
  }
  const MappingOptions options{
      .columns = Join(entries_, ","), .schema = Join(fields, ", "), .key = key_};
  HB_TRY(Mapping::Resolve(options, {}).status());
  command.Set("--schema", options.schema);
  command.Set("--columns", options.columns);
  if (!key_.empty()) command.Set("--key", key_);
  return {};
}

}  // namespace hbulk
