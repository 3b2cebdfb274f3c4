#include "loader/early_checks.h"

#include <filesystem>
#include <ranges>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/text.h"
#include "loader/load_checks.h"

namespace hbulk {
namespace {

// Each check returns its finding.
class EarlyChecker {
 public:
  EarlyChecker(const Cluster& cluster, const ClusterConfig& config, const PlannedImport& import,
               TableName name)
      : cluster_(cluster), config_(config), import_(import), name_(std::move(name)) {}

  Result<std::string> User() const {
    if (!config_.secure_master && !config_.secure_thrift)
      return config_.user + ", without Kerberos";
    HB_ASSIGN(const std::string principal, config_.kerberos->Use());
    if (!cluster_.options().keytab.empty()) return principal + ", from the keytab";
    return principal + ", from kinit; if the job may outlast that ticket, give --keytab";
  }

  Result<std::string> Table() const {
    if (!import_.table) return name_.ToString() + " is missing, and will be made";
    const auto families = std::vector(std::from_range, std::views::keys(import_.table->families));
    return StrFormat("{} has the {} {}", name_.ToString(),
                     families.size() == 1 ? "family" : "families", Join(families, ", "));
  }

  Result<std::string> Rights() const {
    const Destination& destination = import_.destination;
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    if (import_.table && !destination.replace) {
      // OpenStaging has shown the right to bulk load.
      if (!destination.verify) return "you may bulk load the table";
      const TableScan nothing{.stop_row = std::string(1, '\0')};
      HB_TRY(hbase->Scan(name_, nothing, [](auto) { return Result<bool>(false); })
                 .Within("--verify cannot read the table"));
      return "you may bulk load and read the table";
    }
    HB_ASSIGN(const auto rights, hbase->master().RightsIn(name_.name_space));
    if (!rights) return "HBase does not tell them in advance, or has no access control";
    if (rights->is_missing && !rights->admin) {
      return Status(Status::Code::kDenied,
                    StrFormat("the namespace {} is missing, and you may not make it; have it made, "
                              "or ask an administrator for the global grant 'A'",
                              name_.name_space));
    }
    const bool clones = destination.atomic || destination.replace;
    const std::string_view action = clones ? "make and clone tables" : "make tables";
    if (rights->admin || (rights->create && !clones))
      return StrFormat("you may {} in the namespace {}", action, name_.name_space);
    return Status(Status::Code::kDenied,
                  StrFormat("you may not {} in the namespace {}; ask an administrator for the "
                            "grant '{}' on @{}",
                            action, name_.name_space, clones ? 'A' : 'C', name_.name_space));
  }

  Result<std::string> Staging() const {
    if (import_.stager != nullptr) return TryWriting(*import_.stager);
    // HBase names its file system only to a user who may load some table. The site files may too.
    const Path root = config_.site.Get("hbase.rootdir");
    const Result<StagingNeeds> needs = root.is_local() || root.scheme() == "file"
                                           ? UsageError("no server is named")
                                           : StagingNeeds::Of(cluster_, root);
    if (!needs.ok() || needs->AreMetOnlyInToken(import_.destination))
      return "it can be tried only once the table exists";
    HB_ASSIGN(const std::unique_ptr<Stager> trial,
              Stager::Create(cluster_, root, import_.destination.staging, "", {.dry_run = true}));
    return TryWriting(*trial);
  }

  Result<std::string> Quotas() const {
    HB_ASSIGN(HBaseClient* const hbase, cluster_.hbase());
    const auto quotas = hbase->master().SpaceQuotasOf(name_);
    if (!quotas.ok()) return StrFormat("the master does not tell: {}", quotas.status().message());
    std::vector<std::string> findings;
    for (const MasterClient::SpaceQuota& quota : *quotas) {
      const std::string state = StrFormat("{} has used {} of its {}", quota.owner,
                                          FormatSize(quota.used), FormatSize(quota.limit));
      constexpr std::string_view kCure = "have the quota raised with set_quota in HBase's shell";
      // HBase enforces a namespace's quota on a new table only after a while.
      if (quota.is_exceeded && import_.table)
        return IoError("{}, so HBase takes no bulk load; {}", state, kCure);
      findings.push_back(WeighRoom(state, quota.limit - std::min(quota.limit, quota.used), kCure));
    }
    return findings.empty() ? "HBase sets no limit on the table's size" : Join(findings, "; ");
  }

  Result<std::string> Disk() const {
    constexpr std::string_view kCure = "make room, or name another disk with --tmp-dir and -o";
    std::vector<std::string> findings;
    for (const Path directory : std::set{import_.local_directory, import_.tmp_dir}) {
      HB_ASSIGN(const Path existing, LocalFiles().NearestExisting(directory));
      std::error_code error;
      const uint64_t room = std::filesystem::space(existing.text(), error).available;
      if (error) return SystemError("measure the free space in", existing.text(), error.value());
      const std::string state = StrFormat("{} has {} free", directory, FormatSize(room));
      findings.push_back(WeighRoom(state, room, kCure));
    }
    return Join(findings, "; ");
  }

 private:
  static Result<std::string> TryWriting(const Stager& stager) {
    if (const Status written = stager.CheckCanWrite(); !written.ok()) {
      return Status(written.code(),
                    StrFormat("{}; the load could not stage its files, so mend that, or name "
                              "another directory with --staging",
                              written.message()));
    }
    const bool is_hbases = !stager.token().empty();
    return StrFormat("a trial file was written in {}",
                     is_hbases ? Path(stager.token()).Parent() : stager.directory().Parent());
  }

  // Returns `state`, with a doubt and its cure if the `room` is less than the input's size.
  std::string WeighRoom(const std::string& state, uint64_t room, std::string_view cure) const {
    if (room > import_.input_bytes) return state;
    const std::string doubt = StrFormat("{}, which may be too little for {} of input; {}", state,
                                        FormatSize(import_.input_bytes), cure);
    if (import_.destination.warn) import_.destination.warn(StrFormat("Warning: {}.", doubt));
    return doubt;
  }

  const Cluster& cluster_;
  const ClusterConfig& config_;
  const PlannedImport& import_;
  TableName name_;
};

}  // namespace

Result<std::vector<EarlyCheck>> CheckBeforeReading(const Cluster& cluster,
                                                   const PlannedImport& import) {
  HB_ASSIGN(const ClusterConfig* config, cluster.config());
  HB_ASSIGN(TableName name, TableName::Parse(import.destination.table));
  const EarlyChecker checker(cluster, *config, import, std::move(name));
  std::vector<EarlyCheck> checks;
  const auto run = [&](const char* subject, auto check) -> Status {
    HB_ASSIGN(std::string finding, (checker.*check)());
    checks.push_back({subject, std::move(finding)});
    return {};
  };
  HB_TRY(run("user", &EarlyChecker::User));
  HB_TRY(run("table", &EarlyChecker::Table));
  if (import.destination.method == LoadMethod::kBulk) {
    HB_TRY(run("rights", &EarlyChecker::Rights));
    HB_TRY(run("staging", &EarlyChecker::Staging));
    HB_TRY(run("quotas", &EarlyChecker::Quotas));
  }
  HB_TRY(run("disk", &EarlyChecker::Disk));
  return checks;
}

}  // namespace hbulk
