#include "io/s3/s3_replies.h"

#include <algorithm>
#include <chrono>
#include <pugixml.hpp>
#include <spanstream>
#include <sstream>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

// Returns a null node if the text is not XML.
pugi::xml_node RootOf(std::string_view xml, pugi::xml_document& document) {
  const auto options = pugi::parse_default | pugi::parse_ws_pcdata_single;
  return document.load_buffer(xml.data(), xml.size(), options) ? document.document_element()
                                                               : pugi::xml_node();
}

Status NotFromS3() { return IoError("the server does not answer as S3 does; check the endpoint"); }

int64_t MillisOf(std::string_view text) {
  std::chrono::sys_time<std::chrono::milliseconds> time;
  std::ispanstream(text) >> std::chrono::parse("%FT%T", time);
  return time.time_since_epoch().count();
}

}  // namespace

std::optional<S3Error> ParseS3Error(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_node root = RootOf(xml, document);
  if (std::string_view(root.name()) != "Error") return std::nullopt;
  return S3Error{root.child_value("Code"), root.child_value("Message"), root.child_value("Region")};
}

Result<S3Page> ParseS3Page(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_node root = RootOf(xml, document);
  const std::string_view truncated = root.child_value("IsTruncated");
  if (truncated != "true" && truncated != "false") return NotFromS3();
  // XML cannot hold every key, so the keys are asked for as a URL's query has them.
  const bool is_encoded = std::string_view(root.child_value("EncodingType")) == "url";
  const auto key_of = [&](std::string text) {
    if (is_encoded) std::ranges::replace(text, '+', ' ');
    return is_encoded ? PercentDecode(text) : text;
  };
  S3Page page;
  for (const pugi::xml_node node : root.children()) {
    const std::string_view kind = node.name();
    if (kind == "CommonPrefixes") {
      page.entries.push_back({key_of(node.child_value("Prefix"))});
    } else if (kind == "Upload") {
      page.entries.push_back(
          {.key = key_of(node.child_value("Key")), .id = node.child_value("UploadId")});
    } else if (kind == "Contents") {
      if (node.child("Size").text().empty()) return NotFromS3();
      page.entries.push_back(
          {key_of(node.child_value("Key")), node.child("Size").text().as_ullong(),
           MillisOf(node.child_value("LastModified")), node.child_value("ETag")});
    }
  }
  if (truncated == "false") return page;
  page.next = {{"continuation-token", root.child_value("NextContinuationToken")},
               {"key-marker", key_of(root.child_value("NextKeyMarker"))},
               {"upload-id-marker", root.child_value("NextUploadIdMarker")}};
  std::erase_if(page.next, [](const auto& field) { return field.second.empty(); });
  if (page.next.empty()) return NotFromS3();
  return page;
}

Result<std::string> ParseS3Field(std::string_view xml, const char* name) {
  pugi::xml_document document;
  std::string text = RootOf(xml, document).child_value(name);
  if (text.empty()) return NotFromS3();
  return text;
}

std::string ListOfParts(std::span<const std::string> etags) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("CompleteMultipartUpload");
  for (size_t number = 1; const std::string& etag : etags) {
    pugi::xml_node part = root.append_child("Part");
    part.append_child("PartNumber").text() = number++;
    part.append_child("ETag").text() = etag.c_str();
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return std::move(text).str();
}

}  // namespace hbulk
