// As much of HiveQL as says what goes to HBase. Queries are only delimited, not understood.

#include "tools/front_ends/lexical_rules.h"

namespace hbulk {
namespace grammar::hive {

struct Script : list<opt<Part<"statement", plus<Token>>>, Sign<";">> {};

struct Group : Nested<"(", ")"> {};
template <typename Stop>
struct Until : plus<not_at<Stop>, sor<Group, Token>> {};

struct Table : Part<"table", DottedName> {};
struct Remark : seq<Word<"COMMENT">, String> {};
struct Rest : Until<sor<Sign<",">, Sign<")">>> {};
struct Constraint
    : seq<sor<Word<"CONSTRAINT">, seq<OneOf<"PRIMARY", "FOREIGN">, Word<"KEY">>>, Rest> {};
struct Column : Part<"column", Part<"name", Name>,
                     Part<"type", Name, opt<Group>, opt<Nested<"<", ">">>>, opt<Word<"PRECISION">>,
                     opt<at<OneOf<"NOT", "PRIMARY", "UNIQUE", "CONSTRAINT", "COMMENT">>, Rest>> {};
struct Properties
    : InBrackets<List<Part<"property", Part<"key", String>, Sign<"=">, Part<"value", String>>>> {};
struct SerdeProperties : opt<Words<"WITH", "SERDEPROPERTIES">, Properties> {};
template <Literal kProperty, Literal... kWords>
struct Delimiter : seq<Words<kWords...>, Part<kProperty, String>> {};

struct Clause
    : sor<Remark, seq<Word<"LOCATION">, Part<"location", String>>,
          seq<Word<"TBLPROPERTIES">, Properties>,
          seq<Words<"ROW", "FORMAT", "DELIMITED">,
              Part<
                  "delimiters",
                  star<sor<Delimiter<"field.delim", "FIELDS", "TERMINATED", "BY">,
                           Delimiter<"escape.delim", "ESCAPED", "BY">,
                           Delimiter<"collection.delim", "COLLECTION", "ITEMS", "TERMINATED", "BY">,
                           Delimiter<"mapkey.delim", "MAP", "KEYS", "TERMINATED", "BY">,
                           Delimiter<"line.delim", "LINES", "TERMINATED", "BY">,
                           Delimiter<"serialization.null.format", "NULL", "DEFINED", "AS">>>>>,
          seq<Words<"ROW", "FORMAT", "SERDE">, Part<"serde", String>, SerdeProperties>,
          seq<Words<"STORED", "BY">, Part<"handler", String>, SerdeProperties>,
          seq<Words<"STORED", "AS">, sor<seq<Word<"INPUTFORMAT">, Part<"format", String>,
                                             Word<"OUTPUTFORMAT">, Part<"output", String>>,
                                         Part<"format", Name>>>,
          Part<"partitioned", Words<"PARTITIONED", "BY">, InBrackets<List<Column>>>,
          seq<Words<"CLUSTERED", "BY">, Until<Word<"BUCKETS">>, Word<"BUCKETS">>,
          seq<Words<"SKEWED", "BY">, Group, Word<"ON">, Group>, Part<"like", Word<"LIKE">, Table>,
          seq<Word<"AS">, Part<"query", plus<Token>>>> {};

struct Partition
    : seq<Word<"PARTITION">,
          InBrackets<List<Part<"key", Part<"name", Name>,
                               opt<Sign<"=">, opt<Word<"DATE">>,
                                   Part<"value", sor<String, plus<not_one<',', ')', ' '>>>>>>>>> {};
struct Overwrite : Part<"overwrite", Word<"OVERWRITE">> {};
struct Unless : opt<Part<"unless", Words<"IF", "NOT", "EXISTS">>> {};

struct Create : Part<"create", Word<"CREATE">, opt<Word<"TEMPORARY">>,
                     opt<Part<"external", Word<"EXTERNAL">>>, Word<"TABLE">, Unless, Table,
                     opt<InBrackets<List<sor<Constraint, Column>>>>, star<Clause>> {};
struct View : Part<"view", Word<"CREATE">, opt<Part<"replace", Words<"OR", "REPLACE">>>,
                   opt<Word<"TEMPORARY">>, Word<"VIEW">, Unless, Table,
                   opt<InBrackets<List<seq<Part<"name", Name>, opt<Remark>>>>>,
                   opt<Until<Word<"AS">>>, Word<"AS">, Part<"query", plus<Token>>> {};
struct Load
    : Part<"load", Words<"LOAD", "DATA">, opt<Part<"local", Word<"LOCAL">>>, Word<"INPATH">,
           Part<"path", String>, opt<Overwrite>, Words<"INTO", "TABLE">, Table, opt<Partition>> {};
struct Location : seq<Word<"LOCATION">, Part<"location", String>> {};
struct Alter
    : Part<"alter",
           sor<seq<Part<"recover", Word<"MSCK">>, opt<Word<"REPAIR">>, Word<"TABLE">, Table,
                   opt<OneOf<"ADD", "SYNC">, Word<"PARTITIONS">>>,
               seq<Part<"truncate", Word<"TRUNCATE">>, opt<Word<"TABLE">>, Table>,
               seq<Words<"ALTER", "TABLE">, Table,
                   sor<Part<"recover", Words<"RECOVER", "PARTITIONS">>,
                       seq<Word<"ADD">, Unless,
                           plus<Part<"partition", Partition, opt<Location>>, opt<Sign<",">>>>,
                       seq<Word<"SET">, OneOf<"TBLPROPERTIES", "SERDEPROPERTIES">, Properties>,
                       seq<Word<"SET">, Location>>>>,
           at<End>> {};

struct QueryStart : OneOf<"SELECT", "VALUES", "WITH", "FROM"> {};
struct IntoDirectory
    : seq<Word<"OVERWRITE">, opt<Part<"local", Word<"LOCAL">>>, Word<"DIRECTORY">,
          Part<"directory", String>, opt<Part<"layout", Until<OneOf<"SELECT", "FROM">>>>> {};
struct IntoTable
    : seq<sor<Word<"INTO">, Overwrite>, opt<Word<"TABLE">>, Table, opt<Partition>, Unless,
          opt<not_at<Sign<"(">, Word<"SELECT">>, InBrackets<List<Part<"name", Name>>>>> {};
struct Insertion : Part<"insertion", Word<"INSERT">, sor<IntoDirectory, IntoTable>,
                        Part<"query", sor<QueryStart, Group>, opt<Until<Word<"INSERT">>>>> {};
struct Insert : Part<"insert", opt<Part<"with", Word<"WITH">, Until<OneOf<"INSERT", "FROM">>>>,
                     opt<Part<"from", Word<"FROM">, Until<Word<"INSERT">>>>, plus<Insertion>> {};

struct Set : Part<"set", Word<"SET">, Part<"key", star<not_one<'='>>>,
                  opt<one<'='>, Part<"value", star<any>>>> {};
struct Use : Part<"use", Word<"USE">, Part<"name", Name>> {};
struct Drop : Part<"drop", Word<"DROP">, OneOf<"TABLE", "VIEW">, opt<Words<"IF", "EXISTS">>, Table,
                   opt<Word<"PURGE">>> {};
struct Setup : Part<"setup",
                    sor<seq<Word<"ADD">, OneOf<"JAR", "JARS", "FILE", "FILES", "ARCHIVE">>,
                        seq<OneOf<"CREATE", "DROP">, Words<"TEMPORARY", "FUNCTION">>>,
                    star<Token>> {};
struct Database : Part<"database", Word<"CREATE">, OneOf<"DATABASE", "SCHEMA">, star<Token>> {};
struct Query : Part<"query", OneOf<"SELECT", "WITH", "FROM">, star<Token>> {};
struct Idle : Part<"idle", OneOf<"ANALYZE", "DESC", "DESCRIBE", "EXPLAIN", "SHOW">, star<Token>> {};
struct OtherStatement
    : Part<"other",
           sor<one<'!'>,
               OneOf<"ALTER", "DROP", "MSCK", "TRUNCATE", "ADD", "RESET", "EXPORT", "IMPORT",
                     "UPDATE", "DELETE", "MERGE", "GRANT", "REVOKE", "DFS", "SOURCE">,
               Words<"CREATE", "FUNCTION">>,
           star<Token>> {};

struct Statement : sor<Part<"quit", OneOf<"QUIT", "EXIT">>, Set, Use, Create, View, Load, Alter,
                       Insert, Drop, Setup, Database, Query, Idle, OtherStatement> {};

struct Alias
    : opt<opt<Word<"AS">>,
          not_at<OneOf<"FROM", "SELECT", "LIMIT", "CLUSTER", "SORT", "ORDER", "DISTRIBUTE">>,
          Name> {};
struct Source : seq<Word<"FROM">, Table, Alias> {};
struct Selected
    : seq<star<Name, one<'.'>>,
          sor<Part<"name", Sign<"*">>, seq<not_at<Word<"DISTINCT">>, Part<"name", Name>, Alias>>> {
};
struct Selection : seq<opt<Source>, Word<"SELECT">, List<Selected>, opt<Source>,
                       star<Part<"order", OneOf<"CLUSTER", "SORT", "ORDER", "DISTRIBUTE">,
                                 Word<"BY">, List<seq<DottedName, opt<OneOf<"ASC", "DESC">>>>>>,
                       opt<Word<"LIMIT">, Part<"limit", plus<digit>>>> {};

}  // namespace grammar::hive

Result<Syntax> SplitHiveStatements(const Syntax& source) {
  return grammar::Parse<grammar::hive::Script>(source);
}
Result<Syntax> ParseHiveStatement(const Syntax& source) {
  return grammar::Parse<grammar::hive::Statement>(source);
}
Result<Syntax> ParseColumnSelection(const Syntax& source) {
  return grammar::Parse<grammar::hive::Selection>(source);
}

}  // namespace hbulk
