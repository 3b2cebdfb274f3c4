#include "tools/command.h"

#include <CLI/CLI.hpp>

namespace hbulk {
namespace {

std::function<bool(const CLI::results_t&)> ParseEach(const std::string& name,
                                                     OptionSet::Parser parse) {
  return [name, parse = std::move(parse)](const CLI::results_t& words) {
    for (const std::string& word : words) {
      if (const Status status = parse(word); !status.ok()) {
        throw CLI::ValidationError(name, std::string(status.message()));
      }
    }
    return true;
  };
}

}  // namespace

void OptionSet::Arguments(const std::string& name, std::vector<std::string>& words, bool required,
                          const std::string& help) {
  const auto add = [&words](const std::string& word) {
    words.push_back(word);
    return Status();
  };
  app_->add_option(name, ParseEach(name, add), help)
      ->expected(1, -1)
      ->allow_extra_args()
      ->required(required);
}

void OptionSet::Argument(const std::string& name, std::string& word, const std::string& help) {
  app_->add_option(name, word, help)->type_name("")->required();
}

void OptionSet::Flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help)->group(group_);
}

void OptionSet::Flag(const std::string& name, std::optional<bool>& value, const std::string& help) {
  app_->add_flag_function(
          name, [&value](int64_t count) { value = count > 0; }, help)
      ->group(group_);
}

void OptionSet::Option(const std::string& name, const std::string& placeholder,
                       const std::string& help, Parser parse) {
  app_->add_option(name, ParseEach(name, std::move(parse)), help)
      ->type_name(placeholder)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->group(group_);
}

void OptionSet::Repeated(const std::string& name, const std::string& placeholder,
                         const std::string& help, Parser parse) {
  Option(name, placeholder, help, std::move(parse));
  app_->get_option(name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void OptionSet::Implicit(const std::string& name, const std::string& word) {
  CLI::Option* option = app_->get_option(name);
  option->expected(0, 1)->default_str(word)->option_text(option->get_type_name());
}

Result<bool> ParseOptions(Command& command, std::span<const std::string> words) {
  const Command::Help help = command.help();
  const bool wants_help =
      std::ranges::contains(words, "--help") || std::ranges::contains(words, "-h");
  if (!wants_help && command.TakeWords(words)) return true;
  CLI::App app(help.summary, "hbulk " + help.name);
  app.footer("Examples:\n" + help.examples);
  app.get_formatter()->column_width(32);
  OptionSet options(app);
  command.Declare(options);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ExtrasError&) {
    const std::string word = app.remaining().front();
    return UsageError("{0} has no {1} {2}\nSee `hbulk {0} --help`.", help.name,
                      word.starts_with('-') ? "option" : "use for", Quote(word));
  } catch (const CLI::ParseError& error) {
    return UsageError("{}\nSee `hbulk {} --help`.", error.what(), help.name);
  }
  return true;
}

std::map<std::string, bool, std::less<>> OptionsOf(Command& command) {
  CLI::App app;
  OptionSet options(app);
  command.Declare(options);
  std::map<std::string, bool, std::less<>> found;
  for (const CLI::Option* option : std::as_const(app).get_options()) {
    for (const std::string& name : option->get_lnames())
      found["--" + name] = option->get_expected_min() > 0;
  }
  return found;
}

}  // namespace hbulk
