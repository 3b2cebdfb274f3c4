#include "records/text/record_printer.h"

#include "base/errors.h"
#include "records/text/text_layout.h"

namespace hbulk {

Result<RecordPrinter> RecordPrinter::Create(const Mapping& mapping, const TextOptions& text) {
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
  RecordPrinter printer(mapping, style);
  for (size_t i = 0; i < mapping.fields.size(); ++i) {
    Buffer prefix;
    if (style.json) {
      prefix.Push(i == 0 ? '{' : ',');
      HB_TRY(printer.printer_.AppendField({}, Value::Text(mapping.fields[i].name), prefix));
      prefix.Push(':');
    } else if (i > 0) {
      prefix.Append(dialect.delimiter);
    }
    printer.fields_[i].prefix = prefix.view();
  }
  return printer;
}

RecordPrinter::RecordPrinter(const Mapping& mapping, const ValuePrinter::Style& style)
    : mapping_(mapping), printer_(style), fields_(mapping.fields.size()) {
  const auto note = [&](const Mapping::Column& column) {
    const Type& type = mapping.fields[column.field];
    fields_[column.field].needs_cell = !style.json && !style.null && !mapping.options.lenient &&
                                       (type.kind <= Type::Kind::kBinary || type.is_collection());
  };
  for (const Mapping::Column& column : mapping.columns) note(column);
  for (const Mapping::DynamicColumn& dynamic : mapping.dynamic_columns) {
    note(dynamic.column);
    if (!dynamic.name_field) fields_[dynamic.column.field].fills_family = true;
  }
}

Status RecordPrinter::AppendHeader(Buffer& out) {
  if (printer_.style().json) return UsageError("JSON names its fields itself; leave out --header");
  for (size_t i = 0; i < fields_.size(); ++i) {
    out.Append(fields_[i].prefix);
    HB_TRY(printer_.AppendField({}, Value::Text(mapping_.fields[i].name), out));
  }
  out.Push('\n');
  return {};
}

Status RecordPrinter::AppendRow(std::span<const Value> row, Buffer& out) {
  const ValuePrinter::Style& style = printer_.style();
  const size_t start = out.size();
  for (size_t i = 0; i < row.size(); ++i) {
    const Type& type = mapping_.fields[i];
    out.Append(fields_[i].prefix);
    Status status;
    if (fields_[i].fills_family) {
      status = printer_.AppendFamily(type, row[i], out);
    } else if (row[i].is_null() && fields_[i].needs_cell) {
      status = InputError(
          "there is no cell, and an empty field would load as an empty cell; give --null {} here "
          "and when you load the records",
          style.dialect.quote ? "''" : "'\\N'");
    } else {
      status = printer_.AppendField(type, row[i], out);
    }
    if (i == 0 && !style.any_bytes && out.view().substr(start).starts_with(kByteOrderMark)) {
      status = InputError(
          "it starts with a byte order mark, which a reader would drop; give --format csv, or "
          "--escape '\\'");
    }
    if (!status.ok()) [[unlikely]] {
      out.Resize(start);
      return status.Within("field " + Quote(type.name));
    }
  }
  out.Append(style.json ? "}\n" : "\n");
  return {};
}

}  // namespace hbulk
