#include <sqlite3.h>

#include <cmath>

#include "base/shared_library.h"
#include "base/text.h"
#include "records/sql/clients.h"

namespace hbulk {
namespace {

struct LibSqlite : SharedLibrary {
  LibSqlite() : SharedLibrary("libsqlite3.so.0", "libsqlite3-0") {}
  HB_IMPORT(sqlite3_open_v2);
  HB_IMPORT(sqlite3_close);
  HB_IMPORT(sqlite3_errmsg);
  HB_IMPORT(sqlite3_busy_timeout);
  HB_IMPORT(sqlite3_db_config);
  HB_IMPORT(sqlite3_load_extension);
  HB_IMPORT(sqlite3_prepare_v2);
  HB_IMPORT(sqlite3_step);
  HB_IMPORT(sqlite3_finalize);
  HB_IMPORT(sqlite3_column_count);
  HB_IMPORT(sqlite3_column_name);
  HB_IMPORT(sqlite3_column_decltype);
  HB_IMPORT(sqlite3_column_type);
  HB_IMPORT(sqlite3_column_blob);
  HB_IMPORT(sqlite3_column_text);
  HB_IMPORT(sqlite3_column_bytes);
  HB_IMPORT(sqlite3_column_double);
  HB_IMPORT(sqlite3_column_int64);
};

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(const LibSqlite& library, const Reading& reading)
      : lib_(library), reading_(reading) {}

  ~SqliteDatabase() override {
    lib_.sqlite3_finalize(statement_);
    lib_.sqlite3_close(connection_);
  }

  Status Open(Attributes attributes) {
    const std::string path = TakeAttribute(attributes, "database");
    const std::string extensions = TakeAttribute(attributes, "loadext");
    HB_ASSIGN(const unsigned timeout, TakeNumber(attributes, "timeout", 100'000));
    DropAttributes(attributes,
                   "uid pwd stepapi nocreat bigint syncpragma notxn shortnames longnames nowchar "
                   "fksupport journalmode");
    HB_TRY(CheckAllTaken(attributes));
    if (path.empty()) return UsageError("name SQLite's file with Database=FILE");
    constexpr int kFlags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (lib_.sqlite3_open_v2(path.c_str(), &connection_, kFlags, nullptr) != SQLITE_OK)
      return IoError("cannot connect to the database {}: {}", path, reason());
    lib_.sqlite3_busy_timeout(connection_, static_cast<int>(timeout));
    for (const std::string_view extension : Split(extensions, ',')) {
      if (extension.empty()) continue;
      lib_.sqlite3_db_config(connection_, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, nullptr);
      if (lib_.sqlite3_load_extension(connection_, std::string(extension).c_str(), nullptr,
                                      nullptr) != SQLITE_OK) {
        return IoError("cannot load SQLite's extension {}; check LoadExt", extension);
      }
    }
    return {};
  }

  Result<std::vector<std::string>> PrimaryKey(const std::string& /*schema*/,
                                              const std::string& table) override {
    return ReadColumn(StrFormat("SELECT name FROM pragma_table_info(CAST(x'{}' AS TEXT)) WHERE pk "
                                "> 0 ORDER BY pk",
                                Hex(table)),
                      0);
  }

  Result<std::vector<Type>> Run(const std::string& query) override {
    const char* rest = nullptr;
    if (lib_.sqlite3_prepare_v2(connection_, query.c_str(), -1, &statement_, &rest) != SQLITE_OK)
      return QueryError(reason());
    sqlite3_stmt* second = nullptr;
    const int code = lib_.sqlite3_prepare_v2(connection_, rest, -1, &second, nullptr);
    const bool has_second = code != SQLITE_OK || second != nullptr;
    lib_.sqlite3_finalize(second);
    if (has_second) return UsageError("--query has more than one statement; give a single SELECT");
    const int count = lib_.sqlite3_column_count(statement_);
    if (count == 0) return NoColumnsError();
    step_ = lib_.sqlite3_step(statement_);
    if (step_ != SQLITE_ROW && step_ != SQLITE_DONE) return QueryError(reason());
    for (int i = 0; i < count; ++i)
      columns_.emplace_back(TypeOfColumn(i)).name = lib_.sqlite3_column_name(statement_, i);
    return columns_;
  }

  Result<bool> Fetch(QueryRows& rows) override {
    if (step_ == SQLITE_DONE) return false;
    if (step_ != SQLITE_ROW) return QueryError(reason());
    for (int i = 0; i < std::ssize(columns_); ++i) HB_TRY(AddValue(i, rows));
    step_ = lib_.sqlite3_step(statement_);
    return true;
  }

 private:
  std::string_view reason() const { return lib_.sqlite3_errmsg(connection_); }

  // A column can hold values of any type. Its declared type says what they are meant to be, and for
  // an expression the first value does.
  Type TypeOfColumn(int column) const {
    using Kind = Type::Kind;
    const char* declared = lib_.sqlite3_column_decltype(statement_, column);
    const std::string name = ToLower(declared == nullptr ? "" : declared);
    const int storage = name.empty() ? lib_.sqlite3_column_type(statement_, column) : SQLITE_NULL;
    const auto starts = [&](auto... words) { return (name.starts_with(words) || ...); };
    if (starts("tinyint")) return IntegerType(1, name.contains("unsigned"));
    if (starts("smallint")) return IntegerType(2, name.contains("unsigned"));
    if (storage == SQLITE_INTEGER || (name.contains("int") && !starts("interval", "point")))
      return IntegerType(8, false);
    if (storage == SQLITE_FLOAT || starts("real", "float", "double") ||
        (starts("numeric") && !reading_.like_jdbc)) {
      return {Kind::kFloat, 8};
    }
    if (storage == SQLITE_BLOB || name.contains("blob") || name.contains("binary") ||
        starts("bytea")) {
      return {Kind::kBinary};
    }
    if (starts("bool", "bit")) return {Kind::kBoolean};
    if (starts("datetime", "timestamp")) return {Kind::kTimestamp};
    return {starts("date") ? Kind::kDate : Kind::kString};
  }

  Status AddValue(int column, QueryRows& rows) const {
    const int storage = lib_.sqlite3_column_type(statement_, column);
    const bool is_boolean = columns_[column].kind == Type::Kind::kBoolean;
    if (storage == SQLITE_NULL) {
      rows.AddNull();
      return {};
    }
    if (storage == SQLITE_INTEGER) {
      const int64_t integer = lib_.sqlite3_column_int64(statement_, column);
      const bool is_bit = is_boolean && (integer == 0 || integer == 1);
      rows.AddNumber(is_bit ? Value::Boolean(integer == 1) : Value::Integer(integer));
      return {};
    }
    const double real =
        storage == SQLITE_FLOAT ? lib_.sqlite3_column_double(statement_, column) : 0;
    if (storage == SQLITE_FLOAT && std::isfinite(real) &&
        rows.Takes(column, Value::Kind::kDouble)) {
      rows.AddNumber(Value::Real(real));
      return {};
    }
    const void* data = storage == SQLITE_BLOB ? lib_.sqlite3_column_blob(statement_, column)
                                              : lib_.sqlite3_column_text(statement_, column);
    if (data == nullptr && storage != SQLITE_BLOB) return OutOfMemoryError();
    const std::string_view text(static_cast<const char*>(data),
                                lib_.sqlite3_column_bytes(statement_, column));
    if (storage == SQLITE_FLOAT) {
      AddExactly(real, text, rows);
    } else if (is_boolean && (text == "0" || text == "1")) {
      rows.AddNumber(Value::Boolean(text == "1"));
    } else {
      rows.AddText(text.substr(0, reading_.max_row_size + 1));
    }
    return {};
  }

  const LibSqlite& lib_;
  Reading reading_;
  sqlite3* connection_ = nullptr;
  sqlite3_stmt* statement_ = nullptr;
  std::vector<Type> columns_;
  int step_ = SQLITE_DONE;  // The outcome of the step to the row that Fetch takes next.
};

}  // namespace

Result<std::unique_ptr<Database>> ConnectToSqlite(Attributes attributes,
                                                  const Database::Reading& reading) {
  HB_ASSIGN(const LibSqlite* library, SharedLibrary::Get<LibSqlite>());
  auto database = std::make_unique<SqliteDatabase>(*library, reading);
  HB_TRY(database->Open(std::move(attributes)));
  return database;
}

}  // namespace hbulk
