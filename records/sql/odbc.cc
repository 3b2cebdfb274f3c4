#include <sql.h>
#include <sqlext.h>

#include <array>
#include <cstdlib>

#include "base/shared_library.h"
#include "base/text.h"
#include "records/sql/clients.h"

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

// Left to themselves, the clients of Oracle and Db2 turn letters outside ASCII into question marks.
void AskClientsForUtf8() {
  const char* given = std::getenv("NLS_LANG");
  const std::string language = given == nullptr ? "" : given;
  setenv("NLS_LANG", (language.substr(0, language.find('.')) + ".AL32UTF8").c_str(), 1);
  setenv("DB2CODEPAGE", "1208", 1);
}

// ODBC never writes to its input strings, though its prototypes allow it.
SQLCHAR* OdbcText(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

SQLPOINTER OdbcNumber(uintptr_t number) { return std::bit_cast<SQLPOINTER>(number); }

Type TypeOfOdbc(SQLSMALLINT code, SQLULEN digits, SQLSMALLINT scale, bool is_unsigned) {
  using Kind = Type::Kind;
  switch (code) {
    case SQL_BIT:
      return {Kind::kBoolean};
    case SQL_TINYINT:
      return IntegerType(1, is_unsigned);
    case SQL_SMALLINT:
      return IntegerType(2, is_unsigned);
    case SQL_INTEGER:
      return IntegerType(4, is_unsigned);
    case SQL_BIGINT:
      return IntegerType(8, is_unsigned);
    case SQL_REAL:
      return {Kind::kFloat, 4};
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return {Kind::kFloat, 8};
    case SQL_NUMERIC:
    case SQL_DECIMAL:
      return DecimalType(static_cast<int64_t>(digits), scale);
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

class OdbcDatabase final : public Database {
 public:
  OdbcDatabase(const LibOdbc& odbc, const Reading& reading)
      : odbc_(odbc), max_size_(reading.max_row_size) {}

  ~OdbcDatabase() override {
    odbc_.SQLFreeHandle(SQL_HANDLE_STMT, statement_);
    odbc_.SQLEndTran(SQL_HANDLE_DBC, connection_, SQL_ROLLBACK);
    odbc_.SQLDisconnect(connection_);
    odbc_.SQLFreeHandle(SQL_HANDLE_DBC, connection_);
    odbc_.SQLFreeHandle(SQL_HANDLE_ENV, environment_);
  }

  Status Open(const std::string& text) {
    AskClientsForUtf8();
    odbc_.SQLAllocHandle(SQL_HANDLE_ENV, nullptr, &environment_);
    odbc_.SQLSetEnvAttr(environment_, SQL_ATTR_ODBC_VERSION, OdbcNumber(SQL_OV_ODBC3), 0);
    odbc_.SQLAllocHandle(SQL_HANDLE_DBC, environment_, &connection_);
    HB_TRY(Check(odbc_.SQLDriverConnect(connection_, nullptr, OdbcText(text), SQL_NTS, nullptr, 0,
                                        nullptr, SQL_DRIVER_NOPROMPT),
                 "cannot connect to the database"));
    odbc_.SQLSetConnectAttr(connection_, SQL_ATTR_AUTOCOMMIT, OdbcNumber(SQL_AUTOCOMMIT_OFF), 0);
    return Check(odbc_.SQLAllocHandle(SQL_HANDLE_STMT, connection_, &statement_),
                 "cannot start a query");
  }

  Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                              const std::string& table) override {
    HB_TRY(Check(
        odbc_.SQLPrimaryKeys(statement_, nullptr, 0, schema.empty() ? nullptr : OdbcText(schema),
                             schema.empty() ? 0 : SQL_NTS, OdbcText(table), SQL_NTS),
        "cannot look up the primary key"));
    constexpr SQLUSMALLINT kColumnName = 4;
    std::vector<std::string> names;
    for (Buffer name; SQL_SUCCEEDED(odbc_.SQLFetch(statement_)); name.Clear()) {
      HB_TRY(GetData(kColumnName, SQL_C_CHAR, name).status());
      names.emplace_back(name.view());
    }
    odbc_.SQLFreeStmt(statement_, SQL_CLOSE);
    return names;
  }

  Result<std::vector<Type>> Run(const std::string& query) override {
    const SQLRETURN code = odbc_.SQLExecDirect(statement_, OdbcText(query), SQL_NTS);
    if (code != SQL_NO_DATA) HB_TRY(Check(code, "the query failed"));
    SQLSMALLINT count = 0;
    odbc_.SQLNumResultCols(statement_, &count);
    if (count <= 0) return NoColumnsError();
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
      HB_TRY(Check(odbc_.SQLBindCol(statement_, column.number, column.c_type, column.bytes.data(),
                                    kBoundSize, &column.size),
                   "cannot read the result"));
    }
    return types;
  }

  Result<bool> Fetch(QueryRows& rows) override {
    const SQLRETURN fetched = odbc_.SQLFetch(statement_);
    if (fetched == SQL_NO_DATA) {
      if (!SQL_SUCCEEDED(odbc_.SQLMoreResults(statement_))) return false;
      return UsageError("--query gives more than one result; give a single SELECT");
    }
    HB_TRY(Check(fetched, "cannot read the result"));
    Buffer& values = rows.bytes();
    for (const Column& column : columns_) {
      bool present = !bound_ || column.size != SQL_NULL_DATA;
      if (bound_ && column.size >= 0 && column.size < kBoundSize) [[likely]] {
        values.SetEnd(PutPadded(values.Room(column.size),
                                {column.bytes.data(), static_cast<size_t>(column.size)}));
      } else if (present) {
        HB_ASSIGN(present, GetData(column.number, column.c_type, values));
      }
      present ? EndValue(column, rows) : rows.AddNull();
    }
    return true;
  }

 private:
  static constexpr SQLLEN kBoundSize = 1024;

  struct Column {
    SQLUSMALLINT number = 0;
    SQLSMALLINT c_type = SQL_C_CHAR;
    Type::Kind kind{};
    bool is_uuid = false;  // Drivers print a UUID in capitals, so it is changed to lower case.
    SQLLEN size = 0;
    std::array<char, kBoundSize + kPadding> bytes{};
  };

  // Makes a value of what the driver gave, which is the open text of `rows`.
  static void EndValue(const Column& column, QueryRows& rows) {
    const std::string_view given = rows.open_text();
    const size_t start = rows.bytes().size() - given.size();
    Value number;
    if (column.is_uuid) {
      std::ranges::copy(ToLower(given), &rows.bytes()[start]);
    } else if (column.kind == Type::Kind::kBoolean && (given == "0" || given == "1")) {
      number = Value::Boolean(given == "1");
    } else if (column.c_type == SQL_C_FLOAT) {
      number = Value::Real(LoadUnaligned<float>(given.data()));
    } else if (column.c_type == SQL_C_DOUBLE) {
      number = Value::Real(LoadUnaligned<double>(given.data()));
    }
    if (number.is_null()) return rows.EndText();
    rows.bytes().Resize(start);
    rows.AddNumber(number);
  }

  std::string Info(SQLUSMALLINT what) const {
    std::array<char, 128> text{};
    odbc_.SQLGetInfo(connection_, what, text.data(), text.size() - 1, nullptr);
    return text.data();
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
    Type type = TypeOfOdbc(code, digits, scale, is_unsigned == SQL_TRUE);
    type.name = reinterpret_cast<const char*>(name.data());
    column.kind = type.kind;
    if (type.kind == Type::Kind::kBinary) column.c_type = SQL_C_BINARY;
    // A driver's text for a float may lack digits. Oracle's floats, though, are long decimals.
    if (type.kind == Type::Kind::kFloat && Info(SQL_DBMS_NAME) != "Oracle")
      column.c_type = type.size == 4 ? SQL_C_FLOAT : SQL_C_DOUBLE;
    column.is_uuid = code == SQL_GUID;
    return type;
  }

  // Appends a value of any length, or returns false if it is null.
  Result<bool> GetData(SQLUSMALLINT number, SQLSMALLINT c_type, Buffer& out) const {
    const size_t start = out.size();
    const SQLLEN terminator = c_type == SQL_C_CHAR ? 1 : 0;
    for (SQLLEN room = 64 * kBoundSize; out.size() - start <= max_size_; room *= 2) {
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
    const std::string_view reason(Trim(reinterpret_cast<const char*>(text.data())));
    const bool lacks_driver = reason.contains("[Driver Manager]") && !connected;
    return IoError("{}: {}{}", action, reason,
                   lacks_driver ? "; write --odbc as 'Driver=NAME;Server=...;Database=...', with a "
                                  "name that `odbcinst -q -d` lists"
                   : connected  ? ""
                                : "; check the server, database and user");
  }

  const LibOdbc& odbc_;
  size_t max_size_;
  SQLHENV environment_ = nullptr;
  SQLHDBC connection_ = nullptr;
  SQLHSTMT statement_ = nullptr;
  std::vector<Column> columns_;
  bool bound_ = false;
};

}  // namespace

Result<std::unique_ptr<Database>> ConnectByOdbc(const std::string& connection,
                                                const Database::Reading& reading) {
  HB_ASSIGN(const LibOdbc* odbc, SharedLibrary::Get<LibOdbc>());
  auto database = std::make_unique<OdbcDatabase>(*odbc, reading);
  HB_TRY(database->Open(connection));
  return database;
}

}  // namespace hbulk
