#include "hbulk/input/record_source.h"

#include "hbulk/base/errors.h"

namespace hbulk {

Result<std::shared_ptr<const Mapping>> RecordSource::Resolve(const MappingOptions& options,
                                                             SourceFields fields) {
  fields.table_families = settings_.table_families;
  HB_ASSIGN(Mapping resolved, Mapping::Resolve(options, fields));
  if (first_mapping_ != nullptr) resolved.key.ShareShapesWith(first_mapping_->key);
  auto mapping = std::make_shared<const Mapping>(std::move(resolved));
  if (first_mapping_ == nullptr) {
    first_mapping_ = mapping;
    column_format_ = std::make_unique<ColumnFormat>(*mapping, settings_.timestamps);
    HB_TRY(column_format_->CheckJobTimestamp());
  }
  if (!mapping->HasColumnsOf(*first_mapping_))
    return InputError("the columns differ from the first file's");
  return mapping;
}

Nesting RecordSource::NestingOfText() const {
  if (settings_.options.mapping.manner == Manner::kPig) {
    return {.separators = Nesting::With(",#").separators, .null = "", .brackets = true};
  }
  return Nesting::Of(settings_.options.text);
}

}  // namespace hbulk
