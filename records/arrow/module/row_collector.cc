#include "records/arrow/module/row_collector.h"

#include <arrow/util/decimal.h>
#include <arrow/util/utf8.h>
#include <arrow/util/value_parsing.h>

#include "base/base64.h"
#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

template <typename ArrowType>
arrow::Status AppendNumber(auto number, arrow::ArrayBuilder& builder) {
  return static_cast<arrow::NumericBuilder<ArrowType>&>(builder).Append(
      static_cast<ArrowType::c_type>(number));
}

template <typename ArrowType>
arrow::Status AppendTime(const ArrowType& type, std::string_view text,
                         arrow::ArrayBuilder& builder) {
  typename ArrowType::c_type number = 0;
  if (arrow::internal::ParseValue(type, text.data(), text.size(), &number))
    return AppendNumber<ArrowType>(number, builder);
  return arrow::Status::Invalid(Quote(text), " is finer than microseconds; export it as a string");
}

// A cell in binary has a scale of its own.
arrow::Status AppendDecimal(const Type& type, std::string_view text, arrow::ArrayBuilder& builder) {
  arrow::Decimal128 number;
  int32_t precision = 0;
  int32_t scale = 0;
  ARROW_RETURN_NOT_OK(arrow::Decimal128::FromString(text, &number, &precision, &scale));
  const auto scaled = number.Rescale(scale, static_cast<int32_t>(type.scale));
  if (scaled.ok() && scaled->FitsInPrecision(static_cast<int32_t>(type.size)))
    return static_cast<arrow::Decimal128Builder&>(builder).Append(*scaled);
  return arrow::Status::Invalid(Quote(text), " does not fit its decimal type; give a wider type");
}

}  // namespace

Status ArrowRowCollector::Add(std::span<const Value> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    const arrow::Status status = Append(options_.fields[i], row[i], *builders_[i]);
    if (!status.ok()) [[unlikely]] {
      if (status.IsOutOfMemory()) return OutOfMemoryError();
      return InputError("field {}: {}", Quote(options_.fields[i].name), status.message());
    }
  }
  ++rows_;
  return {};
}

arrow::Result<std::shared_ptr<arrow::RecordBatch>> ArrowRowCollector::Take(
    std::shared_ptr<arrow::Schema> schema) {
  arrow::ArrayVector columns;
  for (const auto& builder : builders_)
    ARROW_RETURN_NOT_OK(builder->Finish(&columns.emplace_back()));
  return arrow::RecordBatch::Make(std::move(schema), std::exchange(rows_, 0), std::move(columns));
}

arrow::Status ArrowRowCollector::Append(const Type& type, Value value,
                                        arrow::ArrayBuilder& builder) {
  if (value.is_null()) return builder.AppendNull();
  using enum Type::Kind;
  switch (type.kind) {
    case kBoolean:
      return static_cast<arrow::BooleanBuilder&>(builder).Append(value.boolean());
    case kInteger:
      if (type.size == 8) return AppendNumber<arrow::Int64Type>(value.integer(), builder);
      if (type.size == 4) return AppendNumber<arrow::Int32Type>(value.integer(), builder);
      return type.size == 2 ? AppendNumber<arrow::Int16Type>(value.integer(), builder)
                            : AppendNumber<arrow::Int8Type>(value.integer(), builder);
    case kFloat:
      return type.size == 4 ? AppendNumber<arrow::FloatType>(value.real(), builder)
                            : AppendNumber<arrow::DoubleType>(value.real(), builder);
    case kDecimal:
      return AppendDecimal(type, value.text(), builder);
    case kDate: {
      static const arrow::Date32Type days;
      return AppendTime(days, value.text(), builder);
    }
    case kTimestamp: {
      static const arrow::TimestampType micros(arrow::TimeUnit::MICRO);
      return AppendTime(micros, value.text(), builder);
    }
    case kArray:
    case kMap:
    case kStruct:
      return AppendMembers(type, value, builder);
    default:
      return AppendBytes(type, value.text(), static_cast<arrow::BinaryBuilder&>(builder));
  }
}

arrow::Status ArrowRowCollector::AppendBytes(const Type& type, std::string_view text,
                                             arrow::BinaryBuilder& builder) {
  if (type.kind == Type::Kind::kBinary) {
    decoded_.Clear();
    const bool is_base64 = options_.binary_in_base64 && AppendFromBase64(text, decoded_);
    return builder.Append(is_base64 ? decoded_.view() : text);
  }
  if (options_.strings_as_bytes || arrow::util::ValidateUTF8(text)) return builder.Append(text);
  return arrow::Status::Invalid(
      Quote(text), " is not UTF-8; give the column its type and #b, or give --charset binary");
}

arrow::Status ArrowRowCollector::AppendMembers(const Type& type, Value value,
                                               arrow::ArrayBuilder& builder) {
  std::vector<arrow::ArrayBuilder*> members;
  if (type.kind == Type::Kind::kArray) {
    auto& list = static_cast<arrow::ListBuilder&>(builder);
    ARROW_RETURN_NOT_OK(list.Append());
    members = {list.value_builder()};
  } else if (type.kind == Type::Kind::kMap) {
    auto& map = static_cast<arrow::MapBuilder&>(builder);
    ARROW_RETURN_NOT_OK(map.Append());
    members = {map.key_builder(), map.item_builder()};
  } else {
    ARROW_RETURN_NOT_OK(static_cast<arrow::StructBuilder&>(builder).Append());
    for (int i = 0; i < builder.num_children(); ++i) members.push_back(builder.child(i));
  }
  for (size_t i = 0; i < value.members().size(); ++i) {
    const size_t which = i % members.size();
    const Value member = value.members()[i];
    if (type.kind == Type::Kind::kMap && which == 0 && member.is_null())
      return arrow::Status::Invalid("a map has a null key; give its keys the type string");
    ARROW_RETURN_NOT_OK(Append(type.members[which], member, *members[which]));
  }
  return arrow::Status::OK();
}

}  // namespace hbulk
