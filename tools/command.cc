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

// This file alone knows the parsing library, which is slow to compile.
void AddTo(CLI::App& app, const OptionSet::Entry& entry) {
  using Kind = OptionSet::Entry::Kind;
  if (entry.kind == Kind::kFlag) {
    const auto set = [parse = entry.parse](int64_t count) {
      (void)parse(count > 0 ? "true" : "false");
    };
    app.add_flag_function(entry.name, set, entry.help)->group(entry.group);
    return;
  }
  CLI::Option* option = app.add_option(entry.name, ParseEach(entry.name, entry.parse), entry.help)
                            ->type_name(entry.placeholder)
                            ->required(entry.required);
  if (entry.kind == Kind::kArguments) option->expected(1, -1)->allow_extra_args();
  if (!entry.name.starts_with('-')) return;
  option->group(entry.group)
      ->multi_option_policy(entry.kind == Kind::kRepeated ? CLI::MultiOptionPolicy::TakeAll
                                                          : CLI::MultiOptionPolicy::TakeLast);
  if (entry.implicit)
    option->expected(0, 1)->default_str(*entry.implicit)->option_text(entry.placeholder);
}

}  // namespace

Result<bool> ParseOptions(Command& command, std::span<const std::string> words) {
  const Command::Help help = command.help();
  const bool wants_help =
      std::ranges::contains(words, "--help") || std::ranges::contains(words, "-h");
  if (!wants_help && command.TakeWords(words)) return true;
  CLI::App app(help.summary, "hbulk " + help.name);
  app.footer("Examples:\n" + help.examples);
  app.get_formatter()->column_width(32);
  OptionSet options;
  command.Declare(options);
  for (const OptionSet::Entry& entry : options.entries()) AddTo(app, entry);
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
  OptionSet options;
  command.Declare(options);
  std::map<std::string, bool, std::less<>> found = {{"--help", false}};
  for (const OptionSet::Entry& entry : options.entries()) {
    for (const std::string_view name : Split(entry.name, ',')) {
      if (name.starts_with("--"))
        found.emplace(name, entry.kind != OptionSet::Entry::Kind::kFlag && !entry.implicit);
    }
  }
  return found;
}

}  // namespace hbulk
