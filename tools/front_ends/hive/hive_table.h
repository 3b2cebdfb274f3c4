#pragma once

#include <map>

#include "records/value/schema.h"
#include "tools/front_ends/hive/hive_query.h"
#include "tools/front_ends/script.h"
#include "tools/front_ends/translation.h"

namespace hbulk {

// What a script has said of a table or a view. Only a table in HBase is ever written: the rows of
// any other table are described here, and are read from where they lie.
struct HiveTable {
  enum class Kind : uint8_t {
    kText,      // hbulk reads the files, on Spark too.
    kColumnar,  // Parquet or ORC, which hbulk reads, or Spark for a query.
    kSerde,     // Spark reads the files with Hive's own classes.
    kHBase,
    kView,
  };

  // The rows that one statement adds: files, or the result of a query.
  struct Fill {
    std::vector<std::string> paths;
    std::string view;                              // A temporary view in Spark.
    std::map<std::string, std::string> partition;  // The values that the statement fixes.
    bool overwrites = false;
    Flows flows;     // The view's rows without Spark.
    Status refusal;  // Why there are no such flows.
  };

  // `name` is DATABASE.TABLE. Reports the errors that Hive finds in a mapping to HBase.
  static Result<HiveTable> Define(const std::string& name, const Syntax& create);
  // Takes the TBLPROPERTIES and SERDEPROPERTIES of a CREATE TABLE or an ALTER TABLE.
  void SetProperties(const Syntax& statement);
  void Add(Fill fill);
  // Whether `fill` may replace some rows of the earlier fills, but not all of their rows.
  bool OverwritesSome(const Fill& fill, std::span<const Fill> earlier) const;
  // Maps a table of HiveHFileOutputFormat: the first column is the key, and each other one goes to
  // the family under its own name.
  void MapToFamily(const std::string& family);

  std::string Property(const std::string& key, std::string_view fallback = "") const;
  // Fails if a property could change the rows and hbulk does not honour it. The error names it.
  Status CheckProperties() const;
  // Whether Hive's DROP TABLE would remove the table's data.
  bool OwnsItsData() const;
  // Whether a plain import can read the table.
  bool IsPlain() const;
  // For a table of text, Parquet or ORC, sets the options that describe its files.
  void SetFileOptions(PlainCommand& command) const;
  // For a table in HBase, sets the options that say how values are stored.
  void SetStorageOptions(PlainCommand& command) const;

  Kind kind = Kind::kText;
  std::string name;
  bool external = false;
  bool existed = false;  // The table existed before the script, as one from a -i file does.
  std::vector<Type> columns;
  std::vector<Type> partition_columns;
  std::map<std::string, std::string> properties;

  // For kColumnar, Spark's name for the format; for kSerde, its clauses in a CREATE TABLE.
  std::string format;
  std::optional<std::string> location;
  // Whether the files in the table's directory count. Overwriting the whole table clears this.
  bool has_own_files = true;
  bool finds_partitions = false;  // Whether the folders there are partitions, as after MSCK.
  std::vector<Fill> fills;

  std::string query;  // Of a view.
  std::string query_database;
  std::vector<std::string> view_columns;  // Empty if the query names the columns.

  // Of a table in HBase.
  std::string hbase_name;
  std::vector<std::string> entries;  // For each column, its entry of --columns.
  std::vector<std::string> families;
  bool writes_hfiles = false;  // It has HiveHFileOutputFormat, and so no table in HBase.
  // It holds the split keys for Hive's bulk recipe, which hbulk does not need.
  bool holds_range_keys = false;
};

}  // namespace hbulk
