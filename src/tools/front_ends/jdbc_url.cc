#include "hbulk/tools/front_ends/jdbc_url.h"

#include <array>
#include <regex>
#include <set>

#include "hbulk/base/errors.h"
#include "hbulk/base/text.h"
#include "hbulk/input/connection_string.h"
#include "hbulk/tools/front_ends/translation.h"

namespace hbulk {
namespace {

struct Product {
  std::string_view scheme;
  std::string_view driver;  // As Debian's packages register them.
  std::string_view host_key;
  char quote;
};

// In SQLite, a misspelt name in double quotes would be a string.
constexpr auto kProducts = std::to_array<Product>({
    {"postgresql", "PostgreSQL Unicode", "Server", '"'},
    {"mysql", "MariaDB Unicode", "Server", '`'},
    {"mariadb", "MariaDB Unicode", "Server", '`'},
    {"sqlite", "SQLite3", "", '`'},
    {"netezza", "", "Servername", '"'},
    {"teradata", "", "DBCName", '"'},
    {"", "", "Server", '"'},
});

std::string PercentDecode(std::string_view text) {
  std::string escaped = Escape(text);
  for (size_t at = 0; (at = escaped.find('%', at)) != std::string::npos;)
    escaped.replace(at, 1, "\\x");
  const Result<std::string> decoded = Unescape(escaped);
  return decoded.ok() ? *decoded : std::string(text);
}

// For the databases whose drivers are known, a parameter must be one whose meaning is.
Status AddParameter(const Product& product, const std::string& name, const std::string& value,
                    JdbcUrl& url) {
  const std::string key = ToLower(name);
  const bool postgres = product.scheme == "postgresql";
  const std::set<std::string_view> tuning = {
      "useunicode",      "characterencoding",       "autoreconnect",    "connecttimeout",
      "sockettimeout",   "usecursorfetch",          "defaultfetchsize", "defaultrowfetchsize",
      "applicationname", "allowpublickeyretrieval", "tcpkeepalive",     "donttrackopenresources",
      "usecompression",  "rewritebatchedstatements"};
  // What the ODBC drivers do anyway.
  const std::set<std::string_view> usual = {"servertimezone=utc", "servertimezone=gmt",
                                            "verifyservercertificate=false", "sslmode=preferred"};
  if (usual.contains(key + "=" + ToLower(value))) return {};
  if (key == "user") {
    url.user = value;
  } else if (key == "password") {
    url.password = value;
  } else if (product.driver.empty()) {
    url.connection += OdbcAttribute(key == "databasename" ? "Database" : name, value);
  } else if (key == "tinyint1isbit") {
    url.has_tiny_booleans = SameName(value, "true");
  } else if (key == "zerodatetimebehavior" && ToLower(value).starts_with("convert")) {
    url.nulls_bad_dates = true;
  } else if (key == "currentschema") {
    url.schema = value;
  } else if (key == "ssl" || key == "usessl" || key == "requiressl" || key == "sslmode") {
    if (ToLower(value).starts_with("disable") || SameName(value, "false")) return {};
    if (postgres)
      url.connection += OdbcAttribute("SSLmode", key == "sslmode" ? value : "verify-full");
    if (!postgres)
      url.connection +=
          ToLower(value).starts_with("verify") ? "FORCETLS=1;SSLVERIFY=1;" : "FORCETLS=1;";
  } else if (!tuning.contains(key)) {
    return Lacks("the JDBC parameter " + Quote(name),
                 "leave it out, or give --connect an ODBC connection string");
  }
  return {};
}

}  // namespace

Result<JdbcUrl> JdbcUrl::Parse(const std::string& text, const std::string& driver) {
  constexpr size_t kMaxSize = 4096;
  if (text.size() > kMaxSize)
    return UsageError("--connect is longer than the limit of {} bytes", kMaxSize);
  JdbcUrl url;
  if (!text.starts_with("jdbc:")) {
    url.connection = !text.contains('=') ? OdbcAttribute("DSN", text) : text + ";";
    if (std::regex_search(text, std::regex("mysql|maria|sqlite", std::regex::icase)))
      url.quote = '`';
    return url;
  }
  const std::string scheme = text.substr(5, text.find(':', 5) - 5);
  std::string rest = text.substr(std::min(text.size(), 6 + scheme.size()));
  if (scheme == "postgresql" && !rest.starts_with("//")) rest.insert(0, "//localhost/");
  const Product& product = *std::ranges::find_if(kProducts, [&](const Product& known) {
    return known.scheme == scheme || known.scheme.empty();
  });
  if (driver.empty() && product.driver.empty()) {
    return UsageError(
        "name the ODBC driver for {} with --odbc-driver; `odbcinst -q -d` lists those installed",
        Quote(scheme));
  }
  url.quote = product.quote;
  url.has_tiny_booleans = scheme == "mysql" || scheme == "mariadb";
  url.connection = OdbcAttribute("Driver", driver.empty() ? product.driver : driver);
  if (scheme == "sqlite") {
    url.connection += OdbcAttribute("Database", rest);
    return url;
  }
  std::smatch parts;
  if (scheme == "oracle" &&
      std::regex_match(rest, parts,
                       std::regex(R"(\w+:(?:([^/]+)/(.*))?@(?:([^:/(]+):(\d+):(\w+)|([^@]*)))"))) {
    if (parts[1].matched)
      std::tie(url.user, url.password) = std::pair(parts[1].str(), parts[2].str());
    url.connection += OdbcAttribute(
        "DBQ", parts[6].matched ? parts[6].str()
                                : parts.format("(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=$3)(PORT="
                                               "$4))(CONNECT_DATA=(SID=$5)))"));
    return url;
  }
  if (!std::regex_match(
          rest, parts,
          std::regex(R"(//([^\s:/;?@,]+)(?::(\d+))?(?:/([^\s:;?=]*)(?=[:;?]|$))?[/:;?]?(.*))")) ||
      (parts[4].length() > 0 && !parts[4].str().contains('='))) {
    return UsageError("--connect is not like jdbc:{}://HOST:PORT/DATABASE, with no spaces", scheme);
  }
  // To MySQL's library, that name means a socket file, whatever the port.
  const std::string host =
      product.quote == '`' && parts[1] == "localhost" ? "127.0.0.1" : parts[1].str();
  const bool port_in_host = scheme == "sqlserver" && parts[2].matched;
  url.connection +=
      OdbcAttribute(product.host_key, host + (port_in_host ? "," + parts[2].str() : ""));
  if (parts[2].matched && !port_in_host) url.connection += OdbcAttribute("Port", parts[2].str());
  if (parts[3].length() > 0)
    url.connection += OdbcAttribute("Database", PercentDecode(parts[3].str()));
  const std::string parameters = parts[4];
  const char separator = rest.contains('?') ? '&' : scheme == "teradata" ? ',' : ';';
  for (const std::string_view parameter : Split(parameters, separator)) {
    const size_t equals = parameter.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string_view value = parameter.substr(equals + 1);
    HB_TRY(AddParameter(product, std::string(parameter.substr(0, equals)),
                        separator == '&' ? PercentDecode(value) : std::string(value), url));
  }
  return url;
}

std::string JdbcUrl::QuoteName(std::string_view name) const {
  std::string quoted(1, quote);
  for (const char c : name) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace hbulk
