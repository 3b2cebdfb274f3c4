#include <libpq-fe.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "base/shared_library.h"
#include "base/text.h"
#include "records/sql/clients.h"

namespace hbulk {
namespace {

struct LibPq : SharedLibrary {
  LibPq() : SharedLibrary("libpq.so.5", "libpq5") {}
  HB_IMPORT(PQconnectdbParams);
  HB_IMPORT(PQstatus);
  HB_IMPORT(PQerrorMessage);
  HB_IMPORT(PQfinish);
  HB_IMPORT(PQexec);
  HB_IMPORT(PQsendQueryParams);
  HB_IMPORT(PQsetSingleRowMode);
  HB_IMPORT(PQgetResult);
  HB_IMPORT(PQresultStatus);
  HB_IMPORT(PQclear);
  HB_IMPORT(PQnfields);
  HB_IMPORT(PQfname);
  HB_IMPORT(PQftype);
  HB_IMPORT(PQfmod);
  HB_IMPORT(PQgetisnull);
  HB_IMPORT(PQgetlength);
  HB_IMPORT(PQgetvalue);
  HB_IMPORT(PQunescapeBytea);
  HB_IMPORT(PQfreemem);
};

// The numbers of built-in types in the catalog pg_type, which never change.
enum class PgType : uint16_t {
  kOther = 0,
  kBool = 16,
  kBytea = 17,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kOid = 26,
  kFloat4 = 700,
  kFloat8 = 701,
  kMoney = 790,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kTimeTz = 1266,
  kBit = 1560,
  kNumeric = 1700,
};

// These attributes tune the driver psqlODBC, which hbulk does not use.
constexpr std::string_view kPsqlOdbcTuning =
    "ab batchsize bi boolsaschar byteaaslongvarbinary cancelasfreestmt commlog d6 debug "
    "disallowpremature extrasystableprefixes fakeoidindex fetch fetchrefcursors gssauthusegss "
    "ignoretimeout ksqo lfconversion lowercaseidentifier maxlongvarcharsize maxvarcharsize "
    "numericas optimizer optionalerrors parse protocol rowversioning showoidcolumn "
    "showsystemtables socket textaslongvarchar trueisminus1 uniqueindex unknownsaslongvarchar "
    "unknownsizes updatablecursors usedeclarefetch useserversideprepare xaopt";

std::string PgLiteral(std::string_view text) {
  return StrFormat("convert_from(decode('{}', 'hex'), 'UTF8')", Hex(text));
}

// The zone that a JVM on this machine would have.
std::string LocalTimeZone() {
  const char* variable = std::getenv("TZ");
  std::string zone = variable == nullptr ? "/etc/localtime" : variable;
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (!zone.starts_with('/')) return zone.empty() ? "UTC" : zone;
  std::error_code ignored;
  zone = std::filesystem::canonical(zone, ignored);
  constexpr std::string_view kFolder = "/zoneinfo/";
  const size_t at = zone.find(kFolder);
  return at == std::string::npos ? "UTC" : zone.substr(at + kFolder.size());
}

// Appends "YEAR-MM-DD HH:MM:SS[.FRACTION]+HH[:MM[:SS]][ BC]" without its offset, and if `in_utc`
// moved by that offset. Other text, such as "infinity", is appended as it is.
void AppendWithoutOffset(std::string_view text, bool in_utc, Buffer& out) {
  constexpr size_t kToFraction = std::string_view("-MM-DD HH:MM:SS").size();
  const size_t dash = text.find('-', 1);
  const size_t sign = text.find_last_of("+-");
  if (dash == std::string_view::npos || sign < dash + kToFraction) return out.Append(text);
  const bool is_bc = text.ends_with(" BC");
  const auto pair_at = [&](size_t at) { return ParseInteger<int>(text.substr(at, 2)).value_or(0); };
  int offset = 0;
  for (size_t at = sign + 1, unit = 3600; at + 2 <= text.size() - (is_bc ? 3 : 0);
       at += 3, unit /= 60) {
    offset += static_cast<int>(unit) * pair_at(at);
  }
  if (offset == 0 || !in_utc) {
    out.Append(text.substr(0, sign));
    return out.Append(is_bc ? " BC" : "");
  }
  namespace chrono = std::chrono;
  int year = ParseInteger<int>(text.substr(0, dash)).value_or(0);
  if (is_bc) year = 1 - year;
  // The calendar repeats every 400 years, and chrono's years end before PostgreSQL's do.
  const int cycles = year / 400 * 400;
  const chrono::sys_seconds time =
      chrono::sys_days(chrono::year(year - cycles) / pair_at(dash + 1) / pair_at(dash + 4)) +
      chrono::seconds(3600 * pair_at(dash + 7) + 60 * pair_at(dash + 10) + pair_at(dash + 13) +
                      (text[sign] == '-' ? offset : -offset));
  const chrono::sys_days day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const int64_t second = (time - day).count();
  year = static_cast<int>(date.year()) + cycles;
  out.Append(StrFormat("{:04}-{:02}-{:02} {:02}:{:02}:{:02}{}{}", year > 0 ? year : 1 - year,
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                       second / 3600, second / 60 % 60, second % 60,
                       text.substr(0, sign).substr(dash + kToFraction), year > 0 ? "" : " BC"));
}

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(const LibPq& library, const Reading& reading)
      : lib_(library),
        reading_(reading),
        connection_(nullptr, library.PQfinish),
        result_(nullptr, library.PQclear) {}

  Status Open(Attributes attributes) {
    const std::string settings = TakeAttribute(attributes, "connsettings");
    DropAttributes(attributes, kPsqlOdbcTuning);
    // libpq takes the first dbname for a list of its own settings, and lets later keys outrank it.
    // It refuses a key that it does not know, and by default uses TLS if the server offers it.
    const std::string own = TakeAttribute(attributes, "pqopt");
    std::vector<const char*> keys = {"fallback_application_name", "client_encoding", "dbname"};
    std::vector<const char*> values = {"hbulk", "UTF8", own.c_str()};
    const std::map<std::string_view, const char*> renamed = {
        {"server", "host"},
        {"database", "dbname"},
        {"uid", "user"},
        {"pwd", "password"},
        {"keepalivetime", "keepalives_idle"},
        {"keepaliveinterval", "keepalives_interval"}};
    for (auto& [key, value] : attributes) {
      if (key == "sslmode") value = ToLower(value);
      keys.push_back(renamed.contains(key) ? renamed.at(key) : key.c_str());
      values.push_back(value.c_str());
    }
    keys.push_back(nullptr);
    values.push_back(nullptr);
    connection_.reset(lib_.PQconnectdbParams(keys.data(), values.data(), 1));
    if (lib_.PQstatus(connection_.get()) != CONNECTION_OK) return ConnectionError(reason());

    HB_TRY(Execute("BEGIN"));
    if (reading_.like_jdbc)
      HB_TRY(Execute(
          StrFormat("SELECT set_config('TimeZone', {}, true)", PgLiteral(LocalTimeZone()))));
    if (!settings.empty()) HB_TRY(Execute(settings));
    // These settings choose how results are printed. The order of day and month in a query's date
    // literals stays as the server has it.
    return Execute("SET DateStyle = ISO; SET extra_float_digits = 3");
  }

  Result<std::vector<std::string>> PrimaryKey(const std::string& schema,
                                              const std::string& table) override {
    const std::string prefix =
        schema.empty() ? "" : StrFormat("quote_ident({}) || '.' || ", PgLiteral(schema));
    return ReadColumn(
        StrFormat("SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND "
                  "attnum = ANY (conkey) WHERE contype = 'p' AND conrelid = ({}quote_ident({}))"
                  "::regclass ORDER BY array_position(conkey, attnum)",
                  prefix, PgLiteral(table)),
        0);
  }

  Result<std::vector<Type>> Run(const std::string& query) override {
    // Sent in this way, the text cannot hold a second statement, such as COMMIT.
    if (lib_.PQsendQueryParams(connection_.get(), query.c_str(), 0, nullptr, nullptr, nullptr,
                               nullptr, 0) == 0 ||
        lib_.PQsetSingleRowMode(connection_.get()) == 0) {
      return QueryError(reason());
    }
    NextResult();
    if (status() == PGRES_FATAL_ERROR) return QueryError(reason());
    const int count = lib_.PQnfields(result_.get());
    if (count == 0 || (status() != PGRES_SINGLE_TUPLE && status() != PGRES_TUPLES_OK))
      return NoColumnsError();
    std::vector<Type> types;
    for (int i = 0; i < count; ++i) {
      const Oid number = lib_.PQftype(result_.get(), i);
      const int modifier = lib_.PQfmod(result_.get(), i);
      PgType type = number > UINT16_MAX ? PgType::kOther : static_cast<PgType>(number);
      if (reading_.like_jdbc && type == PgType::kBit && modifier == 1) type = PgType::kBool;
      columns_.push_back(type);
      types.emplace_back(TypeOf(type, modifier)).name = lib_.PQfname(result_.get(), i);
      if (reading_.like_jdbc && type == PgType::kTimeTz) {
        return UnsupportedError(
            "hbulk lacks Sqoop's text for the column {}, a time with a zone; CAST it to time or "
            "text in --query",
            Quote(types.back().name));
      }
    }
    return types;
  }

  Result<bool> Fetch(QueryRows& rows) override {
    if (status() == PGRES_TUPLES_OK) return false;
    if (status() != PGRES_SINGLE_TUPLE) return QueryError(reason());
    for (int i = 0; i < std::ssize(columns_); ++i) {
      if (lib_.PQgetisnull(result_.get(), 0, i) != 0) {
        rows.AddNull();
      } else {
        HB_TRY(AddValue(i, rows));
      }
    }
    NextResult();
    return true;
  }

 private:
  std::string_view reason() const { return lib_.PQerrorMessage(connection_.get()); }
  ExecStatusType status() const { return lib_.PQresultStatus(result_.get()); }

  void NextResult() {
    result_.reset();  // First, so that two long rows are not held at once.
    result_.reset(lib_.PQgetResult(connection_.get()));
  }

  Status Execute(const std::string& statements) {
    result_.reset(lib_.PQexec(connection_.get(), statements.c_str()));
    if (status() != PGRES_FATAL_ERROR) return {};
    return IoError("cannot set up the session: {}", Trim(reason()));
  }

  static Type TypeOf(PgType type, int modifier) {
    switch (type) {
      case PgType::kBool:
        return {Type::Kind::kBoolean};
      case PgType::kBytea:
        return {Type::Kind::kBinary};
      case PgType::kInt2:
        return IntegerType(2, false);
      case PgType::kInt4:
        return IntegerType(4, false);
      case PgType::kInt8:
      case PgType::kOid:
        return IntegerType(8, false);
      case PgType::kFloat4:
        return {Type::Kind::kFloat, 4};
      case PgType::kFloat8:
      case PgType::kMoney:
        return {Type::Kind::kFloat, 8};
      case PgType::kNumeric:
        // After subtracting four, the modifier's upper 16 bits are the precision and its lowest 11
        // bits are the signed scale. A plain numeric has no modifier, and counts as decimal(38,6).
        if (modifier < 4) return DecimalType(38, 6);
        modifier -= 4;
        if ((modifier & 0x400) != 0) return DecimalType(38, 0);
        return DecimalType(modifier >> 16, modifier & 0x3FF);
      case PgType::kDate:
        return {Type::Kind::kDate};
      case PgType::kTimestamp:
      case PgType::kTimestampTz:
        return {Type::Kind::kTimestamp};
      default:
        return {};
    }
  }

  Status AddValue(int column, QueryRows& rows) const {
    const char* data = lib_.PQgetvalue(result_.get(), 0, column);
    const std::string_view text(data, lib_.PQgetlength(result_.get(), 0, column));
    const PgType type = columns_[column];
    if (type == PgType::kBool) {
      rows.AddNumber(Value::Boolean(text == "t" || text == "1"));
    } else if (type == PgType::kTimestampTz) {
      AppendWithoutOffset(text, reading_.in_utc, rows.bytes());
      rows.EndText();
    } else if (type == PgType::kTime && reading_.like_jdbc) {
      rows.AddText(text.substr(0, text.find('.')));
    } else if (type == PgType::kBytea) {
      size_t size = 0;
      const std::unique_ptr<void, void (*)(void*)> bytes(
          lib_.PQunescapeBytea(reinterpret_cast<const unsigned char*>(data), &size),
          lib_.PQfreemem);
      if (bytes == nullptr) return OutOfMemoryError();
      rows.AddText(
          {static_cast<const char*>(bytes.get()), std::min(size, reading_.max_row_size + 1)});
    } else {
      rows.AddText(text.substr(0, reading_.max_row_size + 1));
    }
    return {};
  }

  const LibPq& lib_;
  Reading reading_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::unique_ptr<PGresult, void (*)(PGresult*)> result_;  // The row that Fetch takes next.
  std::vector<PgType> columns_;
};

}  // namespace

Result<std::unique_ptr<Database>> ConnectToPostgres(Attributes attributes,
                                                    const Database::Reading& reading) {
  HB_ASSIGN(const LibPq* library, SharedLibrary::Get<LibPq>());
  auto database = std::make_unique<PostgresDatabase>(*library, reading);
  HB_TRY(database->Open(std::move(attributes)));
  return database;
}

}  // namespace hbulk
