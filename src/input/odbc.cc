#include "hbulk/input/odbc.h"

#include <sql.h>
#include <sqlext.h>

#include <array>
#include <cstdlib>
#include <map>

#include "hbulk/base/format.h"
#include "hbulk/base/shared_library.h"
#include "hbulk/base/text.h"
#include "hbulk/input/connection_string.h"

namespace hbulk {
namespace {

struct LibOdbc : SharedLibrary {
  LibOdbc() : SharedLibrary("libodbc.so.2", "libodbc2") {}
  HB_IMPORT(SQLAllocHandle);
  HB_IMPORT(SQLFreeHandle);
  HB_IMPORT(SQLSetEnvAttr);
  HB_IMPORT(SQLSetConnectAttr);
  HB_IMPORT(SQLDriverConnect);
  HB_IMPORT(SQLDisconnect);
  HB_IMPORT(SQLEndTran);
  HB_IMPORT(SQLGetInfo);
  HB_IMPORT(SQLGetDiagRec);
  HB_IMPORT(SQLPrimaryKeys);
  HB_IMPORT(SQLExecDirect);
  HB_IMPORT(SQLFreeStmt);
  HB_IMPORT(SQLNumResultCols);
  HB_IMPORT(SQLDescribeCol);
  HB_IMPORT(SQLColAttribute);
  HB_IMPORT(SQLBindCol);
  HB_IMPORT(SQLFetch);
  HB_IMPORT(SQLGetData);
  HB_IMPORT(SQLMoreResults);
};

// Left to themselves, drivers hold the whole result in memory, make a database of a mistyped name,
// or misreport types. Each ignores the others' keys.
constexpr auto kDriverDefaults = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"UseDeclareFetch", "1"},
    {"Fetch", "1000"},
    {"BoolsAsChar", "0"},  // PostgreSQL
    {"StepAPI", "1"},
    {"NoCreat", "1"},
    {"BigInt", "1"},  // SQLite
    {"NO_CACHE", "1"},
    {"FORWARDONLY", "1"},
    {"STREAMRS", "1"},  // MySQL and MariaDB
});

// Drivers stream a result only if the query starts with a word that they know.
std::string_view WithoutLeadingComments(std::string_view query) {
  for (;;) {
    query = Trim(query);
    const bool is_block = query.starts_with("/* ") || query.starts_with("/*\n");
    const size_t end = query.find(is_block ? "*/" : "\n");
    if ((!is_block && !query.starts_with("--")) || end == std::string_view::npos) return query;
    query.remove_prefix(end + (is_block ? 2 : 1));
  }
}

// ODBC never writes to these, though its prototypes allow it.
SQLCHAR* OdbcText(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

SQLPOINTER OdbcNumber(uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }

Type TypeOf(SQLSMALLINT code, SQLULEN digits, SQLSMALLINT scale, bool is_unsigned) {
  using Kind = Type::Kind;
  const auto integer = [&](uint32_t size) {
    if (is_unsigned && size == 8) return Type{Kind::kDecimal, 20};
    return Type{Kind::kInteger, is_unsigned ? 2 * size : size};
  };
  switch (code) {
    case SQL_BIT:
      return {Kind::kBoolean};
    case SQL_TINYINT:
      return integer(1);
    case SQL_SMALLINT:
      return integer(2);
    case SQL_INTEGER:
      return integer(4);
    case SQL_BIGINT:
      return integer(8);
    case SQL_REAL:
      return {Kind::kFloat, 4};
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return {Kind::kFloat, 8};
    case SQL_NUMERIC:
    case SQL_DECIMAL:
      return {Kind::kDecimal, static_cast<uint32_t>(std::clamp<SQLULEN>(digits, 1, 38)),
              static_cast<uint32_t>(std::clamp<int>(scale, 0, 38))};
    case SQL_TYPE_DATE:
      return {Kind::kDate};
    case SQL_TYPE_TIMESTAMP:
      return {Kind::kTimestamp};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return {Kind::kBinary};
    default:
      return {};
  }
}

class UnixOdbcQuery final : public OdbcQuery {
 public:
  explicit UnixOdbcQuery(const LibOdbc& odbc) : odbc_(odbc) {}
  UnixOdbcQuery(const UnixOdbcQuery&) = delete;
  UnixOdbcQuery& operator=(const UnixOdbcQuery&) = delete;

  ~UnixOdbcQuery() override {
    odbc_.SQLFreeHandle(SQL_HANDLE_STMT, statement_);
    odbc_.SQLEndTran(SQL_HANDLE_DBC, connection_, SQL_ROLLBACK);
    odbc_.SQLDisconnect(connection_);
    odbc_.SQLFreeHandle(SQL_HANDLE_DBC, connection_);
    odbc_.SQLFreeHandle(SQL_HANDLE_ENV, environment_);
  }

  Status Open(const SqlOptions& options) {
    odbc_.SQLAllocHandle(SQL_HANDLE_ENV, nullptr, &environment_);
    odbc_.SQLSetEnvAttr(environment_, SQL_ATTR_ODBC_VERSION, OdbcNumber(SQL_OV_ODBC3), 0);
    odbc_.SQLAllocHandle(SQL_HANDLE_DBC, environment_, &connection_);
    const std::string text = Complete(options);
    HB_TRY(Dial(text));
    const std::string product = Info(SQL_DBMS_NAME);
    const bool is_mysql = product == "MariaDB" || product == "MySQL";
    // In their default charset some characters turn into question marks, and to other drivers the
    // key means something else.
    if (is_mysql && !ParseAttributes(text).contains("charset")) {
      odbc_.SQLDisconnect(connection_);
      HB_TRY(Dial(text + "CHARSET=utf8mb4;"));
    }
    // Within a transaction, SQLite's driver holds the whole result.
    if (product != "SQLite") {
      odbc_.SQLSetConnectAttr(connection_, SQL_ATTR_AUTOCOMMIT, OdbcNumber(SQL_AUTOCOMMIT_OFF), 0);
    }
    HB_TRY(Check(odbc_.SQLAllocHandle(SQL_HANDLE_STMT, connection_, &statement_),
                 "cannot start a query"));
    // ODBC's timestamps have no zone, so they must all be in one that is known.
    const std::string setting = product == "SQLite"       ? "PRAGMA query_only = 1"
                                : product == "PostgreSQL" ? "SET TIME ZONE 'UTC'"
                                : is_mysql                ? "SET time_zone = '+00:00'"
                                                          : "";
    if (!setting.empty()) HB_TRY(Execute(setting));
    odbc_.SQLFreeStmt(statement_, SQL_CLOSE);
    return {};
  }

  Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                              const std::string& table) override {
    // SQLite's driver lists them in the table's order.
    const bool sqlite = Info(SQL_DBMS_NAME) == "SQLite";
    HB_TRY(sqlite ? Execute(StrFormat("SELECT 1, 2, 3, name FROM pragma_table_info(CAST(x'{}' "
                                      "AS TEXT)) WHERE pk > 0 ORDER BY pk",
                                      Hex(table)))
                  : Check(odbc_.SQLPrimaryKeys(
                              statement_, nullptr, 0, schema.empty() ? nullptr : OdbcText(schema),
                              schema.empty() ? 0 : SQL_NTS, OdbcText(table), SQL_NTS),
                          "cannot look up the primary key"));
    constexpr SQLUSMALLINT kColumnName = 4;
    std::vector<std::string> names;
    for (Buffer name; SQL_SUCCEEDED(odbc_.SQLFetch(statement_)); name.Clear()) {
      HB_TRY(GetData(kColumnName, SQL_C_CHAR, kKiB, name).status());
      names.emplace_back(name.view());
    }
    odbc_.SQLFreeStmt(statement_, SQL_CLOSE);
    return names;
  }

  Result<std::vector<Type>> Run(const std::string& query) override {
    HB_TRY(Execute(std::string(WithoutLeadingComments(query))));
    SQLSMALLINT count = 0;
    odbc_.SQLNumResultCols(statement_, &count);
    if (count <= 0) return UsageError("--query returns no columns; give a SELECT");
    // Binding saves a call for each value, but a long one must then be fetched again.
    SQLUINTEGER abilities = 0;
    odbc_.SQLGetInfo(connection_, SQL_GETDATA_EXTENSIONS, &abilities, sizeof(abilities), nullptr);
    bound_ = (abilities & SQL_GD_BOUND) != 0 && (abilities & SQL_GD_ANY_COLUMN) != 0;
    columns_.resize(count);
    std::vector<Type> types;
    for (Column& column : columns_) {
      column.number = types.size() + 1;
      HB_ASSIGN(types.emplace_back(), Describe(column));
      if (!bound_) continue;
      HB_TRY(Check(odbc_.SQLBindCol(statement_, column.number, column.c_type(), column.bytes.data(),
                                    kBoundSize, &column.size),
                   "cannot read the result"));
    }
    return types;
  }

  Result<bool> Fetch(size_t max_size, Buffer& values, Array<uint32_t>& sizes) override {
    const SQLRETURN fetched = odbc_.SQLFetch(statement_);
    if (fetched == SQL_NO_DATA) {
      if (!SQL_SUCCEEDED(odbc_.SQLMoreResults(statement_))) return false;
      return UsageError("--query gives more than one result; give a single SELECT");
    }
    HB_TRY(Check(fetched, "cannot read the result"));
    for (const Column& column : columns_) {
      const size_t start = values.size();
      bool present = !bound_ || column.size != SQL_NULL_DATA;
      if (bound_ && column.size >= 0 && column.size < kBoundSize) [[likely]] {
        values.SetEnd(PutPadded(values.Room(column.size),
                                {column.bytes.data(), static_cast<size_t>(column.size)}));
      } else if (present) {
        HB_ASSIGN(present, GetData(column.number, column.c_type(), max_size, values));
      }
      if (column.kind == Type::Kind::kBoolean && values.size() == start + 1 &&
          ((values[start] | 1) == '1' || (values[start] | 1) == 1)) {
        const bool value = (values[start] & 1) != 0;
        values.Resize(start);
        values.Append(value ? "true" : "false");
      }
      if (column.is_uuid) std::ranges::copy(ToLower(values.view().substr(start)), &values[start]);
      sizes.Push(present ? values.size() - start : kNull);
    }
    return true;
  }

 private:
  static constexpr SQLLEN kBoundSize = 1024;

  struct Column {
    SQLSMALLINT c_type() const { return kind == Type::Kind::kBinary ? SQL_C_BINARY : SQL_C_CHAR; }

    SQLUSMALLINT number = 0;
    Type::Kind kind{};
    bool is_uuid = false;  // Which drivers put in capitals, as nothing else does.
    SQLLEN size = 0;
    std::array<char, kBoundSize + kPadding> bytes{};
  };

  // The whole connection string. Notes the passwords in it.
  std::string Complete(const SqlOptions& options) {
    std::string text = options.connection;
    if (!text.contains('=')) text = OdbcAttribute("DSN", text);
    if (!text.ends_with(';')) text += ';';
    const std::map<std::string, std::string> given = ParseAttributes(text);
    for (const auto& [key, value] : kDriverDefaults) {
      if (!given.contains(ToLower(key))) text += OdbcAttribute(key, value);
    }
    for (const auto& [key, value] : given) {
      if (IsPasswordKey(key)) secrets_.push_back(value);
    }
    const char* inherited = secrets_.empty() ? std::getenv("HBULK_ODBC_PASSWORD") : nullptr;
    if (options.password || inherited != nullptr) {
      text += OdbcAttribute(
          "PWD", secrets_.emplace_back(options.password ? *options.password : inherited));
    }
    return text;
  }

  Status Dial(const std::string& text) {
    return Check(odbc_.SQLDriverConnect(connection_, nullptr, OdbcText(text), SQL_NTS, nullptr, 0,
                                        nullptr, SQL_DRIVER_NOPROMPT),
                 "cannot connect to the database");
  }

  std::string Info(SQLUSMALLINT what) const {
    std::array<char, 128> text{};
    odbc_.SQLGetInfo(connection_, what, text.data(), text.size() - 1, nullptr);
    return text.data();
  }

  Status Execute(const std::string& query) {
    const SQLRETURN code = odbc_.SQLExecDirect(statement_, OdbcText(query), SQL_NTS);
    return code == SQL_NO_DATA ? Status() : Check(code, "the query failed");
  }

  Result<Type> Describe(Column& column) const {
    const SQLUSMALLINT number = column.number;
    std::array<SQLCHAR, 1024> name{};
    SQLSMALLINT code = 0;
    SQLSMALLINT scale = 0;
    SQLULEN digits = 0;
    SQLLEN is_unsigned = 0;
    HB_TRY(Check(odbc_.SQLDescribeCol(statement_, number, name.data(), name.size() - 1, nullptr,
                                      &code, &digits, &scale, nullptr),
                 "cannot read the result"));
    odbc_.SQLColAttribute(statement_, number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned);
    Type type = TypeOf(code, digits, scale, is_unsigned == SQL_TRUE);
    type.name = reinterpret_cast<const char*>(name.data());
    column.kind = type.kind;
    column.is_uuid = code == SQL_GUID;
    return type;
  }

  // Appends a value of any length, or returns false if it is null.
  Result<bool> GetData(SQLUSMALLINT number, SQLSMALLINT c_type, size_t max_size,
                       Buffer& out) const {
    const size_t start = out.size();
    const SQLLEN terminator = c_type == SQL_C_CHAR ? 1 : 0;
    for (SQLLEN room = 64 * kBoundSize; out.size() - start <= max_size; room *= 2) {
      SQLLEN left = 0;
      const SQLRETURN code = odbc_.SQLGetData(statement_, number, c_type, out.Room(room + 1),
                                              room + terminator, &left);
      if (code == SQL_NO_DATA) break;
      HB_TRY(Check(code, "cannot read the result"));
      if (left == SQL_NULL_DATA) return false;
      const bool whole = left != SQL_NO_TOTAL && left <= room;
      out.Extend(whole ? left : room);
      if (whole) break;
    }
    return true;
  }

  Status Check(SQLRETURN code, std::string_view action) const {
    if (SQL_SUCCEEDED(code)) [[likely]] {
      return {};
    }
    std::array<SQLCHAR, 6> state{};
    std::array<SQLCHAR, 2048> text{};
    const bool connected = statement_ != nullptr;
    odbc_.SQLGetDiagRec(connected ? SQL_HANDLE_STMT : SQL_HANDLE_DBC,
                        connected ? statement_ : connection_, 1, state.data(), nullptr, text.data(),
                        text.size() - 1, nullptr);
    std::string reason(Trim(reinterpret_cast<const char*>(text.data())));
    for (const std::string& secret : secrets_) {
      for (size_t at = 0; !secret.empty() && (at = reason.find(secret, at)) != std::string::npos;
           at += 3) {
        reason.replace(at, secret.size(), "***");
      }
    }
    const bool lacks_driver = reason.contains("[Driver Manager]") && !connected;
    return IoError("{}: {}{}", action, reason,
                   lacks_driver ? "; write --odbc as 'Driver=NAME;Server=...;Database=...', with a "
                                  "name that `odbcinst -q -d` lists"
                   : connected  ? ""
                                : "; check the server, database and user");
  }

  const LibOdbc& odbc_;
  SQLHENV environment_ = nullptr;
  SQLHDBC connection_ = nullptr;
  SQLHSTMT statement_ = nullptr;
  std::vector<std::string> secrets_;
  std::vector<Column> columns_;
  bool bound_ = false;
};

}  // namespace

Result<std::unique_ptr<OdbcQuery>> OdbcQuery::Connect(const SqlOptions& options) {
  HB_ASSIGN(const LibOdbc* odbc, SharedLibrary::Get<LibOdbc>());
  auto query = std::make_unique<UnixOdbcQuery>(*odbc);
  HB_TRY(query->Open(options));
  return query;
}

}  // namespace hbulk
