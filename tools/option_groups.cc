#include "tools/option_groups.h"

#include "base/local_file.h"
#include "hbulk/cell.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

Result<int> ParseLevel(std::string_view word) {
  if (const std::optional<int> level = ParseInteger<int>(word)) return *level;
  return UsageError("{} is not a whole number", Quote(word));
}

Result<uint64_t> ParsePositiveSize(const std::string& word) {
  HB_ASSIGN(const uint64_t size, ParseSize(word));
  if (size == 0) return UsageError("the size cannot be zero");
  return size;
}

// Takes a list of VALUE, for every family, and FAMILY=VALUE.
template <typename T, typename Parse>
void DeclareFileChoice(OptionSet& set, FileSettings& settings, const std::string& name,
                       const std::string& placeholder, std::optional<T> FileChoices::* choice,
                       Parse parse, const std::string& help) {
  set.Repeated(name, placeholder, help,
               [&settings, choice, parse](const std::string& list) -> Status {
                 for (const std::string_view word : Split(list, ',')) {
                   const size_t equals = word.rfind('=');
                   FileChoices* choices = &settings.all;
                   if (equals != std::string_view::npos) {
                     HB_ASSIGN(const std::string family, Unescape(word.substr(0, equals)));
                     choices = &settings.families[family];
                   }
                   HB_ASSIGN(choices->*choice, parse(word.substr(equals + 1)));
                 }
                 return {};
               });
}

}  // namespace

void DeclareSpark(OptionSet& set, SparkOptions& spark) {
  set.Text("--spark-master", "URL", spark.master, "Default: Spark's own");
  set.Repeated("--spark-conf", "KEY=VALUE", "For spark-submit's --conf",
               [&spark](const std::string& setting) {
                 spark.settings.push_back(setting);
                 return Status();
               });
  set.Text("--executor-program", "PATH", spark.executor_program,
           "Where executors have hbulk (default: ship this one)");
}

void DeclareJson(OptionSet& set, bool& json) {
  set.Flag("--json", json, "Print the summary as JSON, on standard output");
}

void DeclareOutput(OptionSet& set, OutputOptions& output) {
  set.Group("Output");
  set.Text("-o,--output", "DIR", output.directory, "A new or empty directory");
  set.Flag("--overwrite", output.overwrite, "Replace an earlier output of hbulk");
  set.Flag("--dry-run", output.dry_run, "Do every check, but write no output");

  RegionOptions& regions = output.regions;
  set.Group("Regions");
  set.Value("--regions", "N", regions.count, ParseCount<size_t, 1>,
            "Cut into N regions of equal size, from a sample");
  set.Value(
      "--splits", "FILE", regions.splits,
      [](const std::string& path) { return ReadSplits(LocalFiles(), path); },
      "Cut at these keys, one a line");
  set.Value("--max-file-size", "SIZE", regions.max_file_size, ParsePositiveSize,
            "Start a new file after this much uncompressed data (default: 10G)");

  DeclareFileSettings(set, output.files);
}

void DeclareFileSettings(OptionSet& set, FileSettings& files) {
  set.Group("Files (FAMILY=VALUE sets one family)");
  DeclareFileChoice(set, files, "--compression", "NAME", &FileChoices::compression,
                    ParseCompression, "none (default), gz, snappy, lz4, zstd or zstd-hadoop");
  DeclareFileChoice(set, files, "--level", "N", &FileChoices::level, ParseLevel,
                    "For gz and lz4, 1 to 12; for zstd, -7 to 22");
  DeclareFileChoice(set, files, "--encoding", "NAME", &FileChoices::encoding, ParseEncoding,
                    "none (default), prefix, diff, fast_diff or row_index_v1");
  DeclareFileChoice(set, files, "--bloom", "NAME", &FileChoices::bloom, ParseBloom,
                    "none, row (default), rowcol or rowprefix:N");
  DeclareFileChoice(set, files, "--block-size", "SIZE", &FileChoices::block_size, ParseSize,
                    "Default: 64K");
  DeclareFileChoice(set, files, "--index-block-size", "SIZE", &FileChoices::index_block_size,
                    ParseSize, "Default: 128K");
}

void DeclareHFiles(OptionSet& set, std::vector<std::string>& paths, bool required) {
  set.Arguments("PATH", paths, required, "HFiles, or directories of them, local or hdfs://");
}

void DeclareResources(OptionSet& set, Resources& resources) {
  set.Group("Resources");
  set.Value("--memory", "SIZE", resources.memory, ParsePositiveSize,
            "At least 32M (default: half of what is allowed)");
  set.Value("--threads", "N", resources.threads, ParseCount<size_t, 1>,
            "Default: one for each processor");
}

void DeclareSpilling(OptionSet& set, Resources& resources) {
  set.Text("--tmp-dir", "DIR", resources.tmp_dir, "For sorted runs (default: beside the output)");
  set.Choice<bool, bool>("--spill-compression", resources.compress_spills,
                         {{"none", false}, {"lz4", true}}, "For those runs (default: none)");
}

void DeclareCluster(OptionSet& set, ClusterOptions& cluster) {
  set.Group("Cluster (addresses are HOST:PORT,...)");
  set.Repeated("--conf", "DIR",
               "With the site files (default: $HBASE_CONF_DIR and $HADOOP_CONF_DIR)",
               [&cluster](const std::string& directory) {
                 cluster.conf_dirs.push_back(directory);
                 return Status();
               });
  set.Repeated("--property", "KEY=VALUE", "Outranks the site files",
               [&cluster](const std::string& word) -> Status {
                 const size_t equals = word.find('=');
                 if (equals == std::string::npos) return UsageError("write it as KEY=VALUE");
                 cluster.properties[word.substr(0, equals)] = word.substr(equals + 1);
                 return {};
               });
  set.Text("--zookeeper", "ADDRESSES", cluster.zookeeper,
           "The quorum, and /PARENT if that is not /hbase");
  set.Text("--master", "ADDRESSES", cluster.master, "The masters, in place of ZooKeeper");
  set.Text("--webhdfs", "ADDRESSES", cluster.webhdfs, "The NameNodes' web ports, or HttpFS");
  set.Text("--thrift", "ADDRESSES", cluster.thrift, "Reach tables through Thrift2 gateways alone");
  set.Flag("--thrift-compact", cluster.thrift_compact, "They use the compact protocol");
  set.Flag("--thrift-framed", cluster.thrift_framed, "They use frames");
  set.Text("--user", "NAME", cluster.user, "Default: $HADOOP_USER_NAME, or your login name");
  set.Text("--keytab", "FILE", cluster.keytab, "For Kerberos, in place of kinit's ticket");
  set.Text("--principal", "NAME", cluster.principal, "Default: the keytab's first");
  set.Flag("--tls", cluster.tls, "Use TLS to HBase, though the site files do not say so");
  set.Text("--tls-ca", "FILE", cluster.tls_ca, "The authorities to trust, in PEM or PKCS#12");
  set.Text("--tls-cert", "FILE", cluster.tls_cert,
           "Your certificate and key (password: $HBULK_TLS_PASSWORD)");
  const auto parse_seconds = [](const std::string& word) -> Result<std::chrono::seconds> {
    HB_ASSIGN(const uint32_t seconds, (ParseCount<uint32_t, 1>(word)));
    return std::chrono::seconds(seconds);
  };
  set.Value("--timeout", "SECONDS", cluster.timeout, parse_seconds,
            "For a call, and for waiting out a failure (default: 120)");
}

void DeclareNewTable(OptionSet& set, NewTableOptions& table) {
  set.Value("--versions", "N", table.versions, ParseCount<uint32_t, 1>,
            "A new table keeps this many (default: 1, or all that the files have)");
  set.Value("--ttl", "SECONDS", table.ttl_seconds, ParseCount<uint32_t, 1>,
            "A new table's cells live this long (default: for ever)");
}

void DeclareDestination(OptionSet& set, Destination& destination) {
  set.Group("Table");
  set.Text("--table", "NAME", destination.table, "TABLE or NAMESPACE:TABLE");
  set.Flag("--create", destination.create,
           "If it is missing, make it, pre-split, and its namespace");
  set.Flag("--atomic", destination.atomic, "The new table appears complete or not at all");
  DeclareNewTable(set, destination.new_table);
  set.Option("--add-families", "F,...", "Give the table those of these that it lacks",
             [&destination](const std::string& list) {
               for (const std::string_view family : Split(list, ',')) {
                 HB_TRY(CheckFamily(destination.added_families.emplace_back(family)));
               }
               return Status();
             });
  set.Choice<LoadMethod, LoadMethod>("--method", destination.method,
                                     {{"bulk", LoadMethod::kBulk}, {"puts", LoadMethod::kPuts}},
                                     "Default: bulk; puts goes through --thrift");
  set.Flag("--verify", destination.verify, "Read a sample back, and fail if anything hides it");
  set.Text("--staging", "DIR", destination.staging,
           "For copies, on HBase's file system (default: your home there)");
  set.Flag("--allow-unreplicated", destination.allow_unreplicated,
           "Load though the peers will not get the cells");
  set.Flag("--allow-stale-indexes", destination.allow_stale_indexes,
           "Load though Phoenix's indexes will not be updated");
}

}  // namespace hbulk
