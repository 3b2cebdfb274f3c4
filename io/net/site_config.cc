#include "io/net/site_config.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <pugixml.hpp>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/text.h"
#include "io/file_system.h"

namespace hbulk {
namespace {

constexpr int kMaxIncludeDepth = 8;
constexpr int kMaxSubstitutions = 20;  // As in Hadoop.

// Hadoop takes a property's parts as child elements or as attributes.
std::string Part(const pugi::xml_node& property, const char* name) {
  return std::string(Trim(property.child(name).text().as_string(property.attribute(name).value())));
}

bool HasLocalName(const pugi::xml_node& node, std::string_view name) {
  const std::string_view full = node.name();
  return full.substr(full.find(':') + 1) == name;
}

std::optional<std::string> FromEnvironment(std::string_view expression) {
  const size_t dash = expression.find('-');
  std::string name(expression.substr(0, dash));
  const bool empty_is_unset = name.ends_with(':');
  if (empty_is_unset) name.pop_back();
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && (*value != '\0' || !empty_is_unset)) return value;
  if (dash == std::string_view::npos) return std::nullopt;
  return std::string(expression.substr(dash + 1));
}

}  // namespace

Result<SiteConfig> SiteConfig::Load(std::span<const std::string> directories) {
  SiteConfig config;
  std::set<std::string> used;
  std::vector<std::string> files;
  std::ranges::copy_if(directories, std::back_inserter(files),
                       [](const std::string& path) { return path.ends_with(".xml"); });
  for (const char* name :
       {"/core-site.xml", "/ssl-client.xml", "/hdfs-site.xml", "/hbase-site.xml"}) {
    for (const std::string& directory : directories) {
      if (directory.ends_with(".xml") ||
          LocalFiles().Stat(directory + name).status().code() == Status::Code::kNotFound)
        continue;
      HB_TRY(config.Read(directory + name, 0));
      used.insert(directory);
    }
  }
  for (const std::string& file : files) HB_TRY(config.Read(*used.insert(file).first, 0));
  for (const std::string& directory : directories) {
    if (!used.contains(directory)) {
      return UsageError(
          "{} has no hbase-site.xml, core-site.xml or hdfs-site.xml; name the "
          "cluster's configuration directory with --conf",
          directory);
    }
  }
  return config;
}

Status SiteConfig::Read(const std::string& path, int depth) {
  if (depth > kMaxIncludeDepth) return InputError("{}: the includes go round in a circle", path);
  HB_ASSIGN(const std::string text, ReadSmallFile(LocalFiles(), path, 16 * kMiB));
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
      !parsed) {
    const auto line = 1 + std::ranges::count(text.substr(0, parsed.offset), '\n');
    return InputError("{}, line {}: {}", path, line, parsed.description());
  }
  // An included file may be a bare property.
  const pugi::xml_node root = document.child("configuration");
  for (const pugi::xml_node& node : root.empty() ? document.children() : root.children()) {
    if (HasLocalName(node, "property")) {
      const std::string key = Part(node, "name");
      Set(key, Part(node, "value"));
      if (Part(node, "final") == "true") final_keys_.insert(key);
    } else if (HasLocalName(node, "include")) {
      const Path target = node.attribute("href").value();
      if (!target.is_local() && target.scheme() != "file") {
        return UnsupportedError("{}: an include must be a local file, not {}://", path,
                                target.scheme());
      }
      const Status status =
          Read(std::filesystem::path(path).parent_path() / target.without_root(), depth + 1);
      const bool optional =
          !node.find_child([](const auto& child) { return HasLocalName(child, "fallback"); })
               .empty();
      if (!optional || status.code() != Status::Code::kNotFound) HB_TRY(status);
    }
  }
  return {};
}

void SiteConfig::Set(const std::string& key, std::string value) {
  if (!final_keys_.contains(key)) values_[key] = std::move(value);
}

std::string SiteConfig::Get(const std::string& key, std::string_view fallback) const {
  const auto look_up = [&](const std::string& name) -> std::optional<std::string> {
    if (name.starts_with("env.")) return FromEnvironment(std::string_view(name).substr(4));
    const auto entry = values_.find(name);
    return entry == values_.end() ? std::nullopt : std::optional(entry->second);
  };
  std::string value = look_up(key).value_or("");
  for (int round = 0; round < kMaxSubstitutions; ++round) {
    const size_t close = value.find('}', value.find("${"));
    if (close == std::string::npos) break;
    const size_t open = value.rfind("${", close);
    const std::optional<std::string> part = look_up(value.substr(open + 2, close - open - 2));
    if (!part) break;
    value.replace(open, close + 1 - open, *part);
  }
  return value.empty() ? std::string(fallback) : value;
}

bool SiteConfig::GetFlag(const std::string& key) const { return ToLower(Get(key)) == "true"; }

}  // namespace hbulk
