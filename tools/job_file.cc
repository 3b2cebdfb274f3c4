#include "tools/job_file.h"

#include <toml++/toml.h>

#include "base/errors.h"
#include "base/text.h"

namespace hbulk {
namespace {

std::optional<std::string> WordOf(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return StrFormat("{}", flag->get());
  if (const auto* number = node.as_integer()) return StrFormat("{}", number->get());
  if (const auto* number = node.as_floating_point()) return StrFormat("{}", number->get());
  return std::nullopt;
}

}  // namespace

Result<std::vector<JobSetting>> ParseJobFile(std::string_view text, const std::string& path) try {
  const toml::table table = toml::parse(text);
  std::vector<JobSetting> settings;
  for (const auto& [key, value] : table) {
    JobSetting& setting = settings.emplace_back(std::string(key.str()));
    setting.place = StrFormat("{}, line {}", path, key.source().begin.line);
    const toml::array* list = value.as_array();
    for (size_t i = 0; i < (list == nullptr ? 1 : list->size()); ++i) {
      std::optional<std::string> word = WordOf(list == nullptr ? value : (*list)[i]);
      if (!word) {
        return UsageError(
            "{}: {} is a table, a date or a nested list; write each option at the top of the file, "
            "as a string, a number, true or false, or a list of those",
            setting.place, Quote(setting.key));
      }
      setting.words.push_back(*std::move(word));
    }
  }
  return settings;
} catch (const toml::parse_error& error) {
  return UsageError("{}, line {}: this is not TOML: {}", path, error.source().begin.line,
                    error.description());
}

}  // namespace hbulk
