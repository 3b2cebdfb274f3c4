#pragma once

#include <optional>
#include <span>

#include "records/arrow/arrow_module.h"
#include "records/mapping/mapping.h"
#include "records/mapping/name_index.h"

namespace hbulk {

// `place` names where the column `stored` is, for the message.
Status CheckCanReadAs(const Type& stored, std::string_view place, const Type& wanted);

// The columns of all of a job's files, matched by name, and the fields that they become. A file may
// lack a column, or have its columns in any order.
class InputColumns {
 public:
  struct Field {
    Type type;
    bool has_type = true;  // Unset while every file has only untyped nulls there.
    std::string file;      // Where the type is from.
    Status problem;        // Fails the job if the field is used.
  };

  // Returns a number for each of the file's columns, which FieldOf takes.
  std::vector<size_t> AddFile(const std::string& file, std::span<const ColumnInfo> columns);

  // Call after the last AddFile. Adds a field for each name of folders, and then keeps and orders
  // the fields as the options ask.
  Status Arrange(std::span<const std::string> folder_names, const MappingOptions& options);

  // The next methods require Arrange.
  const std::vector<Field>& fields() const { return fields_; }
  std::optional<size_t> FieldOf(size_t number) const { return places_[number]; }
  std::optional<size_t> FieldOfFolder(size_t index) const { return places_[column_count_ + index]; }

  // Returns whether the mapping uses each field. Fails if a field that it uses cannot be read as
  // the mapping's type.
  Result<std::vector<bool>> CheckAgainst(const Mapping& mapping) const;

 private:
  void Select(std::span<const Type> schema, const Habits& habits);

  std::vector<Field> fields_;
  std::optional<NameIndex> names_;  // Of `fields_`, unless that has grown since.
  size_t column_count_ = 0;
  std::vector<std::optional<size_t>> places_;
};

}  // namespace hbulk
