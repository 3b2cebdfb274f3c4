#include "records/sql/database.h"

#include <odbcinst.h>

#include <array>
#include <cstdlib>

#include "base/shared_library.h"
#include "base/text.h"
#include "records/sql/clients.h"
#include "records/sql/connection_string.h"

namespace hbulk {
namespace {

struct LibOdbcInst : SharedLibrary {
  LibOdbcInst() : SharedLibrary("libodbcinst.so.2", "libodbcinst2") {}
  HB_IMPORT(SQLGetPrivateProfileString);
};

// A database that is read through its own client library, in place of its ODBC driver.
struct OwnClient {
  // The start of a driver's name. Used only if the driver is not in odbcinst.ini.
  std::string_view name;
  std::string_view library;  // A part of the name of a driver's file.
  Result<std::unique_ptr<Database>> (*connect)(Attributes, const Database::Reading&);
};

constexpr auto kOwnClients = std::to_array<OwnClient>({
    {"postgresql", "psqlodbc", ConnectToPostgres},
    {"mariadb", "libmaodbc", ConnectToMariaDb},
    {"mysql", "libmyodbc", ConnectToMariaDb},
    {"sqlite3", "libsqlite3odbc", ConnectToSqlite},
});

// A section of one of unixODBC's files, wherever unixODBC finds that file.
Attributes ReadOdbcSection(const char* file, const std::string& section) {
  const Result<const LibOdbcInst*> library = SharedLibrary::Get<LibOdbcInst>();
  if (!library.ok() || section.empty()) return {};
  const auto read = [&](const char* key) {
    std::string text(16 * kKiB, '\0');
    (*library)->SQLGetPrivateProfileString(section.c_str(), key, "", text.data(),
                                           static_cast<int>(text.size() - 2), file);
    return text;
  };
  Attributes entries;
  const std::string keys = read(nullptr);
  for (const std::string_view key : Split(keys, '\0')) {
    if (key.empty()) break;
    const std::string value = read(std::string(key).c_str());
    entries[ToLower(key)] = value.substr(0, value.find('\0'));
  }
  return entries;
}

Attributes WithUsualKeys(Attributes attributes) {
  for (const auto& [alias, usual] : {std::pair("servername", "server"),
                                     {"db", "database"},
                                     {"user", "uid"},
                                     {"username", "uid"},
                                     {"password", "pwd"}}) {
    if (const auto node = attributes.extract(alias)) attributes.emplace(usual, node.mapped());
  }
  return attributes;
}

const OwnClient* FindOwnClient(const std::string& driver) {
  Attributes registered = ReadOdbcSection("odbcinst.ini", driver);
  const std::string path = registered.empty() ? driver : registered["driver"];
  const std::string file = ToLower(path.substr(path.rfind('/') + 1));
  const auto client = std::ranges::find_if(kOwnClients, [&](const OwnClient& own) {
    return file.contains(own.library) ||
           (registered.empty() && ToLower(driver).starts_with(own.name));
  });
  return client == kOwnClients.end() ? nullptr : &*client;
}

Status WithoutSecrets(const Status& status, const Attributes& attributes) {
  std::string message(status.message());
  for (const auto& [key, secret] : attributes) {
    if (!IsPasswordKey(key) || secret.empty()) continue;
    for (size_t at = 0; (at = message.find(secret, at)) != std::string::npos; at += 3)
      message.replace(at, secret.size(), "***");
  }
  return {status.code(), message};
}

}  // namespace

Result<std::unique_ptr<Database>> Database::Connect(const SqlOptions& options,
                                                    const Reading& reading) {
  std::string text = options.connection;
  if (!text.contains('=')) text = OdbcAttribute("DSN", text);
  if (!text.ends_with(';')) text += ';';
  Attributes attributes = WithUsualKeys(ParseAttributes(text));
  if (attributes.contains("filedsn"))
    return UsageError("hbulk lacks FileDSN; write the file's attributes into the connection");
  const char* inherited = attributes.contains("pwd") ? nullptr : std::getenv("HBULK_ODBC_PASSWORD");
  if (options.password || inherited != nullptr) {
    attributes["pwd"] = options.password ? *options.password : inherited;
    text += OdbcAttribute("PWD", attributes["pwd"]);
  }
  attributes.merge(WithUsualKeys(ReadOdbcSection("odbc.ini", TakeAttribute(attributes, "dsn"))));
  const OwnClient* client = FindOwnClient(TakeAttribute(attributes, "driver"));
  DropAttributes(attributes, "description setup trace tracefile threading usagecount readonly");
  auto database =
      client != nullptr ? client->connect(attributes, reading) : ConnectByOdbc(text, reading);
  if (!database.ok()) return WithoutSecrets(database.status(), attributes);
  return database;
}

Result<Database::Rows> Database::Read(const std::string& query, size_t max_rows) {
  Rows rows;
  HB_ASSIGN(rows.columns, Run(query));
  for (size_t count = 0; count < max_rows; ++count) {
    QueryRows row;
    HB_ASSIGN(const bool more, Fetch(row));
    if (!more) break;
    for (const Value value : row.Finish()) {
      std::optional<std::string>& text = rows.values.emplace_back();
      if (!value.is_null()) text = value.ToString();
    }
  }
  return rows;
}

Result<std::vector<std::string>> Database::ReadColumn(const std::string& query, size_t column) {
  HB_ASSIGN(const Rows rows, Read(query));
  std::vector<std::string> values;
  for (size_t i = column; i < rows.values.size(); i += rows.columns.size())
    values.push_back(rows.values[i].value_or(""));
  return values;
}

}  // namespace hbulk
