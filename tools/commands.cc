#include "tools/commands.h"

#include <array>

#include "tools/console.h"

namespace hbulk {
namespace {

constexpr std::array kCommands = {
    MakeImportCommand,    MakeBuildCommand,     MakeLoadCommand,
    MakeCopyCommand,      MakeDiffCommand,      MakeSplitsCommand,
    MakeCompactCommand,   MakeScanCommand,      MakeInspectCommand,
    MakeVerifyCommand,    MakeBenchCommand,     MakeSparkCommand,
    MakeSparkStepCommand, MakeImportTsvCommand, MakeCompleteBulkLoadCommand,
    MakeHiveCommand,      MakePigCommand,       MakeSqoopCommand};

std::string Overview() {
  std::string text =
      "hbulk gets data into HBase: it sorts records, writes HFiles and bulk loads them.\n"
      "Usage: hbulk COMMAND [OPTIONS]\n\nCommands:\n";
  for (const auto make : kCommands) {
    const Command::Help help = make()->help();
    if (!help.summary.empty()) text += StrFormat("  {:<18}{}\n", help.name, help.summary);
  }
  return text +
         "\n`hbulk COMMAND --help` lists a command's options, with examples. `hbulk --version` "
         "prints the version.\n";
}

}  // namespace

std::unique_ptr<Command> MakeCommand(std::string_view name) {
  for (const auto make : kCommands) {
    if (std::unique_ptr<Command> command = make(); command->help().name == name) return command;
  }
  return nullptr;
}

Status RunCommandLine(std::span<const std::string> words) {
  if (words.empty()) return UsageError("name a command\n\n{}", Overview());
  const std::string& name = words[0];
  if (name == "--version") return PrintData("hbulk " HBULK_VERSION "\n");
  if (name == "--help" || name == "-h" || name == "help") {
    return words.size() == 1 ? PrintData(Overview())
                             : RunCommandLine(std::array<std::string, 2>{words[1], "--help"});
  }
  if (name == "sqoop-import") {
    std::vector<std::string> respelt = {"sqoop", "import"};
    respelt.append_range(words.subspan(1));
    return RunCommandLine(respelt);
  }
  const std::unique_ptr<Command> command = MakeCommand(name);
  if (command == nullptr)
    return UsageError("there is no command {}\nSee `hbulk --help`.", Quote(name));
  HB_ASSIGN(const bool ready, ParseOptions(*command, words.subspan(1)));
  return ready ? command->Run() : Status();
}

}  // namespace hbulk
