#pragma once

#include <functional>
#include <string_view>

#include "records/habits.h"
#include "records/value/nesting.h"
#include "records/value/scalar.h"

namespace hbulk {

// How a source writes the values of its fields.
struct ValueSyntax {
  Nesting nesting;
  // Binary values come as bytes, not base64. Mapping also takes this to mean that the source knows
  // its fields' types.
  bool raw_binary = false;
};

// Turns fields' values into stored values, and reports what does not fit. Not thread-safe.
class ValueConverter {
 public:
  // The arguments must outlive the converter.
  ValueConverter(const MappingOptions& options, const ValueSyntax& syntax)
      : options_(options),
        habits_(HabitsOf(options)),
        syntax_(syntax),
        stored_(Nesting::With(options.stored_delimiters)) {}

  // `type` must outlive the result.
  ColumnEncoder EncoderFor(const Type& type, StoredForm form) const {
    return {type, {.form = form, .raw_input = syntax_.raw_binary, .habits = &habits_}};
  }

  // Appends the stored form of a field, or returns false, appending nothing, if that is null.
  Result<bool> Append(const ColumnEncoder& encoder, Value value, Buffer& out);

  // Passes on each entry of a map, in stored form. A null value's data() is null.
  using EntrySink = std::function<void(std::string_view key, std::string_view value)>;
  Status ForEachEntry(const Type& type, const ColumnEncoder& keys, const ColumnEncoder& values,
                      Value map, const EntrySink& take);

  // As Append, for a member of a collection. `level` is the first that the member itself may use.
  Result<bool> AppendMember(const ColumnEncoder& encoder, Value member, size_t level, Buffer& out);

  // Whether the value is null, or is a member whose text stands for null.
  bool IsNull(Value value) const {
    return value.is_null() ||
           (value.kind() == Value::Kind::kItem && value.text() == nesting().null);
  }

  // Passes on the key and value of each entry that Hive would find in a map. Hive skips a null key,
  // and keeps only the first entry of a repeated key.
  using MemberSink = std::function<Status(Value key, Value value)>;
  Status ForEachHiveEntry(const ColumnEncoder& encoder, Value map, size_t level,
                          const MemberSink& take);

  // Fails, unless the job is lenient, if text is left after the last member of a struct.
  Status CheckNoMoreMembers(const Type& type, Value collection, const MemberCursor& at_end);

  // Removes Pig's brackets from a collection. Returns false if the text counts as null.
  Result<bool> Unwrap(const Type& type, Value& collection);

  const Habits& habits() const { return habits_; }
  const Nesting& nesting() const { return syntax_.nesting; }

  // Marks the record as altered, and returns whether the job is lenient. If it is not, the caller
  // must fail. So a lenient job never pays for a message.
  bool MayAlter() {
    altered_ = true;
    return options_.lenient;
  }

  // Whether MayAlter has been called since the last call of this method.
  bool TakeAltered() { return std::exchange(altered_, false); }

 private:
  Result<bool> AppendScalar(const ColumnEncoder& encoder, Value value, Buffer& out);
  Status AppendCollection(const ColumnEncoder& encoder, Value collection, size_t level,
                          Buffer& out);
  Status AppendInCollection(const ColumnEncoder& encoder, Value member, size_t level, Buffer& out);

  const MappingOptions& options_;
  const Habits& habits_;
  const ValueSyntax& syntax_;
  Nesting stored_;
  size_t first_level_ = 0;  // The nesting level at which the stored value starts.
  bool altered_ = false;
  Buffer unescaped_;
  Buffer entry_;
};

}  // namespace hbulk
