#include "records/record_source.h"

#include "base/errors.h"
#include "records/habits.h"

namespace hbulk {

Result<std::shared_ptr<const Mapping>> RecordSource::Resolve(const MappingOptions& options,
                                                             SourceFields fields) {
  fields.table_families = settings_.table_families;
  fields.now_millis = settings_.now_millis;
  HB_ASSIGN(Mapping resolved, Mapping::Resolve(options, fields));
  if (first_mapping_ != nullptr) resolved.key.ShareShapesWith(first_mapping_->key);
  auto mapping = std::make_shared<const Mapping>(std::move(resolved));
  if (first_mapping_ == nullptr) first_mapping_ = mapping;
  if (!mapping->HasColumnsOf(*first_mapping_))
    return InputError("the columns differ from the first file's");
  return mapping;
}

Nesting RecordSource::NestingOfText() const {
  if (HabitsOf(settings_.options.mapping).maps_in_brackets) {
    return {.separators = Nesting::With(",#").separators, .null = "", .brackets = true};
  }
  return Nesting::Of(settings_.options.text);
}

}  // namespace hbulk
