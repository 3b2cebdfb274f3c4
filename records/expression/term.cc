#include "records/expression/term.h"

#include <algorithm>

#include "base/text.h"

namespace hbulk {

void Frame::Reset() {
  // Releasing the arena costs as much as a small function, so it is not done for every record.
  unreleased_ += std::exchange(used_, 0);
  if (unreleased_ > 4 * kKiB) {
    unreleased_ = 0;
    arena_.Clear();
    draft_.ClearAndTrim(kMiB);
  }
  if (!fault_.ok()) fault_ = {};
}

Value Frame::Fail(Status reason) {
  if (fault_.ok()) fault_ = std::move(reason);
  return {};
}

bool Frame::Overflow() {
  Fail(InputError("the computed values take more than {}; give more --memory", FormatSize(limit_)));
  return false;
}

Value Frame::Keep(std::span<const Value> members) {
  if (!Spend(members.size_bytes() + 1)) return {};
  const std::span<Value> copy = arena_.NewMembers(members.size());
  std::ranges::copy(members, copy.begin());
  return Value::Members(copy);
}

std::shared_ptr<TermNode> ConstantTerm(const Type& type, Value value) {
  auto node = std::make_shared<TermNode>(type);
  if (value.is_text() && !value.is_null()) {
    node->constant_text.Assign(value.text());
    value = Value::Text(node->constant_text.view());
  }
  node->constant = value;
  node->evaluate = [value](Frame& /*frame*/) { return value; };
  return node;
}

Term MakeTerm(const Type& type, std::span<const Term> operands,
              std::function<Value(Frame&)> evaluate) {
  const auto is_constant = [](const Term& term) { return term->constant.has_value(); };
  if (!type.is_collection() && std::ranges::all_of(operands, is_constant)) {
    // A fault is left for the records that reach this term. So is a long value.
    Frame frame(4 * kKiB);
    const Value value = evaluate(frame);
    if (frame.fault().ok()) return ConstantTerm(type, value);
  }
  return std::make_shared<TermNode>(type, std::move(evaluate));
}

}  // namespace hbulk
