#include "records/folder_filter.h"

#include <algorithm>

#include "base/text.h"
#include "records/expression/binder.h"
#include "records/expression/casts.h"
#include "records/expression/parser.h"

namespace hbulk {
namespace {

// Gives an expression the folders of one file as its fields.
class FolderFrame final : public Frame {
 public:
  FolderFrame(const InputFiles& inputs, const Scope& scope)
      : Frame(kMiB), inputs_(inputs), scope_(scope) {}

  bool Excludes(const Term& condition, const FileStatus& file) {
    Reset();
    file_ = &file;
    return condition->evaluate(*this) != Value::Boolean(true) && fault().ok();
  }

 private:
  // In any doubt, this fails, and so leaves the decision to each record.
  Value Field(size_t number) override {
    const Type& type = scope_.fields[number];
    const std::optional<std::string> text = inputs_.FolderValue(*file_, type.name);
    if (!text || text->empty()) return Fail(InputError("the folder has no value"));
    if (type.kind == Type::Kind::kString) return Keep(*text);
    stored_.Resize(0);
    if (type.kind <= Type::Kind::kBinary || type.is_collection() ||
        ColumnEncoder(type, {}).Append(Value::Text(*text), stored_) != Conversion::kExact) {
      return Fail(InputError("the folder's value may not fit its type"));
    }
    return ValueOfText(*this, stored_.view(), type);
  }

  const InputFiles& inputs_;
  const Scope& scope_;
  const FileStatus* file_ = nullptr;
  Buffer stored_;
};

}  // namespace

void SkipExcludedFolders(const SourceSettings& settings, InputFiles& inputs) {
  const InputOptions& options = settings.options;
  const MappingOptions& mapping = options.mapping;
  if (mapping.where.empty() ||
      !options.text.folder_fields.value_or(HabitsOf(mapping).folder_fields))
    return;
  const Result<Expression> where = ParseAllOf(mapping.where, TakeExpression);
  const Result<std::vector<Type>> schema =
      mapping.schema.empty() ? std::vector<Type>() : ParseSchema(mapping.schema);
  if (!where.ok() || !schema.ok()) return;
  Scope scope{.now_millis = settings.now_millis};
  for (const std::string& name : inputs.folder_names) {
    const auto typed = std::ranges::find_if(
        *schema, [&](const Type& field) { return SameName(field.name, name); });
    scope.fields.push_back(typed == schema->end() ? Type() : *typed);
    scope.fields.back().name = name;
  }
  // A condition that reads any other field fails to bind.
  std::vector<Term> conditions;
  for (const Expression* conjunct : where->Conjuncts()) {
    if (const Result<Term> term = BindCondition(*conjunct, scope); term.ok())
      conditions.push_back(*term);
  }
  FolderFrame frame(inputs, scope);
  std::vector<FileStatus> kept;
  for (const FileStatus& file : inputs.files) {
    if (std::ranges::none_of(conditions,
                             [&](const Term& term) { return frame.Excludes(term, file); }))
      kept.push_back(file);
  }
  if (kept.empty()) kept.push_back(inputs.files.front());
  inputs.excluded_count = inputs.files.size() - kept.size();
  inputs.files = std::move(kept);
}

}  // namespace hbulk
