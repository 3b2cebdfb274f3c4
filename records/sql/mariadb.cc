#include <algorithm>
#include <array>

#include "base/text.h"
#include "records/sql/mariadb_session.h"

namespace hbulk {
namespace {

// The query runs as a prepared statement, since only then does a FLOAT come with all its bits.
class MariaDbDatabase final : public Database {
 public:
  MariaDbDatabase(const LibMariaDb& library, const Reading& reading)
      : lib_(library), reading_(reading), session_(library) {}

  Status Open(Attributes attributes) {
    HB_ASSIGN(has_tiny_booleans_, TakeSwitch(attributes, "tinyint1isbit", reading_.like_jdbc));
    HB_ASSIGN(has_year_dates_, TakeSwitch(attributes, "yearisdatetype"));
    const std::string zeros = ToLower(TakeAttribute(attributes, "zerodatetimebehavior"));
    nulls_zero_dates_ = zeros.empty() ? reading_.like_jdbc : zeros.starts_with("convert");
    if (!zeros.empty() && !nulls_zero_dates_ && zeros != "exception")
      return UsageError("zeroDateTimeBehavior takes convertToNull or exception");
    return session_.Open(std::move(attributes));
  }

  Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                              const std::string& table) override {
    const auto quoted = [](std::string_view name) {
      std::string text = "`";
      for (const char c : name) text.append(c == '`' ? 2 : 1, c);
      return text + '`';
    };
    constexpr size_t kColumnName = 4;
    return ReadColumn(StrFormat("SHOW KEYS FROM {}{} WHERE Key_name = 'PRIMARY'",
                                schema.empty() ? "" : quoted(schema) + ".", quoted(table)),
                      kColumnName);
  }

  Result<std::vector<Type>> Run(const std::string& query) override {
    HB_ASSIGN(const bool is_in_utc, IsSessionInUtc());
    if (lib_.mysql_stmt_prepare(statement(), query.data(), query.size()) != 0)
      return session_.Failure();
    // Not every change can be rolled back, so a statement without a result must not run at all.
    if (Describe() == nullptr) return NoColumnsError();
    HB_ASSIGN(has_cursor_, reading_.in_utc && !is_in_utc ? AskForCursor() : false);
    if (lib_.mysql_stmt_execute(statement()) != 0) return session_.Failure();
    if (has_cursor_) {
      HB_TRY(session_.CheckWarnings());
      HB_TRY(session_.Execute("SET time_zone = '+00:00'"));
    }
    const MariaDbSession::Metadata metadata = Describe();
    if (metadata == nullptr) return NoColumnsError();
    columns_.resize(FieldsOf(metadata).size());
    std::vector<Type> types;
    std::vector<MYSQL_BIND> binds;
    for (const MYSQL_FIELD& field : FieldsOf(metadata)) {
      Column& column = columns_[types.size()];
      types.emplace_back(Classify(field, column.form)).name = field.name;
      binds.push_back({.length = &column.size,
                       .is_null = &column.is_null,
                       .buffer = column.bytes.data(),
                       .buffer_length = column.bytes.size(),
                       .buffer_type = MYSQL_TYPE_STRING});
    }
    if (lib_.mysql_stmt_bind_result(statement(), binds.data()) != 0) return session_.Failure();
    return types;
  }

  Result<bool> Fetch(QueryRows& rows) override {
    const int code = lib_.mysql_stmt_fetch(statement());
    if (code == MYSQL_NO_DATA) {
      if (!has_cursor_) HB_TRY(session_.CheckWarnings());
      return false;
    }
    if (code != 0 && code != MYSQL_DATA_TRUNCATED) return session_.Failure();
    for (unsigned i = 0; i < columns_.size(); ++i) HB_TRY(AddValue(i, rows));
    return true;
  }

 private:
  // What must be done to the library's text for a value.
  enum class Form : uint8_t {
    kAsItIs,
    kFloat,
    kDouble,
    kBoolean,
    kWithoutZeroFill,
    kWithoutFraction,
    kYearAsDate,
    kNullIfZero,
  };

  struct Column {
    Form form = Form::kAsItIs;
    my_bool is_null = 0;
    decltype(MYSQL_BIND::buffer_length) size = 0;
    std::array<char, 512> bytes{};  // A longer value is fetched again.
  };

  MYSQL_STMT* statement() const { return session_.statement(); }

  // Null if the statement has no result.
  MariaDbSession::Metadata Describe() const {
    return {lib_.mysql_stmt_result_metadata(statement()), lib_.mysql_free_result};
  }

  std::span<const MYSQL_FIELD> FieldsOf(const MariaDbSession::Metadata& metadata) const {
    if (metadata == nullptr) return {};
    return {lib_.mysql_fetch_fields(metadata.get()), lib_.mysql_num_fields(metadata.get())};
  }

  Result<bool> IsSessionInUtc() const {
    std::string zone;
    HB_TRY(session_.Execute("SELECT @@time_zone, @@system_time_zone", [&](MYSQL_ROW row) {
      zone = row[std::string_view(row[0]) == "SYSTEM" ? 1 : 0];
    }));
    return zone == "UTC" || zone == "+00:00" || zone == "Etc/UTC";
  }

  // The server sends a TIMESTAMP as a time of day in the session's zone, which names two instants
  // when the clocks go back. With a cursor it first runs the whole query in that zone, and the zone
  // can then be changed before the rows are sent. Returns whether the result needs a cursor.
  Result<bool> AskForCursor() {
    const MariaDbSession::Metadata metadata = Describe();
    const std::span<const MYSQL_FIELD> fields = FieldsOf(metadata);
    if (!std::ranges::contains(fields, MYSQL_TYPE_TIMESTAMP, &MYSQL_FIELD::type)) return false;
    size_t widest_row = 0;
    for (const MYSQL_FIELD& field : fields) widest_row += field.length + sizeof(uint64_t);
    using Setting = decltype(MYSQL_STMT::prefetch_rows);
    const Setting rows = std::clamp<size_t>(reading_.max_row_size / widest_row, 1, 10'000);
    const Setting kind = CURSOR_TYPE_READ_ONLY;
    if (lib_.mysql_stmt_attr_set(statement(), STMT_ATTR_CURSOR_TYPE, &kind) != 0 ||
        lib_.mysql_stmt_attr_set(statement(), STMT_ATTR_PREFETCH_ROWS, &rows) != 0) {
      return session_.Failure();
    }
    return true;
  }

  Type Classify(const MYSQL_FIELD& field, Form& form) const {
    using Kind = Type::Kind;
    constexpr unsigned kBinaryCharset = 63;
    const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
    if (reading_.like_jdbc && (field.flags & ZEROFILL_FLAG) != 0) form = Form::kWithoutZeroFill;
    if (field.length == 1 &&
        (field.type == MYSQL_TYPE_BIT || (field.type == MYSQL_TYPE_TINY && has_tiny_booleans_))) {
      form = Form::kBoolean;
      return {Kind::kBoolean};
    }
    switch (field.type) {
      case MYSQL_TYPE_TINY:
        return IntegerType(1, is_unsigned);
      case MYSQL_TYPE_YEAR:
        if (!has_year_dates_) return IntegerType(2, is_unsigned);
        form = Form::kYearAsDate;
        return {Kind::kDate};
      case MYSQL_TYPE_SHORT:
        return IntegerType(2, is_unsigned);
      case MYSQL_TYPE_INT24:
      case MYSQL_TYPE_LONG:
        return IntegerType(4, is_unsigned);
      case MYSQL_TYPE_LONGLONG:
        return IntegerType(8, is_unsigned);
      case MYSQL_TYPE_FLOAT:
        form = Form::kFloat;
        return {Kind::kFloat, 4};
      case MYSQL_TYPE_DOUBLE:
        form = Form::kDouble;
        return {Kind::kFloat, 8};
      case MYSQL_TYPE_DECIMAL:
      case MYSQL_TYPE_NEWDECIMAL:
        return DecimalType(static_cast<int64_t>(field.length), field.decimals);
      case MYSQL_TYPE_DATE:
      case MYSQL_TYPE_DATETIME:
      case MYSQL_TYPE_TIMESTAMP:
        form = nulls_zero_dates_ ? Form::kNullIfZero : Form::kAsItIs;
        return {field.type == MYSQL_TYPE_DATE ? Kind::kDate : Kind::kTimestamp};
      case MYSQL_TYPE_TIME:
        if (reading_.like_jdbc) form = Form::kWithoutFraction;
        return {};
      case MYSQL_TYPE_JSON:
      case MYSQL_TYPE_NULL:
        return {};
      default:
        return {field.charsetnr == kBinaryCharset ? Kind::kBinary : Kind::kString};
    }
  }

  Status FetchAgain(unsigned column, enum_field_types type, void* to, size_t size) const {
    MYSQL_BIND bind{.buffer = to, .buffer_length = size, .buffer_type = type};
    return lib_.mysql_stmt_fetch_column(statement(), &bind, column, 0) == 0 ? Status()
                                                                            : session_.Failure();
  }

  Status AddValue(unsigned number, QueryRows& rows) const {
    const Column& column = columns_[number];
    if (column.is_null != 0) {
      rows.AddNull();
      return {};
    }
    if (column.size > column.bytes.size()) [[unlikely]] {
      const size_t size = std::min<size_t>(column.size, reading_.max_row_size + 1);
      HB_TRY(FetchAgain(number, MYSQL_TYPE_BLOB, rows.bytes().Extend(size), size));
      rows.EndText();
      return {};
    }
    std::string_view text(column.bytes.data(), column.size);
    switch (column.form) {
      case Form::kAsItIs:
        break;
      case Form::kFloat:
      case Form::kDouble: {
        double value = 0;
        HB_TRY(FetchAgain(number, MYSQL_TYPE_DOUBLE, &value, sizeof(value)));
        column.form == Form::kFloat ? AddExactly(static_cast<float>(value), text, rows)
                                    : AddExactly(value, text, rows);
        return {};
      }
      case Form::kBoolean:
        rows.AddNumber(Value::Boolean(text != "0" && text != std::string_view("\0", 1)));
        return {};
      case Form::kWithoutZeroFill:
        while (text.size() > 1 && text[0] == '0' && text[1] != '.') text.remove_prefix(1);
        break;
      case Form::kWithoutFraction:
        text = text.substr(0, text.find('.'));
        break;
      case Form::kYearAsDate:
        rows.bytes().Append(std::exchange(text, "-01-01"));
        break;
      case Form::kNullIfZero:
        if (text.find_first_not_of("0-:. ") != std::string_view::npos) break;
        rows.AddNull();
        return {};
    }
    rows.AddText(text);
    return {};
  }

  const LibMariaDb& lib_;
  Reading reading_;
  std::vector<Column> columns_;
  MariaDbSession session_;
  bool has_tiny_booleans_ = false;
  bool has_year_dates_ = false;
  bool nulls_zero_dates_ = false;
  bool has_cursor_ = false;
};

}  // namespace

Result<std::unique_ptr<Database>> ConnectToMariaDb(Attributes attributes,
                                                   const Database::Reading& reading) {
  HB_ASSIGN(const LibMariaDb* library, SharedLibrary::Get<LibMariaDb>());
  auto database = std::make_unique<MariaDbDatabase>(*library, reading);
  HB_TRY(database->Open(std::move(attributes)));
  return database;
}

}  // namespace hbulk
