#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/option_set.h"

namespace hbulk {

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
  virtual bool takes_job_file() const { return true; }
  // Whether --json makes a failure go to standard output too.
  virtual bool can_fail_in_json() const { return true; }
  // Called after parsing, with arguments that mean the same without any --job.
  virtual void NoteWords(std::span<const std::string> /*words*/) {}
  virtual Status Run() = 0;
};

// Parses `words`, the arguments after the command's name, into `command`. Returns false if they
// asked for help, which has then been printed.
Result<bool> ParseOptions(Command& command, std::span<const std::string> words);

// Each of a command's long options, and whether it takes a value.
std::map<std::string, bool, std::less<>> OptionsOf(Command& command);

}  // namespace hbulk
