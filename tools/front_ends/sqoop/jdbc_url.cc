#include "tools/front_ends/sqoop/jdbc_url.h"

#include <array>
#include <map>
#include <regex>
#include <set>

#include "base/errors.h"
#include "base/text.h"
#include "records/sql/connection_string.h"
#include "tools/front_ends/translation.h"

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

// A text that is not well encoded stands for itself.
std::string DecodedIfEncoded(std::string_view text) {
  static const std::regex stray_percent("%(?![0-9A-Fa-f]{2})");
  return std::regex_search(text.begin(), text.end(), stray_percent) ? std::string(text)
                                                                    : PercentDecode(text);
}

// By name in lower case.
using JdbcParameters = std::map<std::string, std::string>;

// Whether a parameter is true, or nothing if it is not given. A name alone is true.
Result<std::optional<bool>> TakeJdbcSwitch(JdbcParameters& parameters, const std::string& name) {
  const auto node = parameters.extract(ToLower(name));
  if (node.empty()) return std::nullopt;
  const std::string word = ToLower(node.mapped());
  if (word.empty() || word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return UsageError("the JDBC parameter {} takes true or false", name);
}

// Turns the older SSL parameters into an sslMode, unless the URL has one. useSSL=true verifies the
// server, as it does in MariaDB's driver and in MySQL's up to version 5.1.
Status SettleSslMode(const Product& product, JdbcParameters& parameters) {
  std::string mode;
  if (product.scheme == "postgresql") {
    HB_ASSIGN(const std::optional<bool> ssl, TakeJdbcSwitch(parameters, "ssl"));
    if (ssl == true) mode = "verify-full";
  } else {
    HB_ASSIGN(const std::optional<bool> uses, TakeJdbcSwitch(parameters, "useSSL"));
    HB_ASSIGN(const std::optional<bool> needs, TakeJdbcSwitch(parameters, "requireSSL"));
    HB_ASSIGN(const std::optional<bool> verifies,
              TakeJdbcSwitch(parameters, "verifyServerCertificate"));
    HB_ASSIGN(const std::optional<bool> trusts,
              TakeJdbcSwitch(parameters, "trustServerCertificate"));
    if (verifies.value_or(uses == true && trusts != true) && uses != false) {
      mode = "VERIFY_IDENTITY";
    } else if (uses == true || needs == true) {
      mode = "REQUIRED";
    } else if (uses == false) {
      mode = "DISABLED";
    }
  }
  if (!mode.empty()) parameters.emplace("sslmode", mode);
  return {};
}

// Translates JDBC parameters into ODBC attributes, and refuses any whose meaning hbulk does not
// know.
Status AddKnownParameters(const Product& product, JdbcParameters parameters, JdbcUrl& url) {
  HB_TRY(SettleSslMode(product, parameters));
  const std::set<std::string_view> tuning = {"useunicode",
                                             "characterencoding",
                                             "autoreconnect",
                                             "connecttimeout",
                                             "sockettimeout",
                                             "usecursorfetch",
                                             "defaultfetchsize",
                                             "defaultrowfetchsize",
                                             "applicationname",
                                             "allowpublickeyretrieval",
                                             "tcpkeepalive",
                                             "donttrackopenresources",
                                             "usecompression",
                                             "rewritebatchedstatements",
                                             "autoreconnectforpools",
                                             "maxreconnects",
                                             "failoverreadonly",
                                             "initialtimeout",
                                             "interactiveclient",
                                             "allowmultiqueries",
                                             "useserverprepstmts",
                                             "cacheprepstmts",
                                             "prepstmtcachesize",
                                             "prepstmtcachesqllimit",
                                             "cacheresultsetmetadata",
                                             "cacheserverconfiguration",
                                             "uselocalsessionstate",
                                             "elidesetautocommits",
                                             "maintaintimestats",
                                             "nettimeoutforstreamingresults",
                                             "createdatabaseifnotexist",
                                             "allowloadlocalinfile",
                                             "useaffectedrows",
                                             "nullcatalogmeanscurrent",
                                             "charactersetresults"};
  const std::map<std::string_view, std::string_view> attributes =
      product.scheme == "postgresql"
          ? decltype(attributes){{"sslmode", "SSLmode"},
                                 {"sslrootcert", "sslrootcert"},
                                 {"sslcert", "sslcert"},
                                 {"sslkey", "sslkey"},
                                 {"options", "options"}}
          : decltype(attributes){{"sslmode", "SSLMODE"},
                                 {"serversslcert", "SSLCA"},
                                 {"tinyint1isbit", "TinyInt1isBit"},
                                 {"yearisdatetype", "YearIsDateType"},
                                 {"zerodatetimebehavior", "ZeroDateTimeBehavior"},
                                 {"ignorewarnings", "IgnoreWarnings"}};
  for (const auto& [key, value] : parameters) {
    // With serverTimezone=UTC, as without the parameter, a JVM in UTC shows times as the server
    // sends them.
    const bool is_usual = ((key == "servertimezone" || key == "connectiontimezone") &&
                           (SameName(value, "UTC") || SameName(value, "GMT"))) ||
                          key == "uselegacydatetimecode" || key == "usejdbccomplianttimezoneshift";
    if (key == "currentschema") {
      url.schema = value;
    } else if (attributes.contains(key)) {
      url.connection += OdbcAttribute(attributes.at(key), value);
    } else if (!tuning.contains(key) && !is_usual) {
      return UnsupportedFeature(
          "the JDBC parameter " + Quote(key),
          key.starts_with("trust")
              ? "give the authority's certificate in a PEM file, with serverSslCert=FILE"
              : "leave it out, or give --connect an ODBC connection string");
    }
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
  url.scheme = scheme;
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
  const std::string host = parts[1];
  const bool port_in_host = scheme == "sqlserver" && parts[2].matched;
  url.connection +=
      OdbcAttribute(product.host_key, host + (port_in_host ? "," + parts[2].str() : ""));
  if (parts[2].matched && !port_in_host) url.connection += OdbcAttribute("Port", parts[2].str());
  if (parts[3].length() > 0)
    url.connection += OdbcAttribute("Database", DecodedIfEncoded(parts[3].str()));
  const std::string parameters = parts[4];
  const char separator = rest.contains('?') ? '&' : scheme == "teradata" ? ',' : ';';
  JdbcParameters known;
  for (const std::string_view parameter : Split(parameters, separator)) {
    if (parameter.empty()) continue;
    const std::string_view name = parameter.substr(0, parameter.find('='));
    std::string value(parameter.substr(std::min(name.size() + 1, parameter.size())));
    if (separator == '&') value = DecodedIfEncoded(value);
    if (SameName(name, "user")) {
      url.user = value;
    } else if (SameName(name, "password")) {
      url.password = value;
    } else if (product.driver.empty()) {
      url.connection += OdbcAttribute(SameName(name, "databaseName") ? "Database" : name, value);
    } else if (name.size() < parameter.size() || ToLower(name).contains("ssl")) {
      known[ToLower(name)] = value;
    } else {
      // The name could be a part of a password, so it is not shown.
      return UsageError("a parameter in --connect has no value; write each as NAME=VALUE");
    }
  }
  HB_TRY(AddKnownParameters(product, std::move(known), url));
  return url;
}

std::string JdbcUrl::QuoteName(std::string_view name) const {
  std::string quoted(1, quote);
  for (const char c : name) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace hbulk
