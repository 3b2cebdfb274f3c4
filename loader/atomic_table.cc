#include "loader/atomic_table.h"

#include "base/errors.h"
#include "base/random_name.h"

namespace hbulk {

using Step = Journal::TemporaryTable::Step;

Status TableExistsAlready(const TableName& table) {
  return {Status::Code::kExists,
          StrFormat("the table {} exists, and --atomic can only make a new one; name another, or "
                    "leave out --atomic",
                    table.ToString())};
}

Status AtomicTable::Record(Step step) {
  return journal_.RecordTemporaryTable(hbase_.cluster_id(), table_.ToString(),
                                       {temporary_.qualifier, step});
}

Result<TableName> AtomicTable::NameOf(const Journal::TemporaryTable& temporary) const {
  TableName name{table_.name_space, temporary.table};
  if (name.qualifier.starts_with(table_.qualifier + "_hbulk_")) return name;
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
  HB_TRY(hbase_.Drop(temporary_));
  const Status deleted = hbase_.master().DeleteSnapshotIfPresent(temporary_.qualifier);
  // A user who may not delete a snapshot could not have taken it.
  if (deleted.code() != Status::Code::kDenied) HB_TRY(deleted);
  return Record(Step::kDone);
}

Result<std::optional<TableName>> AtomicTable::Begin() {
  const Journal::TemporaryTable* earlier =
      journal_.FindTemporaryTable(hbase_.cluster_id(), table_.ToString());
  HB_ASSIGN(cloned_, IsCloned(earlier == nullptr ? "" : earlier->table));
  const bool resumes = earlier != nullptr && (cloned_ || earlier->step != Step::kDone);
  const Journal::TemporaryTable fresh{table_.qualifier + "_hbulk_" + RandomName().substr(0, 12)};
  HB_ASSIGN(temporary_, NameOf(resumes ? *earlier : fresh));
  if (cloned_) return std::nullopt;
  if (!resumes) HB_TRY(Record(Step::kFilling));
  return temporary_;
}

Result<bool> AtomicTable::IsCloned(std::string_view temporary) {
  HB_ASSIGN(const HBaseClient::TableState state, hbase_.State(table_));
  if (!state.exists) return false;
  HB_ASSIGN(const std::optional<TableDescriptor> table, hbase_.Describe(table_));
  if (table && !temporary.empty() && table->attributes.Get(kMark) == temporary) return true;
  return TableExistsAlready(table_);
}

Status AtomicTable::Clone() {
  MasterClient& master = hbase_.master();
  const std::string& snapshot = temporary_.qualifier;
  // An earlier run's snapshot may lack files that have been added since.
  HB_TRY(master.DeleteSnapshotIfPresent(snapshot));
  HB_TRY(master.TakeSnapshot(snapshot, temporary_));
  // For a table that exists, the same call would restore the snapshot over it.
  HB_ASSIGN(cloned_, IsCloned(snapshot));
  if (cloned_) return {};
  HB_TRY(Record(Step::kCloning));
  return master.CloneSnapshot(snapshot, table_);
}

Status AtomicTable::Publish() {
  const std::string& snapshot = temporary_.qualifier;
  // The master may still be working on what a killed run asked for.
  for (Backoff backoff(kConnectTimeout); !cloned_;) {
    const Status status = Clone();
    HB_ASSIGN(cloned_, IsCloned(snapshot));
    if (!cloned_ && !status.ok() && !backoff.Wait()) return status;
  }
  return Discard();
}

}  // namespace hbulk
