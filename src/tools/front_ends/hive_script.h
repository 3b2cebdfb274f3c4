#pragma once

#include <set>

#include "hbulk/tools/front_ends/hive_table.h"

namespace hbulk {

// Turns Hive's statements into plain commands. As long as every query only picks columns of a text
// table, hbulk reads the files itself. Otherwise all that does not touch HBase goes to Spark.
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
    Syntax syntax;
    std::string script;
    bool defines_only;
  };

  Status TranslateAll();
  void CreateUnfilledTables();
  Status Run(const Statement& statement);
  Status Create(const Syntax& create, bool defines_only);
  Status Load(const Syntax& load);
  Status Drop(const Syntax& drop);
  Status Insert(const Syntax& insert, const Syntax& insertion);
  Result<bool> ReadDirectly(const std::string& query, const HiveTable& target,
                            std::span<const size_t> order, PlainCommand& command);
  Status SetTarget(const HiveTable& target, PlainCommand& command);
  Status Select(const Syntax& query);
  Status LeaveToSpark(const std::string& statement);
  std::string TakeSparkStatements();
  std::string FullName(const Syntax& table) const;
  HiveTable* FindTable(const Syntax* table);

  Translation& translation_;
  std::vector<Statement> statements_;
  std::map<std::string, std::string> variables_;
  bool needs_spark_ = false;

  // What the statements so far have done.
  struct Session {
    bool on_spark = false;
    std::string database = "default";
    std::map<std::string, HiveTable> tables;
    std::set<std::string> dropped;
    std::map<std::string, HiveTable> unfilled;  // Made by the script, and as yet not in HBase.
    std::vector<std::string> settings;          // That each run of Spark must repeat.
    std::vector<std::string> pending;           // For the next run of Spark.
    bool has_pending_work = false;
  } session_;
};

}  // namespace hbulk
