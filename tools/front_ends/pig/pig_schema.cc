#include "tools/front_ends/pig/pig_schema.h"

#include <set>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/json.h"

namespace hbulk {
namespace {

constexpr int kMapCode = 100;

Syntax TypeOf(const nlohmann::json& field) {
  static const std::map<int, std::string> names = {
      {5, "boolean"},     {10, "int"},        {15, "long"},      {20, "float"},
      {25, "double"},     {30, "datetime"},   {50, "bytearray"}, {55, "chararray"},
      {65, "biginteger"}, {70, "bigdecimal"}, {kMapCode, "map"}, {110, "tuple"},
      {120, "bag"}};
  const auto name = names.find(field.at("type").get<int>());
  return {"type", name == names.end() ? "bytearray" : name->second};
}

Result<Syntax> Parse(const std::string& text) try {
  const nlohmann::json stored = ParseJson(text);
  Syntax schema;
  std::set<std::string> taken;
  for (const nlohmann::json& field : stored.at("fields")) {
    // After a join a name is RELATION::NAME, and a computed field may have none.
    std::string name =
        field.value("name", nlohmann::json()).is_null() ? "" : field.at("name").get<std::string>();
    name.erase(0, name.rfind(':') + 1);
    if (name.empty() || !taken.insert(name).second) name = StrFormat("_{}", schema.children.size());
    Syntax type = TypeOf(field);
    if (field.at("type") == kMapCode) {
      type = {"map"};
      if (field.value("schema", nlohmann::json()).is_object())
        type.children = {TypeOf(field.at("schema").at("fields").at(0))};
    }
    schema.children.push_back({.kind = "field", .children = {{"name", name}, type}});
  }
  return schema;
} catch (const nlohmann::json::exception&) {
  return InputError(
      "this is not a schema of Pig's; name the fields with AS, or give PigStorage '-noschema'");
}

}  // namespace

Result<Syntax> ReadStoredPigSchema(const FileSystem& files, std::span<const std::string> inputs) {
  std::set<std::string> tried;
  for (const std::string& input : inputs) {
    const Result<FileStatus> status = files.Stat(input);
    const Path path =
        (status.ok() && status->is_directory ? Path(input) : Path(input).Parent()) / ".pig_schema";
    if (input == "-" || !tried.insert(path).second) continue;
    const Result<std::string> text = ReadSmallFile(files, path, 16 * kMiB);
    if (text.ok()) return Parse(*text).Within(path);
    if (text.status().code() != Status::Code::kNotFound) return text.status();
  }
  return Syntax();
}

}  // namespace hbulk
