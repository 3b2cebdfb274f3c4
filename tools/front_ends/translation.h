#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hbase/cluster.h"

namespace hbulk {

// One of hbulk's own command lines.
struct PlainCommand {
  struct Option {
    std::string name;
    std::optional<std::string> value;
  };

  void Set(std::string option, std::optional<std::string> value = {}) {
    options.push_back({std::move(option), std::move(value)});
  }
  std::vector<std::string> Words() const;

  std::string name;
  std::vector<std::string> operands;
  std::vector<Option> options;
  // If false, the command gets only those of the user's options that are for the cluster or Spark.
  bool reads_records = true;
  bool may_exist = false;  // It is no error if the table to create exists already.
  std::string note_after;  // Printed once the command has succeeded.
  // If set, this runs in place of a command, and --explain shows `name` as a remark.
  std::function<Status()> action;
};

// An option of the tool that a front end stands in for.
struct ToolOption {
  std::string_view names;  // Separated by spaces. All and Last take the first name.
  bool takes_value;
};

// The words given to a front end, and the plain commands that it makes of them. Besides the tool's
// own options there may be Hadoop's generic ones, --explain, and those of the plain commands.
class Translation {
 public:
  Status Read(std::span<const std::string> words, std::span<const ToolOption> tool_options);

  const std::vector<std::string>& operands() const { return operands_; }
  std::vector<std::string> All(std::string_view tool_option) const;
  std::optional<std::string> Last(std::string_view tool_option) const;
  bool explains() const { return explains_; }
  bool HasPlain(std::string_view option) const;
  // Removes --lenient, and returns whether it was given. This is for a tool whose leniency differs
  // from that of the plain commands.
  bool TakeLenient();

  // From -D, or from a script as it goes.
  std::map<std::string, std::string> properties;
  // Fails if the property could change the result and hbulk does not support it.
  Status SetProperty(const std::string& key, const std::string& value);
  std::string Property(const std::string& key, std::string_view fallback = "") const;
  // Fails if the property is set to anything but `harmless`.
  Status RefuseProperty(const std::string& key, std::string_view harmless,
                        std::string_view cure) const;

  Result<ClusterOptions> cluster() const;
  // A path as Hadoop reads it: without a scheme, it is on the default file system unless `local`.
  Result<std::string> PathOf(const std::string& path, bool local = false) const;
  // Resolves `pattern` as PathOf does, and expands its wildcards and braces. Fails with kBadInput
  // if nothing matches. With --explain, a path without wildcards is looked up only if it is
  // `optional`.
  Result<std::vector<std::string>> InputsAt(const std::string& pattern, bool local = false,
                                            bool optional = false) const;

  // Queues a command, with the cluster's properties and the user's options, which override the
  // command's own.
  void Add(PlainCommand command);
  // Prints the commands, or checks them all and then runs them.
  Status Finish() const;

 private:
  Status ReadGeneric(std::string_view name, const std::string& value);
  void AddUsersOptions(PlainCommand& command) const;

  std::vector<std::string> operands_;
  std::vector<std::pair<std::string, std::string>> tool_options_;
  std::vector<PlainCommand::Option> plain_options_;
  std::set<std::string> defined_;  // The keys set by -D, which overrides a -conf file.
  bool explains_ = false;
  std::string clash_;  // An option of the user that a script needs for itself.
  std::vector<PlainCommand> commands_;
};

// The error for something that would change the result, and that hbulk lacks.
Status UnsupportedFeature(std::string_view what, std::string_view cure);

}  // namespace hbulk
