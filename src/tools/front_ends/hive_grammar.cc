// As much of HiveQL as says what goes to HBase. Queries are only delimited, not understood.

#include "hbulk/tools/front_ends/lexical_rules.h"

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
          Part<"beyond", Words<"PARTITIONED", "BY">, Group>,
          seq<Words<"CLUSTERED", "BY">, Until<Word<"BUCKETS">>, Word<"BUCKETS">>,
          Part<"beyond", OneOf<"AS", "LIKE", "USING", "SKEWED">, plus<Token>>> {};

struct Create : Part<"create", Word<"CREATE">, opt<Word<"TEMPORARY">>,
                     opt<Part<"external", Word<"EXTERNAL">>>, Word<"TABLE">,
                     opt<Part<"unless", Words<"IF", "NOT", "EXISTS">>>, Table,
                     opt<InBrackets<List<sor<Constraint, Column>>>>, star<Clause>> {};
struct Load : Part<"load", Words<"LOAD", "DATA">, opt<Part<"local", Word<"LOCAL">>>, Word<"INPATH">,
                   Part<"path", String>, opt<Part<"overwrite", Word<"OVERWRITE">>>,
                   Words<"INTO", "TABLE">, Table, opt<Word<"PARTITION">, Group>> {};

struct IntoDirectory
    : seq<Word<"OVERWRITE">, opt<Word<"LOCAL">>, Word<"DIRECTORY">, Until<Word<"SELECT">>> {};
struct IntoTable
    : seq<OneOf<"INTO", "OVERWRITE">, opt<Word<"TABLE">>, Table, opt<Word<"PARTITION">, Group>,
          opt<Words<"IF", "NOT", "EXISTS">>,
          opt<not_at<Sign<"(">, Word<"SELECT">>, InBrackets<List<Part<"name", Name>>>>> {};
struct Insertion : Part<"insertion", Word<"INSERT">, sor<IntoDirectory, IntoTable>,
                        Part<"query", sor<OneOf<"SELECT", "VALUES", "WITH", "FROM">, Group>,
                             opt<Until<Word<"INSERT">>>>> {};
struct Insert : Part<"insert", opt<Part<"with", Word<"WITH">, Until<OneOf<"INSERT", "FROM">>>>,
                     opt<Part<"from", Word<"FROM">, Until<Word<"INSERT">>>>, plus<Insertion>> {};

struct Set : Part<"set", Word<"SET">, Part<"key", star<not_one<'='>>>,
                  opt<one<'='>, Part<"value", star<any>>>> {};
struct Use : Part<"use", Word<"USE">, Part<"name", Name>> {};
struct Drop
    : Part<"drop", Words<"DROP", "TABLE">, opt<Words<"IF", "EXISTS">>, Table, opt<Word<"PURGE">>> {
};
struct Setup : Part<"setup",
                    sor<seq<Word<"ADD">, OneOf<"JAR", "JARS">>,
                        seq<Word<"CREATE">, OneOf<"DATABASE", "SCHEMA">>>,
                    star<Token>> {};
struct Query : Part<"query", OneOf<"SELECT", "WITH", "FROM">, star<Token>> {};
struct Other
    : Part<"other",
           Part<"verb",
                sor<one<'!'>,
                    OneOf<"ALTER", "ANALYZE", "DESC", "DESCRIBE", "DROP", "EXPLAIN", "MSCK", "SHOW",
                          "TRUNCATE", "ADD", "RESET", "EXPORT", "IMPORT", "UPDATE", "DELETE",
                          "MERGE", "GRANT", "REVOKE", "DFS", "SOURCE">,
                    seq<Word<"CREATE">, at<opt<Words<"OR", "REPLACE">>, opt<Word<"TEMPORARY">>,
                                           OneOf<"VIEW", "FUNCTION">>>>>,
           star<Token>> {};

struct Statement : sor<Part<"quit", OneOf<"QUIT", "EXIT">>, Set, Use, Create, Load, Insert, Drop,
                       Setup, Query, Other> {};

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
