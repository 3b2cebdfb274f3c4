#pragma once

#include <compare>
#include <format>
#include <string>
#include <string_view>

namespace hbulk {

// Where a file is: a local path, or scheme://authority/path as Hadoop writes it, with no
// percent-encoding. Final slashes are dropped, so "out/" and "out" are one Path.
class Path {
 public:
  Path() = default;
  // NOLINTBEGIN(google-explicit-constructor): options, journals and messages hold paths as text.
  Path(std::string text);
  Path(const char* text) : Path(std::string(text)) {}
  operator const std::string&() const { return text_; }
  operator std::string_view() const { return text_; }
  // NOLINTEND(google-explicit-constructor)

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }

  // For "HDFS://nn:8020/a/b", these are "hdfs", "nn:8020" and "/a/b". For a local path, the first
  // two are empty.
  std::string scheme() const;
  std::string authority() const;
  std::string without_root() const;

  // Whether system calls take the path as it is, because it has no scheme.
  bool is_local() const { return root_ == 0; }

  // The last component, which is empty for a root.
  std::string_view name() const;
  // As in Hadoop, a name that starts with '_' or '.' marks a file that is not data.
  bool is_hidden() const { return name().starts_with('_') || name().starts_with('.'); }

  Path operator/(std::string_view relative) const;
  // The directory that is `levels` above, judged by the text alone. A root is its own parent.
  Path Parent(int levels = 1) const;
  // The entry called `other_name` in the same directory.
  Path Sibling(std::string_view other_name) const;
  // What follows `directory`, which must be the start of this path: "a/b/c" below "a" is "b/c".
  std::string Below(const Path& directory) const;

  // Makes a local path absolute and resolves its links. The path need not exist.
  Path Resolved() const;

  // Whether this is `ancestor` or lies below it. Local paths are resolved first. The authorities of
  // URIs are not compared, since one file system goes by several names.
  bool IsWithin(const Path& ancestor) const;

  friend bool operator==(const Path& a, const Path& b) { return a.text_ == b.text_; }
  friend auto operator<=>(const Path& a, const Path& b) { return a.text_ <=> b.text_; }

 private:
  std::string text_;
  size_t root_ = 0;  // The size of scheme://authority.
};

}  // namespace hbulk

template <>
struct std::formatter<hbulk::Path> : std::formatter<std::string_view> {
  auto format(const hbulk::Path& path, auto& context) const {
    return std::formatter<std::string_view>::format(path.text(), context);
  }
};
