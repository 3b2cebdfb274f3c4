#pragma once

#include <set>

#include "hbase/find_table.h"
#include "tools/front_ends/hive/hive_table.h"

namespace hbulk {

// Turns Hive's statements into plain commands. An INSERT whose query works on one record at a time
// is an import, and any other query goes to Spark. The script's tables are kept here and reach
// Spark as temporary views, so no statement moves a file or changes a metastore.
class HiveScript {
 public:
  // `translation` must outlive this.
  explicit HiveScript(Translation& translation) : translation_(translation) {}

  // Reads a script. With `defines_only`, its tables are taken to exist already.
  Status Add(const Syntax& source, const std::string& name, bool defines_only);
  // Call after the last Add.
  Status Translate();

 private:
  struct Statement {
    Status WithPosition(const Status& status) const {
      return syntax.WithPosition(status).Within(script);
    }

    Syntax syntax;
    std::string script;
    bool defines_only;
  };

  // What a Spark application needs before its query.
  struct SparkSetup {
    std::vector<std::string> statements;
    std::vector<std::string> sources;  // For --source.
  };

  // The columns that a query may use.
  struct Mentions {
    bool Has(const Type& column) const { return all || words.contains(column.name); }

    bool all = false;
    std::set<std::string> words;
  };

  // In hive_script.cc.
  Status CheckSetting(const std::string& key, const std::string& value) const;
  Status CheckOutputs() const;
  void CreateUnfilledTables();
  Status Run(const Statement& statement);
  Status Set(const Syntax& set);
  Status Create(const Syntax& create, bool defines_only);
  Status CreateView(const Syntax& view);
  Status Alter(const Syntax& alter);
  Status Load(const Syntax& load);
  Status Drop(const Syntax& drop);
  Status DropInHBase(const std::string& name);
  Status Select(const Syntax& query);
  Status ShowOrPassOver(const Syntax& query);
  bool CopiesRangeKeys(const Syntax& statement) const;
  void PassOver(const Syntax& statement, std::string_view reason) const;
  Result<std::string> DirectoryOf(const HiveTable& table) const;
  Result<std::vector<std::string>> OwnFiles(const HiveTable& table);
  Result<HiveTable*> TableOfFiles(const Syntax& statement);
  static Result<HiveTable::Fill> FillFor(const HiveTable& table, const Syntax& statement);
  std::string FullName(const Syntax& table) const;
  HiveTable* FindTable(const Syntax* table);

  // In hive_insert.cc.
  Status Insert(const Syntax& insert, const Syntax& insertion);
  Result<std::vector<PlainCommand>> ImportsFor(const std::string& query, const HiveTable& target,
                                               std::span<const size_t> order);
  Result<PlainCommand> SparkJobFor(const std::string& query, const HiveTable& target,
                                   std::span<const size_t> order, const Status& reason);
  std::string SettingOf(const HiveTable& target, const std::string& key) const;
  bool WritesFiles(const HiveTable& target) const;
  Status SetTarget(const HiveTable& target, PlainCommand& command);

  // In hive_rows.cc. Their errors are those of PlanHiveQuery.
  Result<Flows> PlanQuery(const std::string& query, std::span<const Type> wanted = {});
  Result<Flows> PlanFill(const HiveTable& table, const HiveTable::Fill& fill,
                         std::span<const std::string> given, const std::string& query);
  Result<Flows> FlowsOf(const std::string& name);
  Result<Flows> FlowsOfView(HiveTable& view);
  Status FindPartitions(const HiveTable& table, HiveTable::Fill& fill);

  // In hive_spark.cc.
  Result<PlainCommand> OnSpark(const std::string& query, const std::string& before,
                               const std::string& after = "");
  Status PrintOnSpark(const std::string& query, const std::string& before = "");
  Status WriteDirectory(const Syntax& insertion, const std::string& query);
  Status Stage(HiveTable& table, const Syntax& statement, const std::string& query);
  Result<std::string> Bind(const std::string& query, SparkSetup& setup);
  Result<std::string> RowsOf(HiveTable& table, const Mentions& mentions, SparkSetup& setup);
  Result<std::string> RowsOfView(HiveTable& view, SparkSetup& setup);
  std::string AddSource(const HiveTable& table, const HiveTable::Fill& fill,
                        const Mentions& mentions, size_t number, SparkSetup& setup);
  std::string AddView(const std::string& query, SparkSetup& setup);

  Translation& translation_;
  std::vector<Statement> statements_;
  bool has_quit_ = false;
  std::map<std::string, std::string> variables_;
  std::set<std::string> used_variables_;

  // What the statements so far have done.
  const Statement* current_ = nullptr;
  std::string database_ = "default";
  std::map<std::string, HiveTable> tables_;
  std::set<std::string> dropped_;
  // HBase tables that the script has defined and that no command creates yet.
  std::map<std::string, HiveTable> unfilled_;
  // The tables outside HBase whose last INSERT no query has read, each with that statement.
  std::map<std::string, const Statement*> unread_;
  // The paths that the script reads, which INSERT OVERWRITE DIRECTORY must not touch.
  std::vector<std::string> inputs_;
  std::vector<std::pair<std::string, const Statement*>> output_directories_;
  SparkSetup setup_;
  size_t view_count_ = 0;
  size_t views_open_ = 0;
  bool reads_hbase_ = false;  // The last query for Spark has failed because it reads HBase.
  // Views whose rows differ each time that Spark computes them, as with rand().
  std::set<std::string> unrepeatable_;
  // The unrepeatable views that a command already reads. A second reader is refused.
  std::set<std::string> spent_;
  std::set<std::string> reached_;  // The unrepeatable views of the query being bound.
};

}  // namespace hbulk
