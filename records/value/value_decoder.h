#pragma once

#include "records/value/nesting.h"
#include "records/value/scalar.h"
#include "records/value/value_arena.h"

namespace hbulk {

// The reverse of ValueConverter: turns stored bytes into typed values. Booleans, integers, floats
// and collections get their own kinds. Any other type becomes text, as Hive prints the type. Not
// thread-safe.
class ValueDecoder {
 public:
  // How one column is read back.
  struct Column {
    StoredForm form;
    ColumnEncoder parser;  // Checks a value that is stored as text.
  };

  // The arguments must outlive the decoder, and the values live in `arena` or view stored bytes.
  ValueDecoder(const MappingOptions& options, ValueArena& arena)
      : options_(options), stored_(Nesting::With(options.stored_delimiters)), arena_(arena) {}

  // `type` must outlive the result.
  Column ColumnFor(const Type& type, StoredForm form) const {
    return {form, ColumnEncoder(type, {.habits = &HabitsOf(options_)})};
  }

  // Fails if the bytes are not of the type, unless the job is lenient. `level` is the first nesting
  // level that a collection may use.
  Result<Value> Decode(const Column& column, std::string_view stored, size_t level = 0) {
    return Decode(column.parser, column.form, stored, level);
  }

  // As Decode, for text in place of the column's own form.
  Result<Value> DecodeText(const Column& column, std::string_view text) {
    return Decode(column.parser, StoredForm::kText, text, 0);
  }

 private:
  Result<Value> Decode(const ColumnEncoder& parser, StoredForm form, std::string_view stored,
                       size_t level);
  Result<Value> DecodeCollection(const ColumnEncoder& parser, std::string_view stored,
                                 size_t level);

  const MappingOptions& options_;
  Nesting stored_;
  ValueArena& arena_;
  Buffer text_;
};

}  // namespace hbulk
