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

RetentionRules RulesOf(const TableDescriptor& table, std::string_view family) {
  const auto known = table.families.find(family);
  return known == table.families.end() ? RetentionRules() : RulesOf(known->second);
}

Placement PlacementOf(const TableDescriptor& table, const Attributes& family,
                      const SiteConfig& site) {
  constexpr const char* kPolicyKey = "hbase.hstore.block.storage.policy";
  const std::string inherited = table.attributes.Get(kPolicyKey, site.Get(kPolicyKey));
  const std::string policy = family.Get("STORAGE_POLICY", family.Get(kPolicyKey, inherited));
  const std::string replicas =
      family.Get("DFS_REPLICATION", table.attributes.Get("DFS_REPLICATION"));
  return {.replicas = ParseInteger<uint16_t>(replicas).value_or(0),
          .storage_policy = SameName(policy, "NONE") ? "" : policy,
          .erasure_coding = table.attributes.Get("ERASURE_CODING_POLICY")};
}

bool StoresMobs(const Attributes& family) { return ToLower(family.Get("IS_MOB")) == "true"; }

Status CheckRulesAreKnown(const TableDescriptor& table, std::string_view family) {
  const auto known = table.families.find(family);
  if (known == table.families.end() || ToLower(known->second.Get("NEW_VERSION_BEHAVIOR")) != "true")
    return {};
  return UnsupportedError(
      "the family {} of {} has NEW_VERSION_BEHAVIOR set, whose rules hbulk lacks; leave it to "
      "HBase, or look with `scan --raw`",
      Quote(family), table.name.ToString());
}

Status CheckRulesAreKnown(const TableDescriptor& table) {
  for (const auto& [name, family] : table.families) HB_TRY(CheckRulesAreKnown(table, name));
  return {};
}

void ApplyChoices(const FileChoices& choices, Attributes& family) {
  std::map<std::string, std::string>& values = family.values;
  if (choices.compression) values["COMPRESSION"] = HBaseName(*choices.compression);
  if (choices.encoding) values["DATA_BLOCK_ENCODING"] = HBaseName(*choices.encoding);
  if (choices.block_size) values["BLOCKSIZE"] = std::to_string(*choices.block_size);
  if (!choices.bloom) return;
  values["BLOOMFILTER"] = HBaseName(choices.bloom->kind);
  if (choices.bloom->kind == Bloom::Kind::kRowPrefix)
    values[kPrefixLength] = std::to_string(choices.bloom->prefix_size);
}

TableDescriptor NewDescriptor(const TableName& name,
                              const std::map<std::string, FileOptions>& families,
                              const NewTableOptions& options) {
  TableDescriptor table{name};
  for (const auto& [family, file] : families) {
    Attributes& attributes = table.families[family];
    ApplyChoices({.compression = file.compression,
                  .encoding = file.encoding,
                  .bloom = file.bloom,
                  .block_size = file.block_size},
                 attributes);
    attributes.values["VERSIONS"] =
        std::to_string(std::min(options.versions.value_or(1), kForever));
    if (options.ttl_seconds)
      attributes.values["TTL"] = std::to_string(std::min(*options.ttl_seconds, kForever));
  }
  return table;
}

void ApplyRules(const RetentionRules& rules, const NewTableOptions& options, Attributes& family) {
  std::map<std::string, std::string>& values = family.values;
  const uint32_t versions = std::min(options.versions.value_or(rules.max_versions), kForever);
  values["VERSIONS"] = std::to_string(versions);
  values["MIN_VERSIONS"] = std::to_string(std::min(rules.min_versions, versions));
  if (const std::optional<int64_t> ttl =
          options.ttl_seconds ? *options.ttl_seconds : rules.ttl_seconds)
    values["TTL"] = std::to_string(std::min<int64_t>(*ttl, kForever));
  if (rules.keep_deleted != KeepDeleted::kFalse)
    values["KEEP_DELETED_CELLS"] = rules.keep_deleted == KeepDeleted::kTtl ? "TTL" : "TRUE";
}

}  // namespace hbulk
