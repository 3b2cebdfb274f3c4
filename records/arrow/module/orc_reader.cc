#include <arrow/adapters/orc/adapter.h>

#include <map>

#include "base/byte_reader.h"
#include "base/text.h"
#include "records/arrow/module/arrow_reader.h"

namespace hbulk {
namespace {

// One message of an ORC file's tail, which is in Protocol Buffers. Arrow hands it over unparsed,
// and has checked it.
class TailMessage {
 public:
  explicit TailMessage(std::string_view bytes) {
    for (ByteReader in(bytes); !in.done();) {
      const uint64_t tag = in.Varint();
      const uint64_t wire_type = tag & 7;
      if (wire_type == 0) {
        numbers_[tag >> 3] = in.Varint();
      } else {
        parts_[tag >> 3].push_back(in.Bytes(wire_type == 2 ? in.Varint() : wire_type == 1 ? 8 : 4));
      }
    }
  }

  uint64_t Number(uint64_t field) const {
    return numbers_.contains(field) ? numbers_.at(field) : 0;
  }
  std::span<const std::string_view> Parts(uint64_t field) const {
    return parts_.contains(field) ? parts_.at(field) : std::span<const std::string_view>();
  }
  TailMessage Part(uint64_t field, size_t index = 0) const {
    return TailMessage(index < Parts(field).size() ? Parts(field)[index] : "");
  }

 private:
  std::map<uint64_t, uint64_t> numbers_;
  std::map<uint64_t, std::vector<std::string_view>> parts_;
};

// The numbers of fields in orc_proto.proto.
constexpr int kTailFooter = 2;
constexpr int kFooterStatistics = 7;
constexpr int kFooterEncryption = 10;
constexpr int kFooterCalendar = 11;
constexpr int kProlepticCalendar = 2;
constexpr int kStatisticsOfTimestamps = 9;

// ORC numbers a column and all its members in turn. A map has no number for its entries.
size_t CountOrcColumns(const arrow::DataType& type) {
  size_t count = type.id() == arrow::Type::MAP ? 0 : 1;
  for (const auto& member : type.fields()) count += CountOrcColumns(*member->type());
  return count;
}

// Arrow reads ORC's timestamps as 64 bits of nanoseconds, which overflow in silence.
bool HasFarTimestamps(const TailMessage& statistics) {
  const TailMessage range = statistics.Part(kStatisticsOfTimestamps);
  // The least and the greatest, in local time and in UTC. Each is milliseconds, doubled for its
  // sign.
  return std::ranges::any_of(std::array{1, 2, 3, 4}, [&](int field) {
    return range.Number(field) / 2 >= INT64_MAX / 1'000'000;
  });
}

class OrcReader final : public ArrowReader {
 public:
  OrcReader(ContextPointer context, std::unique_ptr<RandomAccessFile> file)
      : ArrowReader(std::move(context)), file_(AdaptFile(std::move(file), *context_)) {}

 private:
  arrow::Status ReadSchema() override {
    using arrow::adapters::orc::ORCFileReader;
    ARROW_ASSIGN_OR_RAISE(reader_, ORCFileReader::Open(file_, &context_->pool));
    ARROW_ASSIGN_OR_RAISE(schema_, reader_->ReadSchema());
    constexpr int kUsualCompression = 4;
    Describe(*schema_, reader_->NumberOfRows(), kUsualCompression * reader_->GetFileLength());
    return arrow::Status::OK();
  }

  arrow::Status Choose(const std::vector<int>& chosen, int64_t batch_rows) override {
    const std::string tail = reader_->GetSerializedFileTail();
    const TailMessage footer = TailMessage(tail).Part(kTailFooter);
    // A reader without the keys would get masked values, and no error.
    if (!footer.Parts(kFooterEncryption).empty()) return arrow::Status::Invalid("encrypted");
    std::vector<size_t> starts = {1};
    for (const auto& field : schema_->fields())
      starts.push_back(starts.back() + CountOrcColumns(*field->type()));
    std::vector<std::string> names;
    for (const int column : chosen) {
      names.push_back(schema_->field(column)->name());
      for (size_t number = starts[column]; number < starts[column + 1]; ++number) {
        if (!HasFarTimestamps(footer.Part(kFooterStatistics, number))) continue;
        return arrow::Status::NotImplemented(
            "the column ", Quote(names.back()),
            " has timestamps outside the years 1678 to 2261, which Arrow cannot read from ORC; "
            "convert the file to Parquet, or read it with `hbulk spark`");
      }
    }
    // A timestamp that Arrow can read is late enough to be the same in both calendars.
    const bool is_hybrid = reader_->GetWriterId() == arrow::adapters::orc::WriterId::kOrcJava &&
                           footer.Number(kFooterCalendar) != kProlepticCalendar;
    for (TimeRules& rules : rules_)
      rules.dates = is_hybrid ? TimeRules::Era::kHybrid : TimeRules::Era::kGregorian;
    if (rows() == 0) return arrow::Status::OK();
    return reader_->GetRecordBatchReader(batch_rows, names).Value(&batches_);
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatch>> ReadBatch() override {
    if (batches_ == nullptr) return nullptr;
    return batches_->Next();
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::unique_ptr<arrow::adapters::orc::ORCFileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace

std::unique_ptr<ArrowReader> NewOrcReader(ContextPointer context,
                                          std::unique_ptr<RandomAccessFile> file) {
  return std::make_unique<OrcReader>(std::move(context), std::move(file));
}

}  // namespace hbulk
