#include "records/mapping/record_printer.h"

#include <chrono>

#include "base/errors.h"
#include "records/mapping/column_entry.h"
#include "records/text/text_source.h"

namespace hbulk {
namespace {

// Without a schema, the fields go by the names of the key's parts and of their columns.
Result<SourceFields> NameFields(const MappingOptions& options) {
  if (!options.schema.empty()) return SourceFields();
  if (options.columns.empty()) {
    return UsageError(
        "say which fields a record has, with --columns HBASE_ROW_KEY,d:name,... or --schema");
  }
  std::vector<std::string> names;
  std::vector<std::string> key_names;
  if (!options.key.empty()) {
    HB_ASSIGN(const std::vector<RowKey::Part> parts, RowKey::ParseParts(options.key));
    for (const RowKey::Part& part : parts) {
      if (!std::ranges::contains(key_names, part.name)) key_names.push_back(part.name);
    }
  }
  for (const std::string_view text : Split(options.columns, ',')) {
    // Resolving the mapping reports a bad entry.
    const Result<ColumnEntry> entry = ColumnEntry::Parse(Trim(text));
    std::string name(Trim(text));
    if (entry.ok() && entry->use == ColumnEntry::Use::kKey) {
      name = key_names.empty() ? "key" : key_names.front();
    } else if (entry.ok() && entry->use == ColumnEntry::Use::kTimestamp) {
      name = "timestamp";
    } else if (entry.ok() && !entry->qualifier.empty() &&
               !std::ranges::contains(names, entry->qualifier)) {
      name = entry->qualifier;
    }
    std::erase(key_names, names.emplace_back(name));
  }
  names.insert(names.begin(), key_names.begin(), key_names.end());
  return SourceFields::Named(names);
}

}  // namespace

Result<std::unique_ptr<RecordPrinter>> RecordPrinter::Create(const MappingOptions& options,
                                                             const TextOptions& text) {
  HB_ASSIGN(SourceFields fields, NameFields(options));
  fields.by_name = text.format == TextFormat::kJsonLines;
  HB_ASSIGN(Mapping mapping, Mapping::Resolve(options, fields));
  const TextFormat format = text.format.value_or(TextFormat::kTsv);
  HB_ASSIGN(const Dialect dialect, DialectOf(format, text));
  const ValuePrinter::Style style{
      .json = format == TextFormat::kJsonLines,
      .json_collections = mapping.habits.collections_as_json,
      .dialect = dialect,
      .nesting = Nesting::Of(text),
      .null = NullOf(format, text),
      .any_bytes = SameName(text.charset, "binary") || mapping.habits.any_bytes_in_strings};
  if (!SameName(text.charset, "binary") && !SameName(text.charset, "utf-8"))
    return UsageError("records are printed as they are stored; --charset takes utf-8 or binary");
  std::unique_ptr<RecordPrinter> printer(new RecordPrinter(std::move(mapping), style));
  for (const Type& field : printer->mapping_.fields) {
    Buffer prefix;
    if (style.json) {
      prefix.Push(printer->prefixes_.empty() ? '{' : ',');
      HB_TRY(printer->printer_.AppendField({}, false, field.name, prefix));
      prefix.Push(':');
    } else {
      prefix.Append(printer->prefixes_.empty() ? "" : style.dialect.delimiter);
    }
    printer->prefixes_.emplace_back(prefix.view());
  }
  return printer;
}

RecordPrinter::RecordPrinter(Mapping mapping, const ValuePrinter::Style& style)
    : mapping_(std::move(mapping)),
      printer_(mapping_.options, style),
      json_(style.json),
      any_bytes_(style.any_bytes),
      null_advice_(style.dialect.quote ? "''" : "'\\N'"),
      needs_cell_(mapping_.fields.size()),
      binary_(mapping_.fields.size()),
      maps_(mapping_.fields.size()),
      filled_(mapping_.columns.size()),
      key_values_(mapping_.fields.size()) {
  const auto note = [&](const Mapping::Column& column) {
    const Type& type = mapping_.fields[column.field];
    binary_[column.field] = column.binary;
    needs_cell_[column.field] = !json_ && !style.null && !mapping_.options.lenient &&
                                (type.kind <= Type::Kind::kBinary || type.is_collection());
  };
  for (const Mapping::Column& column : mapping_.columns) note(column);
  for (const Mapping::DynamicColumn& dynamic : mapping_.dynamic_columns) {
    note(dynamic.column);
    if (dynamic.name_field) binary_[*dynamic.name_field] = dynamic.binary_names;
    if (!dynamic.name_field) maps_[dynamic.column.field] = &dynamic;
  }
  for (const RowKey::Part& part : mapping_.key.parts()) {
    if (!std::ranges::contains(mapping_.columns, part.field, &Mapping::Column::field))
      binary_[part.field] = part.binary;
  }
}

Status RecordPrinter::AppendHeader(Buffer& out) {
  if (json_) return UsageError("JSON names its fields itself; leave out --header");
  for (size_t i = 0; i < prefixes_.size(); ++i) {
    out.Append(prefixes_[i]);
    HB_TRY(printer_.AppendField({}, false, mapping_.fields[i].name, out));
  }
  out.Push('\n');
  return {};
}

Status RecordPrinter::Add(const Cell& cell, Buffer& out) {
  if (!EqualPadded(cell.row, row_.view())) {
    HB_TRY(Finish(out));
    row_.Assign(cell.row);
    next_column_ = 0;
  }
  for (; next_column_ < mapping_.columns.size(); ++next_column_) {
    const Mapping::Column& column = mapping_.columns[next_column_];
    const auto order =
        std::tie(column.family, column.qualifier) <=> std::tie(cell.family, cell.qualifier);
    if (std::is_gt(order)) break;
    if (std::is_lt(order)) continue;
    Hold(kFixed, column.field, "", cell);
    filled_[next_column_++] = 1;
    return {};
  }
  for (size_t i = 0; i < mapping_.dynamic_columns.size(); ++i) {
    const Mapping::DynamicColumn& dynamic = mapping_.dynamic_columns[i];
    std::string_view name = cell.qualifier;
    if (cell.family != dynamic.column.family || !name.starts_with(dynamic.column.qualifier))
      continue;
    name.remove_prefix(dynamic.column.qualifier.size());
    if (!name.ends_with(dynamic.suffix)) continue;
    Hold(i, dynamic.column.field, name.substr(0, name.size() - dynamic.suffix.size()), cell);
    // A wide row need not be held whole, unless its records share other cells.
    const bool alone =
        dynamic.name_field && mapping_.columns.empty() && mapping_.dynamic_columns.size() == 1;
    return alone ? Finish(out) : Status();
  }
  if (passed_over_.empty()) passed_over_ = StrFormat("{}:{}", cell.family, cell.qualifier);
  return {};
}

std::string RecordPrinter::MappingWarning() const {
  const auto empty = std::ranges::find(filled_, 0);
  if (empty == filled_.end() || passed_over_.empty()) return "";
  const Mapping::Column& column = mapping_.columns[empty - filled_.begin()];
  return StrFormat(
      "No row had {}, while columns such as {} were left out. Check the names; case matters.",
      Quote(column.family + ":" + column.qualifier), Quote(passed_over_));
}

void RecordPrinter::Hold(size_t dynamic_column, size_t field, std::string_view name,
                         const Cell& cell) {
  held_.push_back(
      {dynamic_column, field, bytes_.size(), name.size(), cell.value.size(), cell.timestamp});
  bytes_.SetEnd(
      PutPadded(PutBytes(bytes_.Room(name.size() + cell.value.size()), name), cell.value));
}

ValuePrinter::Entry RecordPrinter::EntryOf(const Held& held) const {
  const char* name = &bytes_[held.start];
  return {{name, held.name_size}, {name + held.name_size, held.value_size}};
}

Status RecordPrinter::Finish(Buffer& out) {
  if (held_.empty()) return {};
  if (const Status status = PrintRow(out); !status.ok())
    return status.Within("row " + Quote(row_.view()));
  held_.clear();
  bytes_.ClearAndTrim(kMiB);
  return {};
}

Status RecordPrinter::PrintRow(Buffer& out) {
  values_.assign(mapping_.fields.size(), {});
  int64_t newest = 0;
  std::vector<const Held*> named;
  for (const Held& held : held_) {
    newest = std::max(newest, held.timestamp);
    if (held.dynamic_column == kFixed) {
      values_[held.field] = EntryOf(held).value;
    } else if (maps_[held.field] == nullptr) {
      named.push_back(&held);
    }
  }
  HB_TRY(mapping_.key.Split(mapping_.fields, row_.view(), key_values_));
  for (const RowKey::Part& part : mapping_.key.parts()) {
    if (values_[part.field].data() == nullptr && binary_[part.field] == part.binary)
      values_[part.field] = key_values_[part.field];
  }
  if (named.empty()) return PrintRecord(newest, out);

  // Cells with the same value for {NAME} make one record.
  const auto name_of = [&](const Held* held) {
    return std::pair(*mapping_.dynamic_columns[held->dynamic_column].name_field,
                     EntryOf(*held).key);
  };
  std::ranges::stable_sort(named, {}, name_of);
  const std::vector<std::string_view> shared = values_;
  for (size_t i = 0; i < named.size(); ++i) {
    const auto [name_field, name] = name_of(named[i]);
    values_[name_field] = name;
    values_[named[i]->field] = EntryOf(*named[i]).value;
    if (i + 1 < named.size() && name_of(named[i + 1]) == name_of(named[i])) continue;
    HB_TRY(PrintRecord(named[i]->timestamp, out));
    values_ = shared;
  }
  return {};
}

Status RecordPrinter::PrintRecord(int64_t timestamp, Buffer& out) {
  const size_t start = out.size();
  for (size_t i = 0; i < values_.size(); ++i) {
    const Type& type = mapping_.fields[i];
    out.Append(prefixes_[i]);
    Status status;
    if (maps_[i] != nullptr) {
      entries_.clear();
      for (const Held& held : held_) {
        if (held.field == i) entries_.push_back(EntryOf(held));
      }
      status = printer_.AppendMap(type, *maps_[i], entries_, out);
    } else if (i == mapping_.timestamp_field && values_[i].data() == nullptr) {
      status = printer_.AppendField(type, false, TimeText(timestamp), out);
    } else if (values_[i].data() == nullptr && needs_cell_[i]) {
      status = InputError(
          "there is no cell, and an empty field would load as an empty cell; give --null {} here "
          "and when you load the records",
          null_advice_);
    } else {
      status = printer_.AppendField(type, binary_[i], values_[i], out);
    }
    if (i == 0 && !any_bytes_ && out.view().substr(start).starts_with(kByteOrderMark)) {
      status = InputError(
          "it starts with a byte order mark, which a reader would drop; give --format csv, or "
          "--escape '\\'");
    }
    if (!status.ok()) [[unlikely]] {
      out.Resize(start);
      return status.Within("field " + Quote(type.name));
    }
  }
  out.Append(json_ ? "}\n" : "\n");
  return {};
}

std::string RecordPrinter::TimeText(int64_t timestamp) const {
  const Type& type = mapping_.fields[*mapping_.timestamp_field];
  const TimeUnit unit = mapping_.options.timestamp_unit;
  const int64_t millis = timestamp % 1000;
  const std::string seconds_end = millis == 0 ? "" : StrFormat(".{:03}", millis);
  if (type.is_time() || unit == TimeUnit::kIso) {
    const std::chrono::sys_seconds time{std::chrono::seconds(timestamp / 1000)};
    if (type.kind == Type::Kind::kDate) return StrFormat("{:%F}", time);
    return StrFormat("{:%FT%T}{}{}", time, seconds_end, type.is_time() ? "" : "Z");
  }
  if (unit == TimeUnit::kSeconds) return StrFormat("{}{}", timestamp / 1000, seconds_end);
  return StrFormat("{}{}", timestamp, unit == TimeUnit::kMicros ? "000" : "");
}

}  // namespace hbulk
