#include "records/arrow/input_columns.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

std::string_view NameOfField(const InputColumns::Field& field) { return field.type.name; }

// Any scalar can be read as any other, through its text. A string can be read as a collection too.
bool CanReadAs(const Type& stored, const Type& wanted) {
  if (!stored.is_collection()) return !wanted.is_collection() || stored.kind == Type::Kind::kString;
  return stored.kind == wanted.kind &&
         std::ranges::equal(stored.members, wanted.members, [](const Type& a, const Type& b) {
           return SameName(a.name, b.name) && a.is_collection() == b.is_collection() &&
                  CanReadAs(a, b);
         });
}

// Pig prints its datetimes, bags and tuples in ways of its own.
bool IsPrintedAsPigDoes(const Type& type) {
  const auto is_plain = [](const Type& part) { return !part.is_time() && !part.is_collection(); };
  return type.kind == Type::Kind::kMap ? std::ranges::all_of(type.members, is_plain)
                                       : is_plain(type);
}

}  // namespace

Status CheckCanReadAs(const Type& stored, std::string_view place, const Type& wanted) {
  if (CanReadAs(stored, wanted)) return {};
  return UsageError("the column {} is {} in {}, and cannot be read as {}; correct --schema",
                    Quote(stored.name), stored.ToString(), place, wanted.ToString());
}

std::vector<size_t> InputColumns::AddFile(const std::string& file,
                                          std::span<const ColumnInfo> columns) {
  if (!names_) names_.emplace(fields_, NameOfField);
  const size_t known = fields_.size();
  // Two columns of one file never share a field, and an exact name has the first claim.
  std::vector<bool> taken(known);
  std::vector<size_t> numbers(columns.size(), SIZE_MAX);
  for (const bool exactly : {true, false}) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = columns[i].type.name;
      const std::optional<size_t> same = names_->Only(name);
      if (!same || taken[*same] || names_->HasExactly(name) != exactly) continue;
      taken[numbers[i] = *same] = true;
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnInfo& column = columns[i];
    if (numbers[i] == SIZE_MAX) {
      numbers[i] = fields_.size();
      fields_.push_back({.type = {.name = column.type.name}, .has_type = false});
    }
    Field& field = fields_[numbers[i]];
    if (column.is_null || !field.problem.ok()) continue;
    if (!column.refusal.empty()) {
      field.problem = UnsupportedError(
          "{}: the column {} has the type {}, which hbulk cannot store; leave it out with "
          "--columns",
          file, Quote(column.type.name), Quote(column.refusal));
    } else if (!std::exchange(field.has_type, true)) {
      const std::string name = std::exchange(field.type, column.type).name;
      field.type.name = name;
      field.file = file;
    } else if (!SameName(field.type.ToString(), column.type.ToString())) {
      field.problem = InputError(
          "the column {} is {} in {}, but {} in {}; build those files separately, or leave the "
          "column out with --columns",
          Quote(field.type.name), field.type.ToString(), field.file, column.type.ToString(), file);
    }
  }
  if (fields_.size() > known) names_.reset();
  return numbers;
}

Status InputColumns::Arrange(std::span<const std::string> folder_names,
                             const MappingOptions& options) {
  std::vector<Type> schema;
  if (!options.schema.empty()) {
    HB_ASSIGN(schema, ParseSchema(options.schema));
  }
  const Habits& habits = HabitsOf(options);
  column_count_ = fields_.size();
  // Older releases of Hive write no names in ORC but _col0, _col1 and so on.
  const bool is_unnamed = std::ranges::all_of(
      fields_, [](const Field& field) { return field.type.name.starts_with("_col"); });
  if (habits.like_pig_loaders ||
      (is_unnamed && !schema.empty() && !schema[0].name.starts_with("_col"))) {
    for (size_t i = 0; i < std::min(schema.size(), fields_.size()); ++i)
      fields_[i].type.name = schema[i].name;
  }
  const NameIndex columns(fields_, NameOfField);
  for (const std::string& name : folder_names) {
    if (columns.FirstLike(name)) {
      return UsageError(
          "the files also have a column for the folders' field {}; give --folder-fields=false to "
          "take the files' values",
          Quote(name));
    }
    fields_.push_back({.type = {.name = name}});
  }
  for (size_t i = 0; i < fields_.size(); ++i) places_.emplace_back(i);
  const bool picks =
      options.select.empty()
          ? !options.columns.empty() && Split(options.columns, ',').size() == schema.size()
          : !schema.empty() && (habits.absent_columns_are_null || habits.like_pig_loaders);
  if (picks) Select(schema, habits);
  return {};
}

// Keeps only the fields that the schema names. If it does not name fields, it goes by position.
void InputColumns::Select(std::span<const Type> schema, const Habits& habits) {
  const NameIndex names(fields_, NameOfField);
  const auto is_known = [&](const Type& field) { return names.Only(field.name).has_value(); };
  if (habits.absent_columns_are_null ? std::ranges::none_of(schema, is_known)
                                     : !std::ranges::all_of(schema, is_known)) {
    return;
  }
  std::vector<Field> selected;
  std::ranges::fill(places_, std::nullopt);
  for (const Type& wanted : schema) {
    const std::optional<size_t> number = names.Only(wanted.name);
    if (number) places_[*number] = selected.size();
    selected.push_back(number ? fields_[*number] : Field{{.name = wanted.name}, false});
  }
  fields_ = std::move(selected);
}

Result<std::vector<bool>> InputColumns::CheckAgainst(const Mapping& mapping) const {
  const std::vector<bool> used = mapping.UsedInputs();
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    if (!used[i]) continue;
    HB_TRY(field.problem);
    if (field.has_type) HB_TRY(CheckCanReadAs(field.type, field.file, mapping.inputs()[i]));
    if (mapping.habits.like_pig_loaders && !IsPrintedAsPigDoes(field.type)) {
      return UnsupportedError(
          "the column {} is {}, which Pig stores in a form of its own; leave it out, or give the "
          "files to `hbulk import`",
          Quote(field.type.name), field.type.ToString());
    }
  }
  return used;
}

}  // namespace hbulk
