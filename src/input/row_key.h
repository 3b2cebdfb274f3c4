#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hbulk/input/record_splitter.h"
#include "hbulk/input/value_converter.h"

namespace hbulk {

// How a row key is made of fields: [salt] part [separator part]...
class RowKey {
 public:
  static constexpr uint32_t kMaxSalt = 256;

  struct Part {
    std::string name;
    size_t field = 0;
    bool binary = false;
    uint32_t pad = 0;  // To this many bytes, with zeros on the left.
    bool reverse = false;
    uint32_t md5 = 0;  // This many hex digits of the hash come first, as a part of their own.
  };

  // The parts of --key, with their fields yet to be found. A name among `names` is taken whole.
  static Result<std::vector<Part>> ParseParts(std::string_view text,
                                              std::span<const Type> names = {});

  // The boundaries between a salt's buckets.
  static std::vector<std::string> SaltSplits(uint32_t buckets);

  RowKey() = default;
  RowKey(std::vector<Part> parts, const MappingOptions& options);

  const std::vector<Part>& parts() const { return parts_; }
  bool Uses(size_t field) const;

  // Whether the key is its one field's text.
  bool IsVerbatim(std::span<const Type> types) const;

  // Appends the key, or fails if another record's parts could give the same. Thread-safe.
  Status Append(std::span<const Type> types, Fields fields, ValueConverter& converter,
                Buffer& out) const;

  // The reverse: sets the key's fields to their stored values, which keep any padding.
  Status Split(std::span<const Type> types, std::string_view row,
               std::vector<std::string>& values) const;

 private:
  bool IsHashOnly(const Part& part) const;
  Status CheckEnd(size_t number, const Type& type, size_t start, Buffer& out) const;

  std::vector<Part> parts_;
  std::string separator_;
  uint32_t salt_ = 0;
  // Without a separator, one more than the size that each part has had so far.
  std::shared_ptr<std::vector<std::atomic<size_t>>> sizes_;
};

}  // namespace hbulk
