#pragma once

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
  bool reads_records =
      true;                // If not, the user's options reach it only if they are for the cluster.
  bool may_exist = false;  // The table that it creates.
};

// An option of the tool that a front end stands in for.
struct ToolOption {
  std::string_view names;  // With spaces between them. The first is the one to ask for.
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
  // For a tool whose way of being lenient is not that of the plain commands.
  bool TakeLenient();

  // From -D, or from a script as it goes.
  std::map<std::string, std::string> properties;
  // Fails, naming it, if the property could change the result and hbulk lacks it.
  Status SetProperty(const std::string& key, const std::string& value);
  std::string Property(const std::string& key, std::string_view fallback = "") const;
  // Fails, naming it, if the property is set to anything but `harmless`.
  Status RefuseProperty(const std::string& key, std::string_view harmless,
                        std::string_view cure) const;

  Result<ClusterOptions> cluster() const;
  // A path as Hadoop reads it: without a scheme, it is on the default file system unless `local`.
  Result<std::string> PathOf(const std::string& path, bool local = false) const;
  // The same, with wildcards expanded. If nothing is there it fails with kBadInput, which --explain
  // finds out only for a path that is `optional`.
  Result<std::vector<std::string>> InputsAt(const std::string& pattern, bool local = false,
                                            bool optional = false) const;

  // Adds the cluster's properties and the user's options, which outrank the command's own.
  void Add(PlainCommand command);
  // Prints the commands, or checks them all and then runs them.
  Status Finish() const;

 private:
  Status ReadGeneric(std::string_view name, const std::string& value);
  void AddUsersOptions(PlainCommand& command) const;

  std::vector<std::string> operands_;
  std::vector<std::pair<std::string, std::string>> tool_options_;
  std::vector<PlainCommand::Option> plain_options_;
  std::set<std::string> defined_;  // By -D, which outranks a -conf file.
  bool explains_ = false;
  std::vector<PlainCommand> commands_;
};

// The error for something that would change the result, and that hbulk lacks.
Status UnsupportedFeature(std::string_view what, std::string_view cure);

}  // namespace hbulk
