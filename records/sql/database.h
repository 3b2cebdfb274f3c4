#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/input_options.h"
#include "hbulk/status.h"
#include "records/query_rows.h"

namespace hbulk {

// A connection that runs one query, and commits nothing. No error shows the password. Not
// thread-safe.
//
// PostgreSQL, MariaDB, MySQL and SQLite are read through their own client libraries, because their
// ODBC drivers alter values or hold the whole result. Any other database is read through ODBC.
class Database {
 public:
  // How a query's values are read.
  struct Reading {
    bool like_jdbc = false;  // Types, values and the session's time zone are as Sqoop gets them.
    bool in_utc = true;      // If false, an instant is given as local time in the session's zone.
    size_t max_row_size = kMiB;
  };

  struct Rows {
    std::vector<Type> columns;
    std::vector<std::optional<std::string>> values;  // Row by row.
  };

  static Result<std::unique_ptr<Database>> Connect(const SqlOptions& options,
                                                   const Reading& reading);
  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  // The names of the table's key columns, in order. Call it in place of Run.
  virtual Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                                      const std::string& table) = 0;

  // Returns the result's columns. A type that Hive lacks counts as a string.
  virtual Result<std::vector<Type>> Run(const std::string& query) = 0;
  // Appends the next row's values, or returns false at the end. A value over `max_row_size` may be
  // cut short, but stays over that size.
  virtual Result<bool> Fetch(QueryRows& rows) = 0;

  // Runs a query, and returns at most `max_rows` of its rows.
  Result<Rows> Read(const std::string& query, size_t max_rows = SIZE_MAX);

 protected:
  // The values of one column of a query's result.
  Result<std::vector<std::string>> ReadColumn(const std::string& query, size_t column);
};

}  // namespace hbulk
