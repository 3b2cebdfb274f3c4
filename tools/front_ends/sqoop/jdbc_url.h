#pragma once

#include <optional>
#include <string>

#include "hbulk/status.h"

namespace hbulk {

// What a JDBC URL means to ODBC.
struct JdbcUrl {
  // Text that is no JDBC URL is taken as a connection string. An empty `driver` means the usual one
  // for the database, if there is such.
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
