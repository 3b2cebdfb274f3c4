#include "hbase/catalog.h"

#include "base/errors.h"

namespace hbulk {

Status NoSuchTable(const TableName& table) {
  return {Status::Code::kNotFound,
          StrFormat("there is no table {}; check its name and namespace, or make it with --create",
                    table.ToString())};
}

Status TableIsDisabled(const TableName& table) {
  return IoError("the table {0} is disabled; in HBase's shell, run: enable '{0}'",
                 table.ToString());
}

}  // namespace hbulk
