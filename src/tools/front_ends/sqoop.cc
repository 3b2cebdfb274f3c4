#include <array>
#include <set>

#include "hbulk/base/bytes.h"
#include "hbulk/base/local_file.h"
#include "hbulk/input/connection_string.h"
#include "hbulk/input/odbc.h"
#include "hbulk/tools/commands.h"
#include "hbulk/tools/front_ends/front_end.h"
#include "hbulk/tools/front_ends/jdbc_url.h"
#include "hbulk/tools/input_options.h"

namespace hbulk {
namespace {

constexpr auto kSqoopOptions = std::to_array<ToolOption>({
    {"--connect", true},
    {"--username", true},
    {"--password", true},
    {"-P", false},
    {"--password-file", true},
    {"--odbc-driver", true},
    {"--table", true},
    {"--schema", true},
    {"--columns", true},
    {"--where", true},
    {"--query -e", true},
    {"--split-by", true},
    {"--hbase-table", true},
    {"--column-family", true},
    {"--hbase-row-key", true},
    {"--hbase-create-table", false},
    {"--hbase-null-incremental-mode", true},
    {"--incremental", true},
    {"--check-column --last-value", true},
    {"--map-column-java", true},
    // These tune the old engine, or shape text that never reaches HBase.
    {"-m --num-mappers --fetch-size --boundary-query --split-limit --driver --connection-manager "
     "--outdir --bindir --class-name --package-name --target-dir --warehouse-dir "
     "--temporary-rootdir --mapreduce-job-name --hadoop-mapred-home --hadoop-home "
     "--compression-codec --inline-lob-limit --null-string --null-non-string "
     "--fields-terminated-by --lines-terminated-by --enclosed-by --escaped-by "
     "--optionally-enclosed-by",
     true},
    {"--hbase-bulkload --append --verbose --direct --delete-target-dir --autoreset-to-one-mapper "
     "--as-textfile --relaxed-isolation --mysql-delimiters --compress -z --",
     false},
});

// An options file has a word a line. Quotes around one are dropped, and a backslash continues it.
Result<std::vector<std::string>> ExpandOptionsFiles(std::span<const std::string> words) {
  std::vector<std::string> expanded;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] != "--options-file" || i + 1 == words.size()) {
      const bool is_count = words[i].starts_with("-m") && ParseInteger<int>(words[i].substr(2));
      const bool lacks_a_dash =
          words[i].size() > 2 && std::ranges::any_of(kSqoopOptions, [&](const ToolOption& option) {
            return std::ranges::contains(Split(option.names, ' '), "-" + words[i]);
          });
      if (!is_count) expanded.push_back(lacks_a_dash ? "-" + words[i] : words[i]);
      continue;
    }
    HB_ASSIGN(const std::string text, ReadSmallFile(LocalFiles(), words[++i], kMiB));
    std::string word;
    for (std::string_view line : Split(text, '\n')) {
      line = Trim(line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
      if (line.empty() || line.starts_with('#')) continue;
      word += line.substr(0, line.size() - (line.ends_with('\\') ? 1 : 0));
      if (line.ends_with('\\')) continue;
      const bool quoted =
          word.size() > 1 && word.front() == word.back() && (word[0] == '"' || word[0] == '\'');
      expanded.push_back(quoted ? word.substr(1, word.size() - 2) : word);
      word.clear();
    }
  }
  return expanded;
}

class SqoopImport {
 public:
  explicit SqoopImport(Translation& translation) : translation_(translation) {}

  Status Translate() {
    for (const char* needed : {"--connect", "--hbase-table", "--column-family"}) {
      if (!translation_.Last(needed)) return UsageError("an import into HBase needs {}", needed);
    }
    HB_TRY(translation_.RefuseProperty("sqoop.bigdecimal.format.string", "true",
                                       "decimals never have an exponent"));
    HB_TRY(translation_.RefuseProperty("sqoop.hbase.insert.put.transformer.class", "",
                                       "shape the values in --query"));
    if (translation_.Last("--incremental") || translation_.Last("--check-column"))
      return Lacks("--incremental and --check-column", "choose the new rows with --where");
    if (translation_.Last("--map-column-java"))
      return Lacks("--map-column-java", "CAST those columns in --query");
    HB_ASSIGN(url_, JdbcUrl::Parse(Get("--connect"), Get("--odbc-driver")));
    if (translation_.Last("--username")) url_.user = Get("--username");
    if (url_.user) url_.connection += OdbcAttribute("UID", *url_.user);
    HB_TRY(SetPassword());
    HB_ASSIGN(const std::string query, Query());
    HB_ASSIGN(const std::string key, RowKey());

    command_.Set("--odbc",
                 translation_.explains() ? WithoutPasswords(url_.connection) : url_.connection);
    command_.Set("--query", query);
    command_.Set("--table", Get("--hbase-table"));
    if (translation_.Last("--hbase-create-table")) {
      command_.Set("--create");
      command_.Set("--add-families", Get("--column-family"));
    }
    command_.Set("--family", Get("--column-family"));
    command_.Set("--key", key);
    if (SameName(translation_.Property("sqoop.hbase.add.row.key"), "true"))
      command_.Set("--keep-key");
    const std::string nulls = translation_.Last("--hbase-null-incremental-mode").value_or("ignore");
    if (nulls != "ignore" && nulls != "delete")
      return UsageError("--hbase-null-incremental-mode is ignore or delete");
    if (nulls == "delete") command_.Set("--null-deletes");
    if (url_.nulls_bad_dates) command_.Set("--lenient");
    command_.Set("--like", "sqoop");
    command_.Set("--duplicates", "last");
    translation_.Add(command_);
    return {};
  }

 private:
  std::string Get(std::string_view option) const { return translation_.Last(option).value_or(""); }

  // It reaches the plain command through the environment, so that --explain does not show it.
  Status SetPassword() {
    if (translation_.Last("--password")) url_.password = Get("--password");
    if (translation_.Last("-P") && !translation_.explains()) {
      HB_ASSIGN(url_.password, ReadPassword(LocalFiles(), "-"));
    }
    if (translation_.Last("--password-file")) {
      HB_ASSIGN(const std::string path, translation_.PathOf(Get("--password-file")));
      if (translation_.explains() && IsLocalPath(path)) command_.Set("--password-file", path);
      HB_ASSIGN(const ClusterOptions cluster, translation_.cluster());
      HB_ASSIGN(url_.password, ReadPassword(Cluster(cluster), path));
    }
    if (url_.password) setenv("HBULK_ODBC_PASSWORD", url_.password->c_str(), 1);
    return {};
  }

  Result<std::string> Query() {
    if (translation_.Last("--table").has_value() == translation_.Last("--query").has_value()) {
      return UsageError("give either --table or --query");
    }
    if (std::string query = Get("--query"); !query.empty()) {
      if (translation_.Last("--columns") || translation_.Last("--where")) {
        return UsageError(
            "--columns and --where go with --table; with --query, write them into it");
      }
      if (!url_.schema.empty())
        return Lacks("currentSchema with --query", "write SCHEMA.TABLE in the query");
      constexpr std::string_view kSlot = "$CONDITIONS";
      for (size_t at = 0; (at = query.find(kSlot)) != std::string::npos;)
        query.replace(at, kSlot.size(), "(1 = 1)");
      return query;
    }
    table_ = Get("--table");
    if (translation_.Last("--schema")) url_.schema = Get("--schema");
    if (const size_t dot = table_.find('.'); dot != std::string::npos && url_.schema.empty()) {
      url_.schema = table_.substr(0, dot);
      table_.erase(0, dot + 1);
    }
    const std::string table =
        (url_.schema.empty() ? "" : url_.QuoteName(url_.schema) + ".") + url_.QuoteName(table_);
    HB_ASSIGN(const std::string columns, ColumnList(table));
    return StrFormat("SELECT {} FROM {}{}", columns, table,
                     Get("--where").empty() ? "" : " WHERE " + Get("--where"));
  }

  Result<std::string> ColumnList(const std::string& table) const {
    std::vector<std::string> names;
    std::set<std::string> booleans;
    // --explain also serves where the database cannot be reached.
    if (const Status status =
            url_.has_tiny_booleans ? DescribeMySqlTable(table, names, booleans) : Status();
        !translation_.explains()) {
      HB_TRY(status);
    }
    if (const std::string list = Get("--columns"); !list.empty()) {
      names.clear();
      for (const std::string_view name : Split(list, ',')) names.emplace_back(Trim(name));
    } else if (booleans.empty()) {
      return "*";
    }
    for (std::string& name : names) {
      name = booleans.contains(ToLower(name))
                 ? StrFormat("ELT(1 + ({0} <> 0), 'false', 'true') AS {0}", url_.QuoteName(name))
                 : url_.QuoteName(name);
    }
    return Join(names, ", ");
  }

  Status DescribeMySqlTable(const std::string& table, std::vector<std::string>& names,
                            std::set<std::string>& booleans) const {
    HB_ASSIGN(const std::unique_ptr<OdbcQuery> database, OdbcQuery::Connect({url_.connection}));
    HB_TRY(database->Run("SHOW COLUMNS FROM " + table).status());
    for (;;) {
      Buffer values;
      Array<uint32_t> sizes;
      HB_ASSIGN(const bool more, database->Fetch(kMiB, values, sizes));
      if (!more || sizes.size() < 2) return {};
      names.emplace_back(values.view().substr(0, sizes[0]));
      if (values.view().substr(names.back().size()).starts_with("tinyint(1)"))
        booleans.insert(ToLower(names.back()));
    }
  }

  Result<std::string> RowKey() const {
    for (const char* option : {"--hbase-row-key", "--split-by"}) {
      if (translation_.Last(option)) return Get(option);
    }
    if (table_.empty())
      return UsageError("name the query's column for the row key with --hbase-row-key");
    HB_ASSIGN(const std::unique_ptr<OdbcQuery> database, OdbcQuery::Connect({url_.connection}));
    HB_ASSIGN(const std::vector<std::string> key, database->PrimaryKey(url_.schema, table_));
    if (!key.empty()) return Join(key, ",");
    return UsageError(
        "{} has no primary key, or does not exist; name the row key with --hbase-row-key",
        Quote(table_));
  }

  Translation& translation_;
  JdbcUrl url_;
  std::string table_;
  PlainCommand command_{"import"};
};

class SqoopCommand final : public FrontEnd {
 public:
  Help help() const override {
    return {
        "sqoop", "Run a Sqoop import into HBase, through ODBC",
        R"(  hbulk sqoop import --connect jdbc:postgresql://db/shop --username me -P --table orders \
      --hbase-table orders --column-family d --hbase-create-table
  hbulk sqoop import --connect jdbc:netezza://nz:5480/sales --odbc-driver NetezzaSQL \
      --options-file orders.options
It takes --connect, --username, -P, --password-file, --odbc-driver, --table, --schema, --columns,
--where, --query, --split-by, --hbase-table, --column-family, --hbase-row-key, --hbase-create-table,
--hbase-null-incremental-mode and --options-file, and passes over those that only tune Sqoop.)"};
  }

 private:
  Status Translate(std::span<const std::string> words, Translation& translation) const override {
    HB_ASSIGN(const std::vector<std::string> expanded, ExpandOptionsFiles(words));
    HB_TRY(translation.Read(expanded, kSqoopOptions));
    const std::vector<std::string>& operands = translation.operands();
    if (operands.empty() || operands[0] != "import") {
      return Lacks("any of Sqoop's tools but import", "write `hbulk sqoop import ...`");
    }
    // It could be a password, so it is not shown.
    if (operands.size() > 1)
      return UsageError("a word belongs to no option; put a value that has spaces in quotes");
    return SqoopImport(translation).Translate();
  }
};

}  // namespace

std::unique_ptr<Command> MakeSqoopCommand() { return std::make_unique<SqoopCommand>(); }

}  // namespace hbulk
