#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "base/text.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace hbulk {

// Declares the options of one command. The variables that they fill must outlive the parsing. This
// is the only class that knows the parsing library, which is slow to compile.
class OptionSet {
 public:
  using Parser = std::function<Status(const std::string& word)>;

  explicit OptionSet(CLI::App& app) : app_(&app) {}

  // The heading under which the options that follow appear in the help.
  void Group(std::string name) { group_ = std::move(name); }

  void Arguments(const std::string& name, std::vector<std::string>& words, bool required,
                 const std::string& help);
  void Argument(const std::string& name, std::string& word, const std::string& help);
  void Flag(const std::string& name, bool& value, const std::string& help);
  void Flag(const std::string& name, std::optional<bool>& value, const std::string& help);
  void Option(const std::string& name, const std::string& placeholder, const std::string& help,
              Parser parse);

  // An option that may be given several times.
  void Repeated(const std::string& name, const std::string& placeholder, const std::string& help,
                Parser parse);

  // Makes the value of a declared option optional. Without a value, the option means `word`.
  void Implicit(const std::string& name, const std::string& word);

  // `parse` turns the word into a Result.
  template <typename T, typename Parse>
  void Value(const std::string& name, const std::string& placeholder, T& value, const Parse& parse,
             const std::string& help) {
    Option(name, placeholder, help,
           [&value, parse = std::decay_t<Parse>(parse)](const std::string& word) -> Status {
             HB_ASSIGN(value, parse(word));
             return {};
           });
  }

  template <typename T>
  void Text(const std::string& name, const std::string& placeholder, T& value,
            const std::string& help) {
    Value(
        name, placeholder, value, [](const std::string& word) { return Result<std::string>(word); },
        help);
  }

  // An option whose value is one of `choices`, in any letter case.
  template <typename Target, typename T>
  void Choice(const std::string& name, Target& value,
              const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& [word, meaning] : choices) words.push_back(word);
    const auto parse = [=](const std::string& given) -> Result<T> {
      for (const auto& [word, meaning] : choices) {
        if (word == ToLower(given)) return meaning;
      }
      return UsageError("{} is not one of {}", Quote(given), Join(words, ", "));
    };
    Value(name, Join(words, "|"), value, parse, help);
  }

 private:
  CLI::App* app_;
  std::string group_ = "Options";
};

// For OptionSet::Value: a decimal integer that is at least kLeast.
template <typename T, T kLeast = 0>
Result<T> ParseCount(const std::string& word) {
  const std::optional<T> number = ParseInteger<T>(word);
  if (number && *number >= kLeast) return *number;
  return UsageError("{} is not a whole number of at least {}", Quote(word), kLeast);
}

// One of the program's subcommands, such as `hbulk build`.
class Command {
 public:
  struct Help {
    std::string name;
    std::string summary;
    std::string examples;
  };

  virtual ~Command() = default;
  virtual Help help() const = 0;
  virtual void Declare(OptionSet& options) = 0;
  // Called with the command's arguments before they are parsed. A command that parses them itself
  // returns true.
  virtual bool TakeWords(std::span<const std::string> /*words*/) { return false; }
  virtual Status Run() = 0;
};

// Parses `words`, the arguments after the command's name, into `command`. Returns false if they
// asked for help, which has then been printed.
Result<bool> ParseOptions(Command& command, std::span<const std::string> words);

// Each of a command's long options, and whether it takes a value.
std::map<std::string, bool, std::less<>> OptionsOf(Command& command);

}  // namespace hbulk
