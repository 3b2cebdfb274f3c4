// What most tests need: checks of Status, a scratch directory, and seeded random data.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/errors.h"
#include "hbulk/file.h"

namespace hbulk {

// These throw, which fails the test with the error's message.
inline void Ok(const Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

template <typename T>
T Ok(Result<T> result) {
  Ok(result.status());
  return *std::move(result);
}

// The message of an error, or "(no error)".
inline std::string ErrorOf(const Status& status) {
  return status.ok() ? "(no error)" : std::string(status.message());
}

template <typename T>
std::string ErrorOf(const Result<T>& result) {
  return ErrorOf(result.status());
}

class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;

  // Of the entries directly inside, hidden ones too, sorted.
  std::vector<std::string> Names() const;

 private:
  std::string path_;
};

std::string ReadAll(const std::string& path);

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  size_t Below(size_t bound) { return engine_() % bound; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  std::string Text(size_t size, std::string_view alphabet);

  // Up to `max_size` bytes of the kinds that trip comparisons: zero, one, and high bits set.
  std::string Awkward(size_t max_size);

  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
};

struct StringOutput final : OutputStream {
  Status Write(std::string_view bytes) override {
    text += bytes;
    return {};
  }

  std::string text;
};

std::unique_ptr<RandomAccessFile> MemoryFile(std::string bytes);

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

}  // namespace hbulk
