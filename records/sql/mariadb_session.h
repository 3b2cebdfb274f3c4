#pragma once

#include <mariadb/mysql.h>

#include <functional>

#include "base/shared_library.h"
#include "records/sql/clients.h"

namespace hbulk {

struct LibMariaDb : SharedLibrary {
  LibMariaDb() : SharedLibrary("libmariadb.so.3", "libmariadb3") {}
  HB_IMPORT(mysql_init);
  HB_IMPORT(mysql_options);
  HB_IMPORT(mysql_real_connect);
  HB_IMPORT(mysql_get_ssl_cipher);
  HB_IMPORT(mysql_close);
  HB_IMPORT(mysql_errno);
  HB_IMPORT(mysql_error);
  HB_IMPORT(mysql_query);
  HB_IMPORT(mysql_use_result);
  HB_IMPORT(mysql_fetch_row);
  HB_IMPORT(mysql_num_fields);
  HB_IMPORT(mysql_fetch_fields);
  HB_IMPORT(mysql_free_result);
  HB_IMPORT(mysql_stmt_init);
  HB_IMPORT(mysql_stmt_prepare);
  HB_IMPORT(mysql_stmt_attr_set);
  HB_IMPORT(mysql_stmt_execute);
  HB_IMPORT(mysql_stmt_result_metadata);
  HB_IMPORT(mysql_stmt_bind_result);
  HB_IMPORT(mysql_stmt_fetch);
  HB_IMPORT(mysql_stmt_fetch_column);
  HB_IMPORT(mysql_stmt_error);
  HB_IMPORT(mysql_stmt_close);
};

// A read-only connection to MariaDB or MySQL, and one statement on it.
class MariaDbSession {
 public:
  using Metadata = std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)>;

  explicit MariaDbSession(const LibMariaDb& library) : lib_(library) {}
  MariaDbSession(const MariaDbSession&) = delete;
  MariaDbSession& operator=(const MariaDbSession&) = delete;
  ~MariaDbSession();

  // Fails if there is an attribute that it does not know.
  Status Open(Attributes attributes);
  MYSQL_STMT* statement() const { return statement_; }
  // Why the last call on the statement failed.
  Status Failure() const;

  // Runs a statement of hbulk's own, and passes on each row of its result, if it has one.
  Status Execute(const std::string& text, const std::function<void(MYSQL_ROW)>& take = {}) const;

  // Fails if the server has warned that the last query's result may not be whole.
  Status CheckWarnings() const;

 private:
  enum class Tls : uint8_t { kOptional, kRequired, kVerified };

  Result<Tls> SetUpTls(Attributes& attributes);
  // `dial` connects, and returns whether it could.
  Status LogIn(Tls tls, const std::function<bool()>& dial);

  const LibMariaDb& lib_;
  MYSQL* connection_ = nullptr;
  MYSQL_STMT* statement_ = nullptr;
  std::string ignored_warnings_;
};

}  // namespace hbulk
