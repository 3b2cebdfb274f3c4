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

// Turns fields' text into stored values, and reports what does not fit. Not thread-safe.
class ValueConverter {
 public:
  // The arguments must outlive the converter.
  ValueConverter(const MappingOptions& options, const ValueSyntax& syntax)
      : options_(options),
        habits_(HabitsOf(options)),
        syntax_(syntax),
        stored_(Nesting::With(options.stored_delimiters)) {}

  // Appends the stored form of a field, or returns false, appending nothing, if that is null.
  Result<bool> Append(const Type& type, bool binary, std::string_view text, Buffer& out);

  // Passes on each entry of a map, in stored form. A null value's data() is null.
  using EntrySink = std::function<void(std::string_view key, std::string_view value)>;
  Status ForEachEntry(const Type& map, bool binary_keys, bool binary_values, std::string_view text,
                      const EntrySink& take);

  // As Append, for an item of a collection. `level` is the first that the item itself may use.
  Result<bool> AppendMember(const Type& type, bool binary, std::string_view item, size_t level,
                            Buffer& out);

  // Passes on the key and value of each entry that Hive would find in a map. Hive skips a null key,
  // and keeps only the first entry of a repeated key.
  using ItemSink = std::function<Status(std::string_view key, std::string_view value)>;
  Status ForEachHiveEntry(const Type& map, std::string_view text, size_t level,
                          const ItemSink& take);

  // Fails, unless the job is lenient, if `rest` is not null. `rest` is what is left of `text` after
  // a struct's last member.
  Status CheckNoMoreMembers(const Type& type, std::string_view text, std::string_view rest);

  const Nesting& nesting() const { return syntax_.nesting; }

  // Marks the record as altered. Returns success if the job is lenient, and otherwise `fault`.
  Status AllowIfLenient(const Status& fault);

  // Whether AllowIfLenient has been called since the last call of this method.
  bool TakeAltered() { return std::exchange(altered_, false); }

 private:
  Result<bool> AppendScalar(const Type& type, bool binary, std::string_view text, Buffer& out);
  Status AppendCollection(const Type& type, std::string_view text, size_t level, Buffer& out);
  Status AppendInCollection(const Type& type, std::string_view item, size_t level, Buffer& out);
  Result<bool> Unwrap(const Type& type, std::string_view& text);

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
