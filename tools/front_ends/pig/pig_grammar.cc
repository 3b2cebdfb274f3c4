// The statements of Pig Latin that read and store. Others are only delimited here.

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
struct Store
    : Part<"store", opt<Target>, Word<"STORE">, Part<"source", Name>, Word<"INTO">,
           Part<"path", String>, opt<Word<"USING">, Function>, opt<Word<"PARALLEL">, Name>> {};
struct Set
    : Part<"set", Word<"SET">, Part<"key", sor<String, plus<not_one<' ', '\t', '=', ';'>>>>,
           opt<Sign<"=">>, Part<"value", sor<String, plus<not_one<' ', '\t', '\r', '\n', ';'>>>>> {
};
struct Idle : seq<OneOf<"REGISTER", "DESCRIBE", "DUMP", "ILLUSTRATE", "EXPLAIN">, not_at<Sign<"=">>,
                  star<not_one<';', '\n'>>> {};
// Pig reads no further.
struct Quit : seq<sor<Word<"QUIT">, Sign<"\\q">>, not_at<Sign<"=">>, star<any>> {};
// A nested FOREACH and a macro have statements of their own, and need no semicolon after them.
struct Block
    : seq<Sign<"{">, star<sor<Block, Sign<";">, seq<not_at<Sign<"}">>, Token>>>, Sign<"}">> {};
struct Body : Part<"body", plus<not_at<Sign<"{">>, Token>,
                   opt<Block, star<sor<Sign<",">, Sign<")">>, star<Token>>>> {};
struct Derive : Part<"derive", Target, not_at<OneOf<"LOAD", "STORE">>, Body> {};
struct Split : Part<"split", at<Word<"SPLIT">>, Body> {};
struct Define : Part<"define", Word<"DEFINE">, Part<"name", Name>, Body> {};
struct OtherStatement
    : Part<"other", Part<"verb", OneOf<"IMPORT", "ASSERT", "fs", "rmf", "sh">>, star<Token>> {};

struct Script : star<sor<Sign<";">, Set, Idle, Quit, Derive, Split, Define,
                         seq<sor<Load, Store, OtherStatement>, sor<Sign<";">, End>>>> {};

}  // namespace grammar::pig

Result<Syntax> ParsePigScript(const Syntax& source) {
  return grammar::Parse<grammar::pig::Script>(source);
}

}  // namespace hbulk
