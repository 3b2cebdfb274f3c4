#include "base/path.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.h"

namespace hbulk {

Path::Path(std::string text) : text_(std::move(text)) {
  const auto suits_scheme = [](uint8_t c) {
    return std::isalnum(c) != 0 || c == '+' || c == '-' || c == '.';
  };
  const size_t colon = text_.find(":/");
  if (colon != 0 && colon != std::string::npos &&
      std::ranges::all_of(text_.substr(0, colon), suits_scheme)) {
    const bool has_authority = text_.compare(colon + 1, 2, "//") == 0;
    root_ = has_authority ? std::min(text_.find('/', colon + 3), text_.size()) : colon + 1;
  }
  while (text_.size() > root_ + 1 && text_.ends_with('/')) text_.pop_back();
}

std::string Path::scheme() const {
  return is_local() ? "" : ToLower(text_.substr(0, text_.find(':')));
}

std::string Path::authority() const {
  const size_t start = is_local() ? 0 : text_.find(':') + 3;
  return start < root_ ? text_.substr(start, root_ - start) : "";
}

std::string Path::without_root() const {
  return !is_local() && root_ == text_.size() ? "/" : text_.substr(root_);
}

std::string_view Path::name() const {
  const std::string_view rest = std::string_view(text_).substr(root_);
  return rest.substr(rest.rfind('/') + 1);
}

Path Path::operator/(std::string_view relative) const {
  const bool needs_slash =
      !empty() && text_.find('/', std::max(root_, text_.size() - 1)) == std::string::npos;
  return (text_ + (needs_slash ? "/" : "")).append(relative);
}

Path Path::Parent(int levels) const {
  Path path = *this;
  for (; levels > 0; --levels) path = path.Sibling("");
  return path.empty() ? "." : path;
}

Path Path::Sibling(std::string_view other_name) const {
  return text_.substr(0, text_.size() - name().size()).append(other_name);
}

std::string Path::Below(const Path& directory) const {
  return text_.substr(std::min(text_.find_first_not_of('/', directory.text_.size()), text_.size()));
}

Path Path::Resolved() const {
  if (!is_local()) return *this;
  std::error_code ignored;
  const std::string resolved =
      std::filesystem::weakly_canonical(std::filesystem::absolute(text_, ignored), ignored);
  return resolved.empty() ? text_ : resolved;
}

bool Path::IsWithin(const Path& ancestor) const {
  if (scheme() != ancestor.scheme()) return false;
  const std::filesystem::path inner =
      Path(text_ == "-" ? "/dev/stdin" : text_).Resolved().without_root();
  const std::filesystem::path outer = ancestor.Resolved().without_root();
  std::error_code ignored;
  return (is_local() && equivalent(inner, outer, ignored)) ||
         std::ranges::mismatch(outer, inner).in1 == outer.end();
}

}  // namespace hbulk
