#include "records/mapping/computation.h"

#include "base/base64.h"
#include "base/text.h"
#include "records/expression/casts.h"
#include "records/expression/functions/function.h"
#include "records/expression/parser.h"
#include "records/expression/utf8.h"
#include "records/mapping/mapping.h"

namespace hbulk {
namespace {

// The parsed options. Either part may be absent.
struct Clauses {
  static Result<Clauses> Of(const MappingOptions& options) {
    Clauses clauses;
    if (!options.where.empty()) {
      HB_ASSIGN(clauses.where, ParseAllOf(options.where, TakeExpression).Within("--where"));
    }
    if (!options.select.empty()) {
      HB_ASSIGN(clauses.select, ParseAllOf(options.select, TakeSelectList).Within("--select"));
    }
    return clauses;
  }

  std::vector<std::string> FieldNames() const {
    std::vector<std::string> names;
    if (where) where->ListFields(names);
    for (const SelectItem& item : select) {
      if (item.value) item.value->ListFields(names);
    }
    return names;
  }

  std::optional<Expression> where;
  std::vector<SelectItem> select;
};

}  // namespace

Result<std::vector<std::string>> Computation::FieldsNamedBy(const MappingOptions& options) {
  HB_ASSIGN(const Clauses clauses, Clauses::Of(options));
  return clauses.FieldNames();
}

Result<Computation> Computation::Compile(const MappingOptions& options, const Scope& scope,
                                         std::span<const size_t> order) {
  HB_ASSIGN(const Clauses clauses, Clauses::Of(options));
  Computation computation{.inputs = scope.fields,
                          .is_read = std::vector<bool>(scope.fields.size()),
                          .keeps_all = clauses.select.empty()};
  if (clauses.where) {
    HB_ASSIGN(computation.condition, BindCondition(*clauses.where, scope).Within("--where"));
  }
  for (const auto& [value, name] : clauses.select) {
    if (value) {
      HB_ASSIGN(const Term term, Bind(*value, scope).Within("--select"));
      // A field keeps the letter case of its own name, which becomes a qualifier.
      const bool is_renamed = value->kind != Expression::Kind::kField || name != value->text;
      computation.outputs.push_back({term, is_renamed ? name : term->type.name});
      continue;
    }
    if (!name.empty()) return UsageError("--select: write * without a name before it");
    computation.keeps_all = true;
    for (const size_t field : order)
      computation.outputs.push_back({FieldTerm(field, scope), scope.fields[field].name});
  }
  for (const std::string& name : clauses.FieldNames()) {
    HB_ASSIGN(const size_t field, FindField(scope.fields, "", name));
    computation.is_read[field] = true;
  }
  return computation;
}

Value AsFieldValue(Frame& frame, Value value, const Type& type, const ValueSyntax& syntax) {
  if (value.is_null() || type.is_text()) return value;
  if (type.is_collection()) {
    std::vector<Value> members;
    for (const Value member : value.members())
      members.push_back(
          AsFieldValue(frame, member, type.members[members.size() % type.members.size()], syntax));
    return frame.Keep(members);
  }
  const bool is_binary = type.kind == Type::Kind::kBinary;
  if (is_binary ? syntax.raw_binary : type.kind <= Type::Kind::kFloat) return value;
  Buffer& text = frame.Draft();
  is_binary ? AppendBase64(value.text(), text) : AppendAsString(value, type, text);
  return frame.Keep(text.view());
}

RecordComputer::RecordComputer(const Mapping& mapping, ValueConverter& converter,
                               size_t max_record_size)
    : Frame(2 * max_record_size, &converter),
      mapping_(mapping),
      computation_(*mapping.computation),
      converter_(converter),
      fields_(computation_.outputs.size()),
      typed_(fields_.size()),
      given_(fields_.size(), 1) {
  for (const Type& type : computation_.inputs) {
    const bool is_binary = type.kind == Type::Kind::kBinary;
    encoders_.push_back(
        converter.EncoderFor(type, is_binary ? StoredForm::kHBaseBytes : StoredForm::kText));
  }
  for (uint32_t i = 0; i < fields_.size(); ++i) {
    if (const std::optional<size_t> input = computation_.outputs[i].term->field) {
      passed_.emplace_back(i, *input);
    } else {
      computed_.push_back(i);
    }
  }
  output_ = {.fields = fields_, .typed = typed_, .given = given_};
}

Result<const InputRecord*> RecordComputer::Apply(const InputRecord& input) {
  Reset();
  input_ = &input;
  if (computation_.condition != nullptr) {
    const Value verdict = computation_.condition->evaluate(*this);
    if (!fault().ok()) return fault();
    if (verdict.is_null() || !verdict.boolean()) return nullptr;
  }
  if (computation_.outputs.empty()) return &input;
  Select(input);
  if (!fault().ok()) return fault();
  return &output_;
}

void RecordComputer::Select(const InputRecord& input) {
  std::string_view* const fields = fields_.data();
  const std::string_view* const inputs = input.fields.data();
  size_t size = input.named.empty() ? 0 : input.size;
  for (const auto& [to, from] : passed_) {
    fields[to] = inputs[from];
    size += inputs[from].size();
  }
  // A source that gives `given` may give `typed` for only some records.
  if (!input.typed.empty() || !input.given.empty()) {
    for (const auto& [to, from] : passed_) {
      typed_[to] = input.typed.empty() ? Value() : input.typed[from];
      given_[to] = input.Lacks(from) ? 0 : 1;
    }
  }
  for (const uint32_t i : computed_) {
    const TermNode& term = *computation_.outputs[i].term;
    Value value = term.evaluate(*this);
    if (!term.type.is_text()) value = AsFieldValue(*this, value, term.type, mapping_.syntax);
    if (!value.is_text() && !term.type.is_collection() && !mapping_.FieldTakes(i, value.kind())) {
      Buffer& text = Draft();
      PrintAsHive(value, text);
      value = Keep(text.view());
    }
    fields[i] = value.is_text() ? value.text() : NoText();
    typed_[i] = value.is_text() ? Value() : value;
    size += fields[i].size();
  }
  if (mapping_.habits.null_is_empty_cell)
    std::ranges::replace_if(
        fields_, [](std::string_view field) { return field.data() == nullptr; }, NoText());
  output_.named = input.named;
  output_.size = size;
}

Value RecordComputer::Field(size_t number) {
  const ColumnEncoder& encoder = encoders_[number];
  Value value = (*input_)[number];
  // JSON keeps the text of an object that a family takes.
  if (value.kind() == Value::Kind::kMembers && !encoder.type().is_collection())
    value = Value::Text(input_->fields[number]);
  const Type& type = encoder.type();
  if (value.is_text() && !value.text().empty()) [[likely]] {
    if (type.kind == Type::Kind::kString) return value;
    if (type.kind == Type::Kind::kInteger && type.read_size == 0) {
      const std::optional<int64_t> plain = ParseInteger<int64_t>(value.text());
      if (plain && FitsInteger(*plain, type.size)) return Value::Integer(*plain);
    }
  }
  const Result<Value> read = Read(encoder, value, 0);
  return read.ok() ? *read : Fail(read.status().Within("field " + Quote(type.name)));
}

// `level` is the first level of nesting that the value may use.
Result<Value> RecordComputer::Read(const ColumnEncoder& encoder, Value value, size_t level) {
  const Type& type = encoder.type();
  const bool empty_is_null = mapping_.habits.empty_text_is_null && !mapping_.syntax.raw_binary;
  if (converter_.IsNull(value) || (empty_is_null && value.is_text() && value.text().empty()))
    return Value();
  if (type.is_collection()) return ReadCollection(encoder, value, level);

  // The common values need no trip through their stored form.
  if (value.kind() == Value::Kind::kText) {
    if (IsStoredAsWritten(type, value.text())) return ValueOfText(*this, value.text(), type);
    if (Value number; type.kind >= Type::Kind::kBoolean && type.kind <= Type::Kind::kFloat &&
                      encoder.Parse(value.text(), number, stored_) == Conversion::kExact)
      return number;
  } else if (!value.is_text() &&
             (value.kind() != Value::Kind::kInteger ||
              (type.kind == Type::Kind::kInteger && FitsInteger(value.integer(), type.size)))) {
    return value;
  }
  stored_.Resize(0);
  HB_ASSIGN(const bool is_present, converter_.AppendMember(encoder, value, level, stored_));
  if (!is_present) return Value();
  if (type.kind > Type::Kind::kBinary) return ValueOfText(*this, stored_.view(), type);
  if (type.kind != Type::Kind::kBinary || encoder.form() == StoredForm::kHBaseBytes)
    return Keep(type.kind == Type::Kind::kChar ? WithoutEndSpaces(stored_.view()) : stored_.view());
  Buffer& bytes = Draft();
  AppendFromBase64(stored_.view(), bytes);
  return Keep(bytes.view());
}

Result<Value> RecordComputer::ReadCollection(const ColumnEncoder& encoder, Value collection,
                                             size_t level) {
  const Type& type = encoder.type();
  HB_ASSIGN(const bool is_present, level == 0 ? converter_.Unwrap(type, collection) : true);
  if (!is_present) return Value();
  std::vector<Value> members;
  if (type.kind == Type::Kind::kMap) {
    const auto add_entry = [&](Value key, Value value) -> Status {
      HB_ASSIGN(members.emplace_back(), Read(encoder.member(0), key, level + 2));
      HB_ASSIGN(members.emplace_back(), Read(encoder.member(1), value, level + 2));
      return {};
    };
    if (!mapping_.habits.last_entry_wins) {
      HB_TRY(converter_.ForEachHiveEntry(encoder, collection, level, add_entry));
      return Keep(members);
    }
    for (MemberCursor entry(type, converter_.nesting(), collection, level); entry.Next();)
      HB_TRY(add_entry(entry.key(), entry.value()));
    return KeepMap(*this, std::move(members), type.members[0]);
  }
  MemberCursor member(type, converter_.nesting(), collection, level);
  while (member.Next()) {
    HB_ASSIGN(members.emplace_back(),
              Read(encoder.member(member.type_index()), member.value(), member.level()));
  }
  HB_TRY(converter_.CheckNoMoreMembers(type, collection, member));
  return Keep(members);
}

}  // namespace hbulk
