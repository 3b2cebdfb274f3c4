#include "records/arrow/module/column_values.h"

#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/float16.h>

#include "base/errors.h"
#include "base/text.h"
#include "records/arrow/module/column_types.h"
#include "records/value/exact_text.h"

namespace hbulk {
namespace {

constexpr int64_t kSecondsInDay = 86400;

// Reads the values of one array. It is made once for a run of rows, with its members' readers, so
// that reading a value looks at no type.
class ArrayReader {
 public:
  struct Shared {
    const TimeRules& rules;
    ValueArena& arena;
    Status fault;  // Why the last value cannot be read.
  };

  ArrayReader(std::shared_ptr<arrow::Array> array, Shared& shared)
      : array_(std::move(array)), shared_(shared) {
    ChooseWay();
  }

  Value At(int64_t row) const {
    Value value;
    (this->*read_)(row, {&value, 1});
    return value;
  }

  void Read(int64_t first, std::span<Value> values) const { (this->*read_)(first, values); }

 private:
  template <auto kOne>
  [[gnu::flatten]] void Each(int64_t first, std::span<Value> values) const {
    const uint8_t* const present = array_->null_bitmap_data();
    const int64_t offset = array_->offset();
    for (Value& value : values) {
      const int64_t row = first++;
      const bool is_null = present != nullptr && !arrow::bit_util::GetBit(present, offset + row);
      value = is_null ? Value() : (this->*kOne)(row);
    }
  }

  template <auto kOne>
  void Use() {
    read_ = &ArrayReader::Each<kOne>;
  }

  template <typename Array>
  const Array& As() const {
    return static_cast<const Array&>(*array_);
  }

  template <typename T>
  T Number(int64_t row) const {
    return LoadUnaligned<T>(fixed_ + row * width_);
  }

  // `put` writes at most kMaxExactText bytes.
  Value Printed(const auto& put) const {
    return shared_.arena.EndText(put(shared_.arena.TextRoom(kMaxExactText)));
  }

  Value Null(int64_t /*row*/) const { return {}; }
  Value Boolean(int64_t row) const { return Value::Boolean(As<arrow::BooleanArray>().Value(row)); }
  template <typename T>
  Value Integer(int64_t row) const {
    return Value::Integer(Number<T>(row));
  }
  template <typename T>
  Value Real(int64_t row) const {
    return Value::Real(Number<T>(row));
  }
  Value Half(int64_t row) const {
    return Value::Real(arrow::util::Float16::FromBits(Number<uint16_t>(row)).ToFloat());
  }

  template <typename Array>
  Value Bytes(int64_t row) const {
    // An empty value may have no address, and would then pass for null.
    static constexpr std::array<char, kPadding> kNothing{};
    const std::string_view bytes = As<Array>().GetView(row);
    return Value::Text(bytes.empty() ? std::string_view(kNothing.data(), 0) : bytes);
  }

  Value Uuid(int64_t row) const {
    const std::string hex = Hex({fixed_ + row * width_, 16}, "");
    return Printed([&](char* to) {
      for (size_t i = 0; i < hex.size(); ++i)
        to = Put(i == 8 || i == 12 || i == 16 || i == 20 ? Put(to, '-') : to, hex[i]);
      return to;
    });
  }

  // A decimal of 256 bits has at most 38 digits here, so its low half holds it.
  template <typename T>
  Value Decimal(int64_t row) const {
    return Printed([&](char* to) { return PutDecimal(to, Number<T>(row), scale_); });
  }

  Value Refuse(std::string_view what, std::string_view before) const {
    shared_.fault = InputError(
        "{} before {} means different times in old and new releases of Hive and Spark, and this "
        "file does not settle which; rewrite the file with Spark 3.1 or later, as Parquet, with "
        "its rebase modes for writing set to CORRECTED",
        what, before);
    return {};
  }

  template <typename T, int64_t kUnitsInDay>
  Value Date(int64_t row) const {
    const int64_t days = DivideDown(Number<T>(row), kUnitsInDay).first;
    const TimeRules::Era era = shared_.rules.dates;
    if (days < kFirstGregorianDay && era == TimeRules::Era::kUnknown)
      return Refuse("a date", "1582-10-15");
    const auto calendar = era == TimeRules::Era::kHybrid ? Calendar::kHybrid : Calendar::kGregorian;
    return Printed([&](char* to) { return PutDate(to, days, calendar); });
  }

  uint32_t Nanos(int64_t fraction) const { return fraction * (1'000'000'000 / units_); }

  template <typename T>
  Value Time(int64_t row) const {
    const auto [seconds, fraction] = DivideDown(Number<T>(row), units_);
    if (seconds < 0 || seconds > kSecondsInDay)
      shared_.fault = InputError("this is no time of day");
    return Printed([&](char* to) { return PutTimeOfDay(to, seconds, Nanos(fraction)); });
  }

  Value Timestamp(int64_t row) const {
    constexpr int64_t kStartOf1900 = -2208988800;
    auto [seconds, fraction] = DivideDown(Number<int64_t>(row), units_);
    if (seconds < kStartOf1900 && shared_.rules.timestamps != TimeRules::Era::kGregorian)
      return Refuse("a timestamp", "1900");
    if (const std::chrono::time_zone* zone = shared_.rules.zone)
      seconds +=
          zone->get_info(std::chrono::sys_seconds(std::chrono::seconds(seconds))).offset.count();
    const auto [days, in_day] = DivideDown(seconds, kSecondsInDay);
    return Printed([&](char* to) {
      return PutTimeOfDay(Put(PutDate(to, days), ' '), in_day, Nanos(fraction));
    });
  }

  // A map is a list too, whose two readers take turns.
  template <typename Array>
  Value List(int64_t row) const {
    const int64_t first = As<Array>().value_offset(row);
    return Members(first, As<Array>().value_length(row));
  }
  Value Struct(int64_t row) const { return Members(row, 1); }

  Value Members(int64_t first, int64_t count) const {
    const std::span<Value> values = shared_.arena.NewMembers(count * members_.size());
    Value* next = values.data();
    for (int64_t row = first; row < first + count; ++row) {
      for (const ArrayReader& member : members_) *next++ = member.At(row);
    }
    return Value::Members(values);
  }

  Value Entry(int64_t row) const {
    return members_[0].At(As<arrow::DictionaryArray>().GetValueIndex(row));
  }

  template <typename Array>
  void UseList() {
    members_.emplace_back(As<Array>().values(), shared_);
    Use<&ArrayReader::List<Array>>();
  }

  template <typename TimeType>
  void TakeUnit() {
    units_ = std::array{1, 1'000, 1'000'000,
                        1'000'000'000}[static_cast<const TimeType&>(*array_->type()).unit()];
  }

  // Takes every type for which HiveTypeOf has one.
  void ChooseWay() {
    using enum arrow::Type::type;
    using Self = ArrayReader;
    const bool is_uuid = IsUuid(*array_->type());
    while (array_->type_id() == EXTENSION) array_ = As<arrow::ExtensionArray>().storage();
    const arrow::DataType& type = *array_->type();
    width_ = type.byte_width();
    if (width_ > 0) fixed_ = array_->data()->GetValues<char>(1, array_->offset() * width_);
    if (arrow::is_decimal(type.id())) scale_ = static_cast<const arrow::DecimalType&>(type).scale();
    switch (type.id()) {
      case BOOL:
        return Use<&Self::Boolean>();
      case INT8:
        return Use<&Self::Integer<int8_t>>();
      case INT16:
        return Use<&Self::Integer<int16_t>>();
      case INT32:
        return Use<&Self::Integer<int32_t>>();
      case INT64:
      case DURATION:
        return Use<&Self::Integer<int64_t>>();
      case UINT8:
        return Use<&Self::Integer<uint8_t>>();
      case UINT16:
        return Use<&Self::Integer<uint16_t>>();
      case UINT32:
        return Use<&Self::Integer<uint32_t>>();
      case UINT64:
        return Use<&Self::Decimal<uint64_t>>();
      case HALF_FLOAT:
        return Use<&Self::Half>();
      case FLOAT:
        return Use<&Self::Real<float>>();
      case DOUBLE:
        return Use<&Self::Real<double>>();
      case DECIMAL32:
        return Use<&Self::Decimal<int32_t>>();
      case DECIMAL64:
        return Use<&Self::Decimal<int64_t>>();
      case DECIMAL128:
      case DECIMAL256:
        return Use<&Self::Decimal<__int128>>();
      case STRING:
      case BINARY:
        return Use<&Self::Bytes<arrow::BinaryArray>>();
      case LARGE_STRING:
      case LARGE_BINARY:
        return Use<&Self::Bytes<arrow::LargeBinaryArray>>();
      case STRING_VIEW:
      case BINARY_VIEW:
        return Use<&Self::Bytes<arrow::BinaryViewArray>>();
      case FIXED_SIZE_BINARY:
        return is_uuid ? Use<&Self::Uuid>() : Use<&Self::Bytes<arrow::FixedSizeBinaryArray>>();
      case DATE32:
        return Use<&Self::Date<int32_t, 1>>();
      case DATE64:
        return Use<&Self::Date<int64_t, 1000 * kSecondsInDay>>();
      case TIME32:
      case TIME64:
        TakeUnit<arrow::TimeType>();
        return type.id() == TIME32 ? Use<&Self::Time<int32_t>>() : Use<&Self::Time<int64_t>>();
      case TIMESTAMP:
        TakeUnit<arrow::TimestampType>();
        return Use<&Self::Timestamp>();
      case LIST:
        return UseList<arrow::ListArray>();
      case LARGE_LIST:
        return UseList<arrow::LargeListArray>();
      case FIXED_SIZE_LIST:
        return UseList<arrow::FixedSizeListArray>();
      case LIST_VIEW:
        return UseList<arrow::ListViewArray>();
      case LARGE_LIST_VIEW:
        return UseList<arrow::LargeListViewArray>();
      case MAP:
        for (const auto& part :
             static_cast<const arrow::StructArray&>(*As<arrow::MapArray>().values()).fields())
          members_.emplace_back(part, shared_);
        return Use<&Self::List<arrow::MapArray>>();
      case STRUCT:
        for (const auto& member : As<arrow::StructArray>().fields())
          members_.emplace_back(member, shared_);
        return Use<&Self::Struct>();
      case DICTIONARY:
        members_.emplace_back(arrow::MakeArray(array_->data()->dictionary), shared_);
        return Use<&Self::Entry>();
      default:
        return Use<&Self::Null>();
    }
  }

  std::shared_ptr<arrow::Array> array_;
  Shared& shared_;
  void (ArrayReader::*read_)(int64_t, std::span<Value>) const = nullptr;
  std::vector<ArrayReader> members_;
  const char* fixed_ = nullptr;  // The values, if they have a fixed width.
  int64_t width_ = 0;
  int64_t units_ = 1;  // How many of a time's units make a second.
  size_t scale_ = 0;
};

class ArrowColumnBatch final : public ColumnBatch {
 public:
  ArrowColumnBatch(std::shared_ptr<ReadContext> context, std::shared_ptr<arrow::RecordBatch> batch,
                   std::span<const TimeRules> rules)
      : context_(std::move(context)), batch_(std::move(batch)), rules_(std::from_range, rules) {}

  size_t rows() const override { return batch_->num_rows(); }
  size_t bytes() const override { return arrow::util::TotalBufferSize(*batch_); }

  void Read(size_t column, size_t first, std::span<Value> values, ValueArena& arena,
            std::vector<Fault>& faults) const override {
    ArrayReader::Shared shared{rules_[column], arena};
    const ArrayReader reader(batch_->column(static_cast<int>(column)), shared);
    reader.Read(static_cast<int64_t>(first), values);
    if (shared.fault.ok()) return;
    // Faults are rare, so only now is each row read apart.
    for (size_t row = 0; row < values.size(); ++row) {
      shared.fault = {};
      reader.At(static_cast<int64_t>(first + row));
      if (!shared.fault.ok()) faults.push_back({row, shared.fault});
    }
  }

 private:
  std::shared_ptr<ReadContext> context_;  // Has the pool of the batch's buffers.
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::vector<TimeRules> rules_;
};

}  // namespace

std::shared_ptr<const ColumnBatch> MakeColumnBatch(std::shared_ptr<ReadContext> context,
                                                   std::shared_ptr<arrow::RecordBatch> batch,
                                                   std::span<const TimeRules> rules) {
  return std::make_shared<ArrowColumnBatch>(std::move(context), std::move(batch), rules);
}

}  // namespace hbulk
