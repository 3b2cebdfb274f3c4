// The XML of S3's replies. Each parser fails on a reply that is not of its kind.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hbulk/status.h"
#include "io/s3/signature.h"

namespace hbulk {

struct S3Error {
  std::string code;
  std::string message;
  std::string region;
};

// Returns nothing if the reply is not an error.
std::optional<S3Error> ParseS3Error(std::string_view xml);

// One page of objects, or of unfinished uploads.
struct S3Page {
  struct Entry {
    std::string key;  // A common prefix ends in a slash.
    uint64_t size = 0;
    int64_t modified = 0;  // In milliseconds.
    std::string id;        // An object's ETag, or an upload's id.
  };

  std::vector<Entry> entries;
  S3Fields next;  // What the query for the next page adds. Empty after the last page.
};

Result<S3Page> ParseS3Page(std::string_view xml);

// The text of one child of the reply's root, such as UploadId.
Result<std::string> ParseS3Field(std::string_view xml, const char* name);

// The body of CompleteMultipartUpload.
std::string ListOfParts(std::span<const std::string> etags);

}  // namespace hbulk
