#include "loader/resume_command.h"

#include "base/format.h"
#include "base/text.h"

namespace hbulk {

std::string ResumeCommand(const LoadOptions& options) {
  std::string command = "hbulk load " + ShellWord(options.directory);
  const auto value = [&](std::string_view name, const std::string& text) {
    if (!text.empty()) command += StrFormat(" --{} {}", name, ShellWord(text));
  };
  const auto number = [&](std::string_view name, const auto& given,
                          const std::string& prefix = "") {
    if (given) value(name, prefix + std::to_string(*given));
  };
  const auto flag = [&](std::string_view name, bool set) {
    if (set) command += StrFormat(" --{}", name);
  };
  const Destination& destination = options.destination;
  value("table", destination.table);
  value("method", destination.method == LoadMethod::kPuts ? "puts" : "");
  flag("create", destination.create);
  value("add-families", Join(destination.added_families, ","));
  flag("atomic", destination.atomic);
  number("versions", destination.new_table.versions);
  number("ttl", destination.new_table.ttl_seconds);
  // The files tell a new table every other setting.
  number("block-size", options.files.all.block_size);
  for (const auto& [family, choices] : options.files.families)
    number("block-size", choices.block_size, Escape(family) + "=");
  flag("verify", destination.verify);
  flag("allow-unreplicated", destination.allow_unreplicated);
  flag("allow-stale-indexes", destination.allow_stale_indexes);
  flag("allow-dropped-markers", destination.allow_dropped_markers);
  flag("move", options.move);
  value("staging", destination.staging);
  value("journal", options.journal);

  const ClusterOptions& cluster = options.cluster;
  for (const std::string& directory : cluster.conf_dirs) value("conf", directory);
  for (const auto& [key, text] : cluster.properties) {
    if (!IsSecretProperty(key)) value("property", StrFormat("{}={}", key, text));
  }
  value("zookeeper", cluster.zookeeper);
  value("master", cluster.master);
  value("webhdfs", cluster.webhdfs);
  value("thrift", cluster.thrift);
  flag("thrift-compact", cluster.thrift_compact.value_or(false));
  flag("thrift-framed", cluster.thrift_framed.value_or(false));
  value("user", cluster.user);
  value("keytab", cluster.keytab);
  value("principal", cluster.principal);
  flag("tls", cluster.tls);
  value("tls-ca", cluster.tls_ca);
  value("tls-cert", cluster.tls_cert);
  return command;
}

}  // namespace hbulk
