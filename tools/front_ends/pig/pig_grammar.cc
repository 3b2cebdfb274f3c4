// The statements of Pig Latin that take a file to HBase. Others are only delimited.

#include "tools/front_ends/lexical_rules.h"

namespace hbulk {
namespace grammar::pig {

struct Function
    : seq<Part<"function", DottedName>, opt<InBrackets<opt<List<Part<"argument", String>>>>>> {};
struct MapType : Part<"map", opt<Word<"map">>, Sign<"[">, opt<Part<"type", Name>>, Sign<"]">> {};
struct Field
    : Part<
          "field", Part<"name", Name>,
          opt<Sign<":">,
              sor<MapType, Part<"type", sor<seq<opt<Name>, sor<Nested<"(", ")">, Nested<"{", "}">>>,
                                            Name>>>>> {};
struct Target : seq<Part<"target", Name>, Sign<"=">> {};

struct Load : Part<"load", Target, Word<"LOAD">, Part<"path", String>, opt<Word<"USING">, Function>,
                   opt<Word<"AS">, InBrackets<List<Field>>>> {};
struct Generated : Part<"field", Part<"source", sor<Name, seq<one<'$'>, plus<digit>>>>,
                        opt<Word<"AS">, Part<"name", Name>>> {};
struct Project : Part<"project", Target, Word<"FOREACH">, Part<"source", Name>, Word<"GENERATE">,
                      List<Generated>, at<sor<Sign<";">, End>>> {};
struct Store
    : Part<"store", Word<"STORE">, Part<"source", Name>, Word<"INTO">, Part<"path", String>,
           opt<Word<"USING">, Function>, opt<Word<"PARALLEL">, Name>> {};
struct Set
    : Part<"set", Word<"SET">, Part<"key", sor<String, plus<not_one<' ', '\t', '=', ';'>>>>,
           opt<Sign<"=">>, Part<"value", sor<String, plus<not_one<' ', '\t', '\r', '\n', ';'>>>>> {
};
struct Idle
    : seq<OneOf<"REGISTER", "DESCRIBE", "DUMP">, not_at<Sign<"=">>, star<not_one<';', '\n'>>> {};
// Pig reads no further.
struct Quit : seq<sor<Word<"QUIT">, Sign<"\\q">>, not_at<Sign<"=">>, star<any>> {};
struct OtherStatement : Part<"other",
                             sor<seq<Target, not_at<Word<"LOAD">>, Part<"verb", Name>>,
                                 Part<"verb", OneOf<"SPLIT", "DEFINE", "IMPORT", "ILLUSTRATE",
                                                    "EXPLAIN", "ASSERT", "fs", "rmf", "sh">>>,
                             star<Token>> {};

struct Script : star<sor<Sign<";">, Set, Idle, Quit,
                         seq<sor<Load, Project, Store, OtherStatement>, sor<Sign<";">, End>>>> {};

}  // namespace grammar::pig

Result<Syntax> ParsePigScript(const Syntax& source) {
  return grammar::Parse<grammar::pig::Script>(source);
}

}  // namespace hbulk
