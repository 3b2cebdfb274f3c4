#include "loader/atomic_table.h"

#include "base/errors.h"
#include "loader/table_switch.h"
#include "loader/temporary_table.h"

namespace hbulk {

using Step = Journal::TemporaryTable::Step;

Status TableExistsAlready(const TableName& table) {
  return {Status::Code::kExists,
          StrFormat("the table {} exists, and --atomic can only make a new one; name another, give "
                    "--replace, or leave out --atomic",
                    table.ToString())};
}

Status AtomicTable::Record(Step step) {
  return journal_.RecordTemporaryTable(hbase_.cluster_id(), table_.ToString(),
                                       {temporary_.qualifier, step});
}

Result<TableName> AtomicTable::NameOf(const Journal::TemporaryTable& temporary) const {
  TableName name{table_.name_space, temporary.table};
  if (IsTemporaryTableOf(table_, name)) return name;
  return CorruptError("the journal names {} as a temporary table, which it cannot be",
                      name.ToString());
}

Result<std::optional<TableName>> AtomicTable::Unfinished() const {
  const Journal::TemporaryTable* known =
      journal_.FindTemporaryTable(hbase_.cluster_id(), table_.ToString());
  if (known == nullptr || known->step == Step::kDone) return std::nullopt;
  HB_ASSIGN(TableName name, NameOf(*known));
  return name;
}

Status AtomicTable::Discard() {
  HB_ASSIGN(const std::optional<TableName> unfinished, Unfinished());
  if (!unfinished) return {};
  temporary_ = *unfinished;
  HB_TRY(TableSwitch(hbase_, table_, temporary_).CleanUp());
  HB_TRY(hbase_.Drop(temporary_));
  const Status deleted = hbase_.master().DeleteSnapshotIfPresent(temporary_.qualifier);
  // A user who may not delete a snapshot could not have taken it.
  if (deleted.code() != Status::Code::kDenied) HB_TRY(deleted);
  return Record(Step::kDone);
}

Result<std::optional<TableName>> AtomicTable::Begin() {
  const Journal::TemporaryTable* earlier =
      journal_.FindTemporaryTable(hbase_.cluster_id(), table_.ToString());
  const bool is_over = earlier != nullptr && earlier->step == Step::kDone;
  // The table may have been written to since it was replaced, so each replacement is a new job.
  if (earlier == nullptr || (is_over && replaces_)) {
    temporary_ = NameTemporaryTable(table_);
  } else {
    HB_ASSIGN(temporary_, NameOf(*earlier));
  }
  HB_ASSIGN(cloned_, IsCloned(temporary_));
  if (cloned_) return std::nullopt;
  if (earlier != nullptr && !is_over) return temporary_;
  temporary_ = NameTemporaryTable(table_);
  HB_TRY(Record(Step::kFilling));
  return temporary_;
}

Result<bool> AtomicTable::IsCloned(const TableName& temporary) {
  HB_ASSIGN(const HBaseClient::TableState state, hbase_.State(table_));
  if (!state.exists) return false;
  HB_ASSIGN(const std::optional<TableDescriptor> table, hbase_.Describe(table_));
  if (table && IsCloneOf(*table, temporary)) return true;
  if (replaces_) return false;
  return TableExistsAlready(table_);
}

Status AtomicTable::Clone() {
  MasterClient& master = hbase_.master();
  const std::string& snapshot = temporary_.qualifier;
  HB_TRY(master.RetakeSnapshot(snapshot, temporary_));
  // For a table that exists, the same call would restore the snapshot over it.
  HB_ASSIGN(cloned_, IsCloned(temporary_));
  if (cloned_) return {};
  HB_TRY(Record(Step::kCloning));
  return master.CloneSnapshot(snapshot, table_);
}

Status AtomicTable::Replace(const Destination& destination, LoadSummary& summary) {
  TableSwitch change(hbase_, table_, temporary_);
  if (!cloned_) {
    HB_TRY(Record(Step::kCloning));
    HB_ASSIGN(summary.pause_seconds, change.Run(destination.warn));
    cloned_ = true;
  }
  const uint32_t keep = destination.keep.value_or(Destination::kDefaultKeep);
  summary.replaced = true;
  summary.old_snapshot = keep > 0 ? change.old_snapshot() : "";
  return change.KeepOldContents(keep);
}

Status AtomicTable::Publish(const Destination& destination, LoadSummary& summary) {
  if (replaces_) HB_TRY(Replace(destination, summary));
  // The master may still be working on what a killed run asked for.
  for (Backoff backoff(kConnectTimeout); !cloned_;) {
    const Status status = Clone();
    HB_ASSIGN(cloned_, IsCloned(temporary_));
    if (!cloned_ && !status.ok() && !backoff.Wait()) return status;
  }
  return Discard();
}

}  // namespace hbulk
