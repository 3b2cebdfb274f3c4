#include "records/sql/mariadb_session.h"

#include <mariadb/errmsg.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace hbulk {
namespace {

// These attributes tune the ODBC drivers of MariaDB and MySQL. hbulk uses neither driver.
constexpr std::string_view kMariaOdbcTuning =
    "option options no_cache forwardonly forward_cursor streamrs tcpip namedpipe no_prompt "
    "auto_reconnect interactive schemanoerror no_ssps prefetch big_packets compressed_proto "
    "found_rows multi_statements no_schema no_catalog nullisnull psprepare preponclient "
    "get_server_public_key";

// Warnings that tell how SQL has worked out an expression, such as NULL for a division by zero, or
// that the syntax is old. Any other warning could mean that rows or values were cut.
constexpr auto kHarmlessWarnings = std::to_array<std::string_view>(
    {"1052", "1264", "1287", "1292", "1365", "1367", "1411", "1441", "1681", "1916", "1918"});

}  // namespace

MariaDbSession::~MariaDbSession() {
  // In the other order, closing the statement would first read all the rest of its result.
  if (connection_ != nullptr) lib_.mysql_close(connection_);
  if (statement_ != nullptr) lib_.mysql_stmt_close(statement_);
}

Result<MariaDbSession::Tls> MariaDbSession::SetUpTls(Attributes& attributes) {
  HB_ASSIGN(bool required, TakeSwitch(attributes, "forcetls"));
  HB_ASSIGN(bool verified, TakeSwitch(attributes, "sslverify"));
  for (const auto& [key, option] : {std::pair("sslca", MYSQL_OPT_SSL_CA),
                                    {"sslcapath", MYSQL_OPT_SSL_CAPATH},
                                    {"sslcert", MYSQL_OPT_SSL_CERT},
                                    {"sslkey", MYSQL_OPT_SSL_KEY},
                                    {"sslcipher", MYSQL_OPT_SSL_CIPHER},
                                    {"sslcrl", MYSQL_OPT_SSL_CRL},
                                    {"sslcrlpath", MYSQL_OPT_SSL_CRLPATH},
                                    {"tlskeypwd", MARIADB_OPT_TLS_PASSPHRASE},
                                    {"tlsversion", MARIADB_OPT_TLS_VERSION},
                                    {"tlspeerfp", MARIADB_OPT_TLS_PEER_FP},
                                    {"sslfp", MARIADB_OPT_TLS_PEER_FP},
                                    {"tlspeerfplist", MARIADB_OPT_TLS_PEER_FP_LIST},
                                    {"sslfplist", MARIADB_OPT_TLS_PEER_FP_LIST}}) {
    const std::string value = TakeAttribute(attributes, key);
    if (value.empty() || value == "0") continue;
    required = true;
    if (lib_.mysql_options(connection_, option, value.c_str()) != 0)
      return UsageError("libmariadb refuses the connection's attribute {}", Quote(key));
  }
  std::string mode = ToLower(TakeAttribute(attributes, "sslmode"));
  std::ranges::replace(mode, '-', '_');
  if (mode == "verify_ca" || mode == "verify_identity" || mode == "verify_full") {
    verified = true;
  } else if (mode == "required" || mode == "require" || mode == "trust") {
    required = true;
  } else if (mode == "disabled" || mode == "disable") {
    if (!required && !verified) return Tls::kOptional;
    return UsageError("SSLMODE=DISABLED is at odds with the other attributes for TLS; keep one");
  } else if (!mode.empty() && mode != "preferred" && mode != "prefer") {
    return UsageError("SSLMODE takes DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
  }
  const my_bool yes = 1;
  lib_.mysql_options(connection_, MYSQL_OPT_SSL_ENFORCE, &yes);
  return verified ? Tls::kVerified : required ? Tls::kRequired : Tls::kOptional;
}

// Unless it verifies the server, the library logs in without TLS if the server offers none. So
// where TLS is required, the first try verifies, and a second follows only if TLS was offered.
Status MariaDbSession::LogIn(Tls tls, const std::function<bool()>& dial) {
  std::string reason;
  const auto attempt = [&](bool verifies) {
    const my_bool verify = verifies ? 1 : 0;
    lib_.mysql_options(connection_, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
    reason = dial() ? "" : lib_.mysql_error(connection_);
  };
  const auto tls_failed = [&] { return lib_.mysql_errno(connection_) == CR_SSL_CONNECTION_ERROR; };
  const auto lacks_tls = [&] { return tls_failed() && reason.contains("does not support"); };
  attempt(tls != Tls::kOptional);
  if (tls == Tls::kRequired && tls_failed() && !lacks_tls()) attempt(false);
  if (lacks_tls() || (reason.empty() && tls != Tls::kOptional &&
                      lib_.mysql_get_ssl_cipher(connection_) == nullptr)) {
    return IoError(
        "the connection requires TLS, which the server does not offer; turn it on there");
  }
  if (reason.empty()) return {};
  if (!tls_failed()) return ConnectionError(reason);
  return IoError("cannot connect to the database: {}; {}", reason,
                 tls == Tls::kOptional
                     ? "mend the server's TLS, or do without it by SSLMODE=DISABLED"
                     : "name the server as its certificate does, and give the authority's PEM file "
                       "as SSLCA, or in a JDBC URL as serverSslCert");
}

Status MariaDbSession::Open(Attributes attributes) {
  connection_ = lib_.mysql_init(nullptr);
  if (connection_ == nullptr) return OutOfMemoryError();
  DropAttributes(attributes, kMariaOdbcTuning);
  ignored_warnings_ = ToLower(TakeAttribute(attributes, "ignorewarnings"));
  // What these servers call utf8 turns some characters into question marks.
  std::string& charset = attributes["charset"];
  if (charset.empty() || ToLower(charset).starts_with("utf8")) charset = "utf8mb4";
  for (const auto& [key, option] : {std::pair("charset", MYSQL_SET_CHARSET_NAME),
                                    {"initstmt", MYSQL_INIT_COMMAND},
                                    {"plugin_dir", MYSQL_PLUGIN_DIR},
                                    {"serverkey", MYSQL_SERVER_PUBLIC_KEY},
                                    {"rsakey", MYSQL_SERVER_PUBLIC_KEY}}) {
    const std::string value = TakeAttribute(attributes, key);
    if (!value.empty()) lib_.mysql_options(connection_, option, value.c_str());
  }
  for (const auto& [key, option] : {std::pair("conn_timeout", MYSQL_OPT_CONNECT_TIMEOUT),
                                    {"read_timeout", MYSQL_OPT_READ_TIMEOUT},
                                    {"write_timeout", MYSQL_OPT_WRITE_TIMEOUT}}) {
    HB_ASSIGN(const unsigned seconds, TakeNumber(attributes, key));
    if (seconds > 0) lib_.mysql_options(connection_, option, &seconds);
  }
  HB_ASSIGN(const bool reads_files, TakeSwitch(attributes, "use_mycnf"));
  if (reads_files) lib_.mysql_options(connection_, MYSQL_READ_DEFAULT_GROUP, "odbc");
  HB_ASSIGN(const Tls tls, SetUpTls(attributes));
  HB_ASSIGN(const unsigned port, TakeNumber(attributes, "port"));
  const std::string socket = TakeAttribute(attributes, "socket");
  const std::string server = TakeAttribute(attributes, "server");
  const std::string user = TakeAttribute(attributes, "uid");
  const std::string password = TakeAttribute(attributes, "pwd");
  const std::string database = TakeAttribute(attributes, "database");
  HB_TRY(CheckAllTaken(attributes));

  // Left alone, the library takes "localhost" for a socket, and lets a server ask for local files.
  const unsigned protocol = socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
  const unsigned no = 0;
  lib_.mysql_options(connection_, MYSQL_OPT_PROTOCOL, &protocol);
  lib_.mysql_options(connection_, MYSQL_OPT_LOCAL_INFILE, &no);
  const auto or_null = [](const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
  };
  HB_TRY(LogIn(tls, [&] {
    return lib_.mysql_real_connect(connection_, socket.empty() ? or_null(server) : "localhost",
                                   or_null(user), or_null(password), or_null(database), port,
                                   or_null(socket), CLIENT_REMEMBER_OPTIONS) != nullptr;
  }));

  HB_TRY(Execute("SET SESSION TRANSACTION READ ONLY"));
  // The server must not cut the result, nor give up while hbulk writes a run to disk.
  HB_TRY(Execute(
      "SET sql_select_limit = 18446744073709551615, net_write_timeout = 86400, sql_notes = 0"));
  // MySQL lets only some users do this. CheckWarnings notices if the list is too short.
  (void)Execute("SET max_error_count = 65535");
  statement_ = lib_.mysql_stmt_init(connection_);
  return statement_ == nullptr ? OutOfMemoryError() : Status();
}

Status MariaDbSession::Failure() const {
  // The library leaves an error that comes among the rows with the connection.
  const std::string_view reason = lib_.mysql_stmt_error(statement_);
  return QueryError(reason.empty() ? lib_.mysql_error(connection_) : reason);
}

Status MariaDbSession::Execute(const std::string& text,
                               const std::function<void(MYSQL_ROW)>& take) const {
  if (lib_.mysql_query(connection_, text.c_str()) == 0 && take) {
    const Metadata result(lib_.mysql_use_result(connection_), lib_.mysql_free_result);
    for (MYSQL_ROW row = nullptr; result && (row = lib_.mysql_fetch_row(result.get())) != nullptr;)
      take(row);
  }
  const std::string_view reason = lib_.mysql_error(connection_);
  return reason.empty() ? Status() : IoError("{} failed: {}", Quote(text), reason);
}

Status MariaDbSession::CheckWarnings() const {
  if (ignored_warnings_ == "all") return {};
  const std::vector<std::string_view> ignored = Split(ignored_warnings_, ',');
  uint64_t listed = 0;
  Status fault;
  HB_TRY(Execute("SHOW WARNINGS", [&](MYSQL_ROW row) {
    ++listed;
    const std::string_view code = row[1];
    if (!fault.ok() || std::string_view(row[0]) == "Note" ||
        std::ranges::contains(kHarmlessWarnings, code) || std::ranges::contains(ignored, code)) {
      return;
    }
    fault = IoError(
        "the result may not be whole, as the server warns: {}; mend that, or add IgnoreWarnings={} "
        "to the connection to take the result as it is",
        row[2], code);
  }));
  HB_TRY(fault);
  uint64_t count = 0;
  HB_TRY(Execute("SHOW COUNT(*) WARNINGS",
                 [&](MYSQL_ROW row) { count = ParseInteger<uint64_t>(row[0]).value_or(0); }));
  if (count <= listed) return {};
  return IoError(
      "the query raised {}, more than the server lists, so the result may not be whole; mend the "
      "query, or add IgnoreWarnings=all to the connection to take the result as it is",
      CountOf(count, "warning"));
}

}  // namespace hbulk
