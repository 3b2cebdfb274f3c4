#include "loader/table_switch.h"

#include <algorithm>
#include <ranges>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "loader/temporary_table.h"

namespace hbulk {
namespace {

constexpr const char* kOldSuffix = "_old";
constexpr const char* kNewSuffix = "_new";

// The snapshots with a name of the form TEMPORARY + `suffix` for `table`, the newest first.
Result<std::vector<MasterClient::Snapshot>> SnapshotsOfSwitches(HBaseClient& hbase,
                                                                const TableName& table,
                                                                std::string_view suffix) {
  HB_ASSIGN(std::vector<MasterClient::Snapshot> snapshots, hbase.master().Snapshots());
  std::erase_if(snapshots, [&](const MasterClient::Snapshot& snapshot) {
    if (!snapshot.name.ends_with(suffix)) return true;
    const TableName temporary{table.name_space,
                              snapshot.name.substr(0, snapshot.name.size() - suffix.size())};
    return !IsTemporaryTableOf(table, temporary) ||
           snapshot.table != (suffix == kOldSuffix ? table : temporary).ToString();
  });
  std::ranges::sort(snapshots, std::greater(), &MasterClient::Snapshot::created_at);
  return snapshots;
}

// The temporary table got the table's settings when the job began.
Status CheckIsUnaltered(const TableDescriptor& table, const TableDescriptor& temporary) {
  const auto without_marks = [](Attributes attributes) {
    std::erase_if(attributes.values, [](const auto& entry) {
      // The master gives a new table a tracker, which an old table may lack.
      return entry.first.starts_with("HBULK_") || entry.first == kStoreFileTrackerKey;
    });
    return attributes.values;
  };
  const auto is_kept = [&](const auto& family) {
    const auto twin = temporary.families.find(family.first);
    return twin != temporary.families.end() && twin->second == family.second;
  };
  if (without_marks(table.attributes) == without_marks(temporary.attributes) &&
      std::ranges::all_of(table.families, is_kept))
    return {};
  return ConflictError(
      "{} was altered while its new content was being loaded, and would lose the change; run the "
      "job again",
      table.name.ToString());
}

}  // namespace

Result<std::optional<TableSwitch>> TableSwitch::FindUnfinished(HBaseClient& hbase,
                                                               const TableName& table) {
  HB_ASSIGN(const auto snapshots, SnapshotsOfSwitches(hbase, table, kNewSuffix));
  if (snapshots.empty()) return std::nullopt;
  HB_ASSIGN(TableName temporary, TableName::Parse(snapshots.front().table));
  return TableSwitch(hbase, table, std::move(temporary));
}

std::string TableSwitch::old_snapshot() const { return temporary_.qualifier + kOldSuffix; }
std::string TableSwitch::new_snapshot() const { return temporary_.qualifier + kNewSuffix; }

TableName TableSwitch::trial_table() const {
  return {temporary_.name_space, temporary_.qualifier + "_trial"};
}

std::string TableSwitch::WayBack() const {
  return StrFormat(
      "in HBase's shell, run `enable '{0}'` or, if the table is missing, `clone_snapshot '{1}', "
      "'{0}', {{RESTORE_ACL => true}}`",
      table_.ToString(), old_snapshot());
}

Status TableSwitch::Prepare() {
  HB_ASSIGN(const std::optional<TableDescriptor> table, hbase_.Describe(table_));
  HB_ASSIGN(const std::optional<TableDescriptor> temporary, hbase_.Describe(temporary_));
  if (!table || !temporary) return NoSuchTable(table ? temporary_ : table_);
  HB_TRY(CheckIsUnaltered(*table, *temporary));
  HB_ASSIGN(const HBaseClient::TableState acl, hbase_.State({"hbase", "acl"}));
  // A snapshot records its table's permissions, so the clone gets those of the temporary table.
  if (acl.exists) HB_TRY(hbase_.master().CopyPermissions(table_, temporary_));
  HB_TRY(hbase_.master().RetakeSnapshot(new_snapshot(), temporary_));
  if (!acl.exists) return {};
  // The right to clone differs between releases, and must be certain before the table is deleted.
  HB_TRY(hbase_.Drop(trial_table()));
  HB_TRY(hbase_.master().CloneSnapshot(new_snapshot(), trial_table()).Within("cannot clone"));
  return hbase_.Drop(trial_table());
}

Status TableSwitch::Exchange() {
  MasterClient& master = hbase_.master();
  HB_ASSIGN(const HBaseClient::TableState state, hbase_.State(table_));
  if (state.enabled) HB_TRY(master.DisableTable(table_));
  HB_TRY(master.RetakeSnapshot(old_snapshot(), table_));
  HB_TRY(master.DeleteTable(table_));
  return master.CloneSnapshot(new_snapshot(), table_, /*restore_permissions=*/true);
}

Result<double> TableSwitch::Run(const std::function<void(std::string_view)>& warn) {
  HB_TRY(Prepare());
  HB_TRY(CheckInterrupt());
  if (warn) {
    warn(StrFormat(
        "{} is now out of service for a moment. If this job is killed, run it again; or {}.",
        table_.ToString(), WayBack()));
  }
  const InterruptShield shield;
  const Stopwatch pause;
  const Status status = Exchange();
  if (status.ok()) return pause.Seconds();
  const Result<bool> is_complete = BringBack();
  if (!is_complete.ok()) {
    return Status(
        Status::Code::kPartial,
        StrFormat("{}\n{} may be disabled or missing ({}). To bring it back, {}.", status.message(),
                  table_.ToString(), is_complete.status().message(), WayBack()));
  }
  if (*is_complete) return pause.Seconds();
  (void)CleanUp();  // The next run tries again.
  return IoError("{}\n{} is in service again, with its old content.", status.message(),
                 table_.ToString());
}

// Returns true, and changes nothing, if the table is already the clone with the new content.
Result<bool> TableSwitch::BringBack() {
  // The master may still be working on what a killed run asked for.
  Status status;
  for (Backoff backoff(kConnectTimeout); status.ok() || backoff.Wait();) {
    HB_ASSIGN(const HBaseClient::TableState state, hbase_.State(table_));
    HB_ASSIGN(const std::optional<TableDescriptor> table, hbase_.Describe(table_));
    if (state.exists && table && IsCloneOf(*table, temporary_)) return true;
    if (state.enabled) return false;
    status = state.exists ? hbase_.master().EnableTable(table_)
                          : hbase_.master().CloneSnapshot(old_snapshot(), table_,
                                                          /*restore_permissions=*/true);
  }
  return status;
}

Status TableSwitch::CleanUp() {
  HB_ASSIGN(const std::vector<MasterClient::Snapshot> snapshots, hbase_.master().Snapshots());
  const auto has = [&](const std::string& name) {
    return std::ranges::contains(snapshots, name, &MasterClient::Snapshot::name);
  };
  if (!has(new_snapshot())) return {};
  HB_ASSIGN(const HBaseClient::TableState state, hbase_.State(table_));
  // A table that is missing with no snapshot of its content was dropped by somebody else.
  if (state.exists || has(old_snapshot())) {
    HB_ASSIGN(const bool is_complete, BringBack());
    HB_TRY(is_complete ? hbase_.Drop(temporary_)
                       : hbase_.master().DeleteSnapshotIfPresent(old_snapshot()));
  }
  HB_TRY(hbase_.Drop(trial_table()));
  return hbase_.master().DeleteSnapshotIfPresent(new_snapshot());
}

Status TableSwitch::KeepOldContents(uint32_t keep) {
  HB_ASSIGN(const auto snapshots, SnapshotsOfSwitches(hbase_, table_, kOldSuffix));
  for (const MasterClient::Snapshot& snapshot : snapshots | std::views::drop(keep))
    HB_TRY(hbase_.master().DeleteSnapshotIfPresent(snapshot.name));
  return {};
}

}  // namespace hbulk
