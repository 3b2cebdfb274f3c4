#include "store/table/table_settings.h"

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

constexpr const char* kPrefixLength = "RowPrefixBloomFilter.prefix_length";
constexpr uint32_t kForever = INT32_MAX;

uint32_t Number(const Attributes& family, const std::string& name, uint32_t fallback) {
  return ParseInteger<uint32_t>(family.Get(name)).value_or(fallback);
}

Result<FileOptions> FileOptionsOf(const Attributes& family, const SiteConfig& site) {
  if (!family.Get("ENCRYPTION").empty()) {
    return UnsupportedError(
        "the table encrypts this family, and hbulk would leave its cells in the clear");
  }
  FileOptions options;
  // HBase reads a file whatever codec its family names. If hbulk lacks the family's codec, it
  // writes GZ, which every cluster has.
  const Result<Compression> codec = ParseCompression(family.Get("COMPRESSION", "NONE"));
  options.compression = codec.ok() ? *codec : Compression::kGzip;
  const std::string zstd_class = site.Get("hbase.io.compress.zstd.codec");
  if (options.compression == Compression::kZstd &&
      !zstd_class.starts_with("org.apache.hadoop.hbase.")) {
    options.compression = Compression::kZstdHadoop;
  }
  HB_ASSIGN(options.encoding, ParseEncoding(family.Get("DATA_BLOCK_ENCODING", "NONE")));
  HB_ASSIGN(options.bloom, ParseBloom(family.Get("BLOOMFILTER", "ROW")));
  options.bloom.prefix_size = Number(family, kPrefixLength, 0);
  options.block_size = Number(family, "BLOCKSIZE", options.block_size);
  return options;
}

}  // namespace

void AdoptFamilies(const TableDescriptor& table, const SiteConfig& site, FileSettings& settings) {
  for (const auto& [name, family] : table.families)
    settings.table.insert_or_assign(name, FileOptionsOf(family, site));
}

RetentionRules RulesOf(const Attributes& family) {
  RetentionRules rules{.max_versions = Number(family, "VERSIONS", 1),
                       .min_versions = Number(family, "MIN_VERSIONS", 0),
                       .expire_by_tags = true,
                       .major = true};
  if (const uint32_t ttl = Number(family, "TTL", kForever); ttl != kForever)
    rules.ttl_seconds = ttl;
  const std::string keep = ToLower(family.Get("KEEP_DELETED_CELLS"));
  if (keep == "true") rules.keep_deleted = KeepDeleted::kTrue;
  if (keep == "ttl") rules.keep_deleted = KeepDeleted::kTtl;
  return rules;
}

Status CheckRulesAreKnown(const TableDescriptor& table, std::string_view family) {
  const auto known = table.families.find(family);
  for (const char* feature : {"IS_MOB", "NEW_VERSION_BEHAVIOR"}) {
    if (known == table.families.end() || ToLower(known->second.Get(feature)) != "true") continue;
    return UnsupportedError(
        "the family {} of {} has {} set, whose rules hbulk lacks; leave it to HBase, or look with "
        "`scan --raw`",
        Quote(family), table.name.ToString(), feature);
  }
  return {};
}

TableDescriptor NewDescriptor(const TableName& name,
                              const std::map<std::string, FileOptions>& families,
                              const NewTableOptions& options) {
  TableDescriptor table{name};
  for (const auto& [family, file] : families) {
    std::map<std::string, std::string>& values = table.families[family].values;
    values["COMPRESSION"] = HBaseName(file.compression);
    values["DATA_BLOCK_ENCODING"] = HBaseName(file.encoding);
    values["BLOOMFILTER"] = HBaseName(file.bloom.kind);
    values["BLOCKSIZE"] = std::to_string(file.block_size);
    if (file.bloom.kind == Bloom::Kind::kRowPrefix)
      values[kPrefixLength] = std::to_string(file.bloom.prefix_size);
    values["VERSIONS"] = std::to_string(std::min(options.versions.value_or(1), kForever));
    if (options.ttl_seconds)
      values["TTL"] = std::to_string(std::min(*options.ttl_seconds, kForever));
  }
  return table;
}

void ApplyRules(const RetentionRules& rules, const NewTableOptions& options, Attributes& family) {
  std::map<std::string, std::string>& values = family.values;
  const uint32_t versions = std::min(options.versions.value_or(rules.max_versions), kForever);
  values["VERSIONS"] = std::to_string(versions);
  values["MIN_VERSIONS"] = std::to_string(std::min(rules.min_versions, versions));
  if (rules.ttl_seconds && !options.ttl_seconds)
    values["TTL"] = std::to_string(std::min<int64_t>(*rules.ttl_seconds, kForever));
  if (rules.keep_deleted != KeepDeleted::kFalse)
    values["KEEP_DELETED_CELLS"] = rules.keep_deleted == KeepDeleted::kTtl ? "TTL" : "TRUE";
}

}  // namespace hbulk
