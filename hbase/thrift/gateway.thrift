// The parts of HBase's Thrift2 interface that hbulk uses. The numbers and method names are HBase's.
namespace cpp hbulk.thrift

exception ServerError {
  1: optional string message
  2: optional bool can_retry
}

exception BadArgument {
  1: optional string message
}

struct Column {
  1: required binary family
  2: optional binary qualifier
  3: optional i64 timestamp
}

struct Value {
  1: required binary family
  2: required binary qualifier
  3: required binary value
  4: optional i64 timestamp
  6: optional i8 type
}

// Both a result and a Put.
struct Row {
  1: binary row
  2: required list<Value> values
}

struct Delete {
  1: required binary row
  2: list<Column> columns
  4: i32 kind  // 0 a version, 1 a column, 2 a family, 3 a version of a family.
}

struct Scan {
  1: binary start_row
  2: binary stop_row
  3: optional list<Column> columns
  4: i32 caching
  5: i32 max_versions
  8: i32 cells_per_result
  9: map<binary, binary> attributes
  12: bool cache_blocks
}

struct RegionInfo {
  3: binary start_key
  4: binary end_key
  5: bool offline
  6: bool split
  7: i32 replica_id
}

struct RegionLocation {
  2: RegionInfo info
}

struct TableName {
  1: binary name_space
  2: binary qualifier
}

struct Family {
  1: binary name
  2: map<binary, binary> attributes
  3: map<string, string> configuration
}

struct Table {
  1: TableName name
  2: list<Family> families
  3: map<binary, binary> attributes
}

struct NameSpace {
  1: string name
}

service Gateway {
  bool tableExists(1: TableName name) throws (1: ServerError error)
  bool isTableEnabled(1: TableName name) throws (1: ServerError error)
  Table getTableDescriptor(1: TableName name) throws (1: ServerError error)
  list<RegionLocation> getAllRegionLocations(1: binary table) throws (1: ServerError error)
  list<NameSpace> listNamespaceDescriptors() throws (1: ServerError error)
  void createNamespace(1: NameSpace name_space) throws (1: ServerError error)
  void createTable(1: Table table, 2: list<binary> split_keys) throws (1: ServerError error)
  void disableTable(1: TableName name) throws (1: ServerError error)
  void deleteTable(1: TableName name) throws (1: ServerError error)
  void putMultiple(1: binary table, 2: list<Row> puts) throws (1: ServerError error)
  list<Delete> deleteMultiple(1: binary table, 2: list<Delete> deletes) throws (1: ServerError error)
  i32 openScanner(1: binary table, 2: Scan scan) throws (1: ServerError error)
  list<Row> getScannerRows(1: i32 scanner, 2: i32 count)
      throws (1: ServerError error, 2: BadArgument bad_argument)
  void closeScanner(1: i32 scanner) throws (1: ServerError error, 2: BadArgument bad_argument)
}
