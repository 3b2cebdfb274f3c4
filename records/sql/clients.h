// The kinds of Database, and what they share.
#pragma once

#include <map>

#include "records/sql/database.h"

namespace hbulk {

// The attributes of the connection string and of its data source, by key in lower case. Aliases
// have been replaced by the usual keys: server, database, uid and pwd.
using Attributes = std::map<std::string, std::string>;

Result<std::unique_ptr<Database>> ConnectToPostgres(Attributes attributes,
                                                    const Database::Reading& reading);
Result<std::unique_ptr<Database>> ConnectToMariaDb(Attributes attributes,
                                                   const Database::Reading& reading);
Result<std::unique_ptr<Database>> ConnectToSqlite(Attributes attributes,
                                                  const Database::Reading& reading);
Result<std::unique_ptr<Database>> ConnectByOdbc(const std::string& connection,
                                                const Database::Reading& reading);

// Removes an attribute and returns its value, which is empty if there is none.
std::string TakeAttribute(Attributes& attributes, const std::string& key);
Result<bool> TakeSwitch(Attributes& attributes, const std::string& key, bool fallback = false);
Result<unsigned> TakeNumber(Attributes& attributes, const std::string& key, unsigned fallback = 0);
// Removes the attributes that `keys` lists, separated by spaces.
void DropAttributes(Attributes& attributes, std::string_view keys);
// Fails if an attribute with a value is left, and names that attribute.
Status CheckAllTaken(const Attributes& attributes);

Status ConnectionError(std::string_view reason);
Status QueryError(std::string_view reason);
Status NoColumnsError();

// The narrowest type that holds every integer of this many bytes.
Type IntegerType(uint32_t size, bool is_unsigned);
Type DecimalType(int64_t digits, int64_t scale);

// Adds a database's own `text` for a float if that text reads back as `value`, and otherwise adds
// the float itself.
template <std::floating_point T>
void AddExactly(T value, std::string_view text, QueryRows& rows);

}  // namespace hbulk
