#include "hbulk/tools/command.h"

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
  app_->get_option(name)->expected(0, 1)->default_str(word);
}

Result<Command*> ParseCommandLine(const std::vector<std::unique_ptr<Command>>& commands, int argc,
                                  char** argv) {
  CLI::App app(
      "hbulk gets data into HBase: it sorts records and writes HFiles, ready to bulk load.",
      "hbulk");
  app.set_version_flag("--version", "hbulk " HBULK_VERSION);
  app.footer("`hbulk COMMAND --help` lists a command's options, with examples.");
  app.get_formatter()->column_width(32);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(0, 1);
  for (const std::unique_ptr<Command>& command : commands) {
    const Command::Help help = command->help();
    CLI::App* sub = app.add_subcommand(help.name, help.summary)->group("Commands");
    sub->footer("Examples:\n" + help.examples);
    OptionSet options(*sub);
    command->Declare(options);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    return UsageError("{}\nSee `hbulk {}--help`.", error.what(),
                      chosen.empty() ? "" : chosen[0]->get_name() + " ");
  }
  for (const std::unique_ptr<Command>& command : commands) {
    if (app.got_subcommand(command->help().name)) return command.get();
  }
  return UsageError("name a command\n\n{}", app.help());
}

}  // namespace hbulk
