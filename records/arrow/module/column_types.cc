#include "records/arrow/module/column_types.h"

#include <arrow/extension_type.h>

namespace hbulk {
namespace {

// `levels` is how many levels of nesting are left.
std::optional<Type> HiveTypeWithin(const arrow::DataType& type, int levels);

std::optional<Type> CollectionOf(Type::Kind kind, const arrow::FieldVector& members, int levels) {
  if (levels < 0) return std::nullopt;
  Type collection{kind};
  for (const auto& field : members) {
    const std::optional<Type> member = HiveTypeWithin(*field->type(), levels);
    if (!member) return std::nullopt;
    collection.members.push_back(*member);
    if (kind == Type::Kind::kStruct) collection.members.back().name = field->name();
  }
  return collection;
}

std::optional<Type> HiveTypeWithin(const arrow::DataType& type, int levels) {
  using enum Type::Kind;
  using enum arrow::Type::type;
  const auto width = [&] { return static_cast<uint32_t>(type.byte_width()); };
  switch (type.id()) {
    case NA:
    case STRING:
    case LARGE_STRING:
    case STRING_VIEW:
    case TIME32:
    case TIME64:
      return Type{kString};
    case BINARY:
    case LARGE_BINARY:
    case BINARY_VIEW:
    case FIXED_SIZE_BINARY:
      return Type{kBinary};
    case BOOL:
      return Type{kBoolean};
    case INT8:
    case INT16:
    case INT32:
    case INT64:
    case DURATION:
      return Type{kInteger, width()};
    case UINT8:
    case UINT16:
    case UINT32:
      return Type{kInteger, 2 * width()};
    case UINT64:
      return Type{kDecimal, 20};
    case HALF_FLOAT:
    case FLOAT:
    case DOUBLE:
      return Type{kFloat, std::max(width(), 4U)};
    case DECIMAL32:
    case DECIMAL64:
    case DECIMAL128:
    case DECIMAL256: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      if (decimal.precision() > 38 || decimal.scale() < 0 || decimal.scale() > decimal.precision())
        return std::nullopt;
      return Type{kDecimal, static_cast<uint32_t>(decimal.precision()),
                  static_cast<uint32_t>(decimal.scale())};
    }
    case DATE32:
    case DATE64:
      return Type{kDate};
    case TIMESTAMP:
      return Type{kTimestamp};
    case LIST:
    case LARGE_LIST:
    case FIXED_SIZE_LIST:
    case LIST_VIEW:
    case LARGE_LIST_VIEW:
      return CollectionOf(kArray, type.fields(), levels - 1);
    case MAP:
      return CollectionOf(kMap, type.field(0)->type()->fields(), levels - 2);
    case STRUCT:
      return CollectionOf(kStruct, type.fields(), levels - 1);
    case DICTIONARY:
      return HiveTypeWithin(*static_cast<const arrow::DictionaryType&>(type).value_type(), levels);
    case EXTENSION:
      if (IsUuid(type)) return Type{kString};
      return HiveTypeWithin(*static_cast<const arrow::ExtensionType&>(type).storage_type(), levels);
    default:
      return std::nullopt;
  }
}

}  // namespace

bool IsUuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

std::optional<Type> HiveTypeOf(const arrow::DataType& type) {
  return HiveTypeWithin(type, Type::kMaxLevels);
}

std::shared_ptr<arrow::DataType> ArrowTypeOf(const Type& type, bool strings_as_bytes) {
  arrow::FieldVector members;
  for (const Type& member : type.members)
    members.push_back(arrow::field(member.name, ArrowTypeOf(member, strings_as_bytes)));
  using enum Type::Kind;
  switch (type.kind) {
    case kBinary:
      return arrow::binary();
    case kBoolean:
      return arrow::boolean();
    case kInteger:
      return std::array{arrow::int8(), arrow::int16(), arrow::int32(),
                        arrow::int64()}[std::countr_zero(type.size)];
    case kFloat:
      return type.size == 4 ? arrow::float32() : arrow::float64();
    case kDecimal:
      return arrow::decimal128(static_cast<int32_t>(type.size), static_cast<int32_t>(type.scale));
    case kDate:
      return arrow::date32();
    case kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case kArray:
      return arrow::list(members[0]->type());
    case kMap:
      return arrow::map(members[0]->type(), members[1]->type());
    case kStruct:
      return arrow::struct_(members);
    default:
      return strings_as_bytes ? arrow::binary() : arrow::utf8();
  }
}

}  // namespace hbulk
