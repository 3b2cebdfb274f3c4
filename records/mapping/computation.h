// --where and --select, which stand between a source's records and their mapping.
#pragma once

#include "records/expression/binder.h"
#include "records/mapping/input_record.h"
#include "records/value/value_converter.h"

namespace hbulk {

struct Mapping;

// The expressions of a job, bound to the fields of its source.
struct Computation {
  struct Output {
    Term term;  // If it is only a field, that field passes through as the source wrote it.
    std::string name;
  };

  // `order` lists the fields that * stands for.
  static Result<Computation> Compile(const MappingOptions& options, const Scope& scope,
                                     std::span<const size_t> order);

  // The names of the fields that the options' expressions read. Fails on wrong syntax.
  static Result<std::vector<std::string>> FieldsNamedBy(const MappingOptions& options);

  std::vector<Type> inputs;     // The source's fields, with the types that expressions see.
  std::vector<bool> is_read;    // By input.
  Term condition;               // Null without --where.
  std::vector<Output> outputs;  // Empty without --select.
  bool keeps_all = true;        // There is no --select, or it has a *.
};

// Turns an expression's value into what a source would hand to the mapping for a field of the type.
Value AsFieldValue(Frame& frame, Value value, const Type& type, const ValueSyntax& syntax);

// Applies a mapping's computation to one record after another. A field is checked against its type
// only when an expression reads it. Not thread-safe.
class RecordComputer final : private Frame {
 public:
  // The first two arguments must outlive the computer.
  RecordComputer(const Mapping& mapping, ValueConverter& converter, size_t max_record_size);

  // Returns the record to map, which is valid until the next call, or null if --where drops it.
  Result<const InputRecord*> Apply(const InputRecord& input);

 private:
  Value Field(size_t number) override;
  Result<Value> Read(const ColumnEncoder& encoder, Value value, size_t level);
  Result<Value> ReadCollection(const ColumnEncoder& encoder, Value collection, size_t level);
  void Select(const InputRecord& input);

  const Mapping& mapping_;
  const Computation& computation_;
  ValueConverter& converter_;
  std::vector<ColumnEncoder> encoders_;  // By input.
  const InputRecord* input_ = nullptr;
  Buffer stored_;

  // Each pair is an output and the input that passes through to it.
  std::vector<std::pair<uint32_t, uint32_t>> passed_;
  std::vector<uint32_t> computed_;  // The other outputs.
  InputRecord output_;
  std::vector<std::string_view> fields_;
  std::vector<Value> typed_;
  std::vector<uint8_t> given_;
};

}  // namespace hbulk
