#include "hbulk/input/row_key.h"

#include <md5.h>

#include <algorithm>
#include <array>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/hfile/cell.h"

namespace hbulk {
namespace {

constexpr uint32_t kMd5Digits = 2 * MD5_DIGEST_LENGTH;

Status ParseModifier(std::string_view word, RowKey::Part& part) {
  const size_t equals = word.find('=');
  const uint32_t number = ParseInteger<uint32_t>(Trim(word.substr(equals + 1))).value_or(0);
  if (SameName(word, "reverse")) {
    part.reverse = true;
  } else if (SameName(word, "binary")) {
    part.binary = true;
  } else if (SameName(word.substr(0, equals), "pad") && number > 0 && number <= kMaxRowSize) {
    part.pad = number;
  } else if (SameName(word.substr(0, equals), "md5") && number > 0 && number <= kMd5Digits) {
    part.md5 = number;
  } else {
    return UsageError("--key: {} is not pad=N, reverse, md5=N with N up to 32, or binary",
                      Quote(word));
  }
  return {};
}

// Zero if it varies.
size_t FixedSize(const RowKey::Part& part, const Type& type) {
  if (!part.binary) return part.pad;
  if (type.kind == Type::Kind::kInteger || type.kind == Type::Kind::kFloat) return type.size;
  return type.kind == Type::Kind::kBoolean ? 1 : part.pad;
}

void InsertAt(size_t at, size_t count, char filler, Buffer& out) {
  out.Extend(count);
  std::shift_right(out.begin() + at, out.end(), static_cast<ptrdiff_t>(count));
  std::fill_n(out.begin() + at, count, filler);
}

void PutMd5(std::string_view bytes, std::span<char> digits) {
  MD5_CTX context;
  std::array<uint8_t, MD5_DIGEST_LENGTH> digest{};
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  MD5Final(digest.data(), &context);
  for (size_t i = 0; i < digits.size(); ++i) {
    digits[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
  }
}

char PhoenixSalt(std::string_view key, uint32_t buckets) {
  uint32_t hash = 1;
  // Four bytes a step, as each step has to wait for the last.
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const auto at = [&](size_t i) { return static_cast<int8_t>(key[i]); };
    hash = 31 * 31 * 31 * 31 * hash + ((at(0) * 31 + at(1)) * 31 + at(2)) * 31 + at(3);
  }
  for (const char byte : key) hash = 31 * hash + static_cast<int8_t>(byte);
  return static_cast<char>(std::abs(static_cast<int32_t>(hash) % static_cast<int32_t>(buckets)));
}

}  // namespace

Result<std::vector<RowKey::Part>> RowKey::ParseParts(std::string_view text,
                                                     std::span<const Type> names) {
  const auto is_name = [&](std::string_view word) {
    return std::ranges::any_of(names,
                               [&](const Type& field) { return SameName(field.name, word); });
  };
  std::vector<Part> parts;
  for (const std::string_view entry : is_name(text) ? std::vector{text} : hbulk::Split(text, ',')) {
    const auto words = is_name(entry) ? std::vector{entry} : hbulk::Split(entry, ':');
    Part& part = parts.emplace_back(Part{std::string(words[0])});
    for (const std::string_view word : std::span(words).subspan(1))
      HB_TRY(ParseModifier(word, part));
  }
  return parts;
}

std::vector<std::string> RowKey::SaltSplits(uint32_t buckets) {
  std::vector<std::string> splits;
  for (uint32_t i = 1; i < std::min(buckets, kMaxSalt); ++i)
    splits.emplace_back(1, static_cast<char>(i));
  return splits;
}

RowKey::RowKey(std::vector<Part> parts, const MappingOptions& options)
    : parts_(std::move(parts)),
      separator_(options.key_separator),
      salt_(options.salt),
      sizes_(std::make_shared<std::vector<std::atomic<size_t>>>(parts_.size())) {}

bool RowKey::Uses(size_t field) const { return std::ranges::contains(parts_, field, &Part::field); }

bool RowKey::IsVerbatim(std::span<const Type> types) const {
  const Part& part = parts_[0];
  return parts_.size() == 1 && salt_ == 0 && part.pad == 0 && !part.reverse && part.md5 == 0 &&
         types[part.field].kind == Type::Kind::kString;
}

// A field that has another part is not written out again after its hash.
bool RowKey::IsHashOnly(const Part& part) const {
  return part.md5 > 0 && std::ranges::any_of(parts_, [&](const Part& other) {
           return other.field == part.field && other.md5 == 0;
         });
}

Status RowKey::Append(std::span<const Type> types, Fields fields, ValueConverter& converter,
                      Buffer& out) const {
  const size_t salt_at = out.size();
  if (salt_ > 0) out.Push('\0');
  const size_t key_start = out.size();
  bool all_empty = true;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const Type& type = types[part.field];
    size_t start = out.size();
    const std::string_view text = fields[part.field];
    bool present = text.data() != nullptr;
    if (present && type.kind == Type::Kind::kString) [[likely]] {
      out.SetEnd(PutPadded(out.Room(text.size()), text));
    } else {
      const Result<bool> appended = converter.Append(type, part.binary, text, out);
      if (!appended.ok()) return appended.status().Within("field " + Quote(part.name));
      present = *appended;
    }
    const size_t size = out.size() - start;
    if (!present || (part.pad > 0 && size == 0)) {
      return parts_.size() == 1 ? InputError("the row key is {}", present ? "empty" : "null")
                                : InputError("the row key's part {} is {}", Quote(part.name),
                                             present ? "empty" : "null");
    }
    all_empty = all_empty && size == 0;
    if (part.pad > 0) {
      if (!part.binary && type.kind > Type::Kind::kBoolean && out[start] == '-') {
        return InputError("the row key's part {} is negative, which padding cannot put in order",
                          Quote(out.view().substr(start)));
      }
      if (size > part.pad) {
        return InputError("the row key's part {} is longer than its pad={}; raise that",
                          Quote(out.view().substr(start)), part.pad);
      }
      InsertAt(start, part.pad - size, part.binary ? '\0' : '0', out);
    }
    if (part.reverse) std::reverse(out.begin() + start, out.end());
    if (part.md5 > 0) {
      InsertAt(start, part.md5 + separator_.size(), '\0', out);
      const std::span digits(&out[start], part.md5);
      start = PutBytes(digits.data() + digits.size(), separator_) - out.data();
      PutMd5(out.view().substr(start), digits);
      if (IsHashOnly(part)) out.Resize(i + 1 < parts_.size() ? start : start - separator_.size());
      if (IsHashOnly(part)) continue;
    }
    if (i + 1 == parts_.size()) break;
    const Status ended = CheckEnd(i, type, start, out);
    if (!ended.ok()) HB_TRY(converter.Tolerate(ended));
  }
  if (all_empty) return CheckRow("");
  if (salt_ > 0) out[salt_at] = PhoenixSalt(out.view().substr(key_start), salt_);
  return {};
}

// Appends the separator after a part, and fails if a reader could not tell that the part ends
// there.
Status RowKey::CheckEnd(size_t number, const Type& type, size_t start, Buffer& out) const {
  const size_t size = out.size() - start;
  out.Append(separator_);
  const std::string_view text = out.view().substr(start);
  if (FixedSize(parts_[number], type) > 0) return {};
  if (!separator_.empty()) {
    if (text.find(separator_) == size) return {};
    return InputError(
        "the row key's part {} holds the separator {}, so two keys could collide; choose another "
        "--key-separator, or give --lenient to join the parts anyway",
        Quote(text.substr(0, size)), Quote(separator_));
  }
  size_t usual = (*sizes_)[number];
  if (usual == 0 && (*sizes_)[number].compare_exchange_strong(usual, size + 1)) return {};
  if (usual == size + 1) return {};
  return UnsupportedError(
      "the row key's part {} is not as long as others, so without a separator two keys could "
      "collide; give it :pad=N, or give a --key-separator",
      Quote(text));
}

Status RowKey::Split(std::span<const Type> types, std::string_view row,
                     std::vector<std::string>& values) const {
  std::string_view rest = row.substr(salt_ > 0 ? 1 : 0);
  bool fits = salt_ == 0 || row[0] == PhoenixSalt(rest, salt_);
  const auto take = [&](size_t size, bool last) {
    if (size == 0)
      size = last ? rest.size() : separator_.empty() ? SIZE_MAX : rest.find(separator_);
    fits = fits && size <= rest.size() &&
           (last ? size == rest.size() : rest.substr(size).starts_with(separator_));
    if (!fits) return std::string_view();
    return std::exchange(rest, rest.substr(size + (last ? 0 : separator_.size()))).substr(0, size);
  };
  for (const Part& part : parts_) {
    const bool last = &part == &parts_.back();
    const std::string_view hash = part.md5 > 0 ? take(part.md5, last && IsHashOnly(part)) : "";
    if (IsHashOnly(part)) continue;
    std::string& value = values[part.field];
    value = take(FixedSize(part, types[part.field]), last);
    if (part.md5 > 0) {
      std::array<char, kMd5Digits> digits{};
      PutMd5(value, digits);
      fits = fits && std::string_view(digits.data(), part.md5) == hash;
    }
    if (part.reverse) std::ranges::reverse(value);
  }
  return fits ? Status() : InputError("the row key cannot be divided as --key and --salt say");
}

}  // namespace hbulk
