#pragma once

#include <optional>
#include <string>

#include "hbulk/status.h"

namespace hbulk {

// What a JDBC URL means to ODBC.
struct JdbcUrl {
  // Text that is not a JDBC URL is taken as an ODBC connection string or data source. An empty
  // `driver` means the database's usual ODBC driver, if hbulk knows one.
  static Result<JdbcUrl> Parse(const std::string& text, const std::string& driver);

  std::string QuoteName(std::string_view name) const;

  std::string scheme;      // Such as "mysql". Empty for a connection string.
  std::string connection;  // Ends in ';'.
  std::optional<std::string> user;
  std::optional<std::string> password;
  std::string schema;
  char quote = '"';
};

}  // namespace hbulk
