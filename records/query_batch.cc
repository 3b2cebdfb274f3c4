#include "records/query_batch.h"

#include <cmath>

#include "base/text.h"
#include "records/text/charset.h"

namespace hbulk {
namespace {

// Such a float goes on as its text, "nan" or "inf", which fits no type.
bool IsNanOrInfinite(Value number) {
  const bool is_real =
      number.kind() == Value::Kind::kFloat || number.kind() == Value::Kind::kDouble;
  return is_real && !std::isfinite(number.real());
}

}  // namespace

QueryBatch::QueryBatch(const RecordSource& source, std::vector<bool> raw_fields)
    : InputBatch(source.settings()),
      rows_(source.first_mapping().get()),
      raw_fields_(std::move(raw_fields)),
      fields_(raw_fields_.size()),
      typed_(raw_fields_.size()) {
  UseMapping(source.first_mapping());
  // With room for a whole row, the buffer never moves while fields view it.
  printed_.Room(Value::kMaxNumberSize * fields_.size());
}

size_t QueryBatch::DecodeRecords() {
  const std::span<const Value> values = rows_.Finish();
  const size_t count = values.size() / fields_.size();
  const bool check_each = settings_.checks_utf8() && !IsUtf8(rows_.bytes().view());
  for (size_t line = 0; line < count; ++line) {
    if (is_full()) return line;
    const std::span<const Value> row = values.subspan(line * fields_.size(), fields_.size());
    ++counts_.records;
    const Status status = AddRow(row, check_each, line);
    if (!status.ok() && !SetRowAside(line, row, status)) break;
  }
  return count;
}

Status QueryBatch::AddRow(std::span<const Value> row, bool check_utf8, size_t line) {
  printed_.Clear();
  size_t size = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    typed_[i] = {};
    if (row[i].is_text()) {
      fields_[i] = row[i].text();
      if (check_utf8 && !raw_fields_[i] && !IsUtf8(fields_[i])) return NotUtf8Error();
    } else {
      const size_t start = printed_.size();
      if (rows_.Takes(i, row[i].kind()) && !IsNanOrInfinite(row[i])) {
        typed_[i] = row[i];
      } else {
        row[i].Print(printed_);
      }
      fields_[i] = printed_.view().substr(start);
    }
    size += fields_[i].size();
  }
  return Add({.fields = fields_, .typed = typed_, .size = size}, line);
}

}  // namespace hbulk
