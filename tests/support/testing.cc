#include "tests/support/testing.h"

#include <algorithm>
#include <fstream>

#include "base/local_file.h"

namespace hbulk {
namespace {

class StringFile final : public RandomAccessFile {
 public:
  explicit StringFile(std::string bytes) : bytes_(std::move(bytes)) {}

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return bytes_.size(); }
  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    EXPECT_EQ(bytes_.copy(to.data(), to.size(), offset), to.size()) << "a read past the end";
    return {};
  }

 private:
  std::string name_ = "memory";
  std::string bytes_;
};

}  // namespace

TempDir::TempDir() : path_(Path(testing::TempDir()).Resolved() / "hbulk-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) Ok(SystemError("create", path_));
}

TempDir::~TempDir() { EXPECT_TRUE(RemoveTree(path_).ok()); }

std::string TempDir::Write(std::string_view name, std::string_view bytes) const {
  const std::string path = *this / name;
  Ok(CreateDirectories(Path(path).Resolved().Parent()));
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::vector<std::string> TempDir::Names() const {
  std::vector<std::string> names;
  for (const FileStatus& entry : Ok(LocalFiles().List(path_))) names.emplace_back(entry.name());
  std::ranges::sort(names);
  return names;
}

std::string ReadAll(const std::string& path) {
  return Ok(ReadSmallFile(LocalFiles(), path, SIZE_MAX));
}

std::string Random::Text(size_t size, std::string_view alphabet) {
  std::string text(size, '\0');
  for (char& c : text) c = alphabet[Below(alphabet.size())];
  return text;
}

std::string Random::Awkward(size_t max_size) {
  return Text(Below(max_size + 1), std::string_view("\x00\x01"
                                                    "ab\x80\xFF",
                                                    6));
}

std::unique_ptr<RandomAccessFile> MemoryFile(std::string bytes) {
  return std::make_unique<StringFile>(std::move(bytes));
}

}  // namespace hbulk
