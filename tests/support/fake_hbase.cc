#include "tests/support/fake_hbase.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

bool RegionHoldsRow(const Region& region, const std::string& row) {
  return region.start_key <= row && (region.end_key.empty() || row < region.end_key);
}

}  // namespace

FakeHBase::FakeHBase(MemoryFileSystem files, const std::string& split, MemoryFileSystem::Gate gate)
    : files_(std::move(files)), gate_(std::move(gate)) {
  Ok(files_.MakeDirectory(kDataRoot));
  regions_.push_back(NewRegion("", ""));
  if (!split.empty()) Split(split);
}

Region FakeHBase::NewRegion(std::string start_key, std::string end_key) {
  const uint64_t id = ++last_id_;
  return {.start_key = std::move(start_key),
          .end_key = std::move(end_key),
          .name = StrFormat("region{}", id),
          .id = id};
}

void FakeHBase::Split(const std::string& row) {
  const auto parent = std::ranges::find_if(
      regions_, [&](const Region& region) { return RegionHoldsRow(region, row); });
  Region top = NewRegion(row, parent->end_key);
  *parent = NewRegion(parent->start_key, row);
  regions_.insert(parent + 1, std::move(top));
}

bool FakeHBase::Serves(const Region& region) const {
  return std::ranges::contains(regions_, region.id, &Region::id);
}

std::string FakeHBase::PrepareBulkLoad() {
  std::string token = files_.UriOf(StrFormat("{}/token{}", kStagingRoot, ++last_id_));
  Ok(files_.MakeDirectory(token));
  return token;
}

Result<BulkLoadApi::TableState> FakeHBase::State(const TableName& /*table*/) {
  HB_TRY(gate_());
  return TableState{.exists = true, .enabled = true, .changed_at = 1, .regions = regions_};
}

Result<bool> FakeHBase::BulkLoad(const Region& region, std::span<const FamilyFile> files,
                                 const std::string& token,
                                 const std::optional<DelegationToken>& /*delegation*/,
                                 bool /*replicate*/) {
  HB_TRY(gate_());
  if (!Serves(region) && !split_region_refuses)
    return UnavailableError("{} is not online", region.name);
  using enum Step::Action;
  Call call{.region = region, .token = token, .steps = {Step{kCheck}}};
  for (const FamilyFile& file : files) {
    call.files.push_back(
        {.family = file.family,
         .given = file.uri,
         .staged = StrFormat("{}/{}/{}", token, file.family, Path(file.uri).name()),
         .committed = StrFormat("{}/file{}", kDataRoot, ++last_id_)});
  }
  for (size_t i = 0; i < files.size(); ++i)
    call.steps.insert(call.steps.end(), {Step{kStage, i}, Step{kSetMode, i}});
  for (size_t i = 0; i < files.size(); ++i)
    call.steps.insert(call.steps.end(), {Step{kCommit, i}, Step{kOpen, i}});

  if (!fault || calls_++ < fault->call) {
    Advance(call, SIZE_MAX);
    return !call.failed;
  }
  const Fault now = *std::exchange(fault, std::nullopt);
  Advance(call, now.after_steps);
  switch (now.kind) {
    case Fault::Kind::kDies:
      OpenCommittedFile(call);
      break;
    case Fault::Kind::kStalls:
      stalled_ = std::move(call);
      break;
    case Fault::Kind::kFails:
      Fail(call);
      return false;
  }
  return NoReplyError("the server of {} did not reply", region.name);
}

void FakeHBase::Resume(size_t steps) { Advance(stalled_, steps); }
void FakeHBase::FinishOpening() { OpenCommittedFile(stalled_); }

void FakeHBase::OpenCommittedFile(Call& call) {
  if (!call.steps.empty() && call.steps.front().action == Step::Action::kOpen) Advance(call, 1);
}

void FakeHBase::Advance(Call& call, size_t steps) {
  for (; steps > 0 && !call.steps.empty(); --steps) {
    if (Take(call, call.steps.front())) {
      call.steps.pop_front();
    } else {
      Fail(call);
    }
  }
}

// HBase has no rollback. It only puts back the file that failed, if that file is staged.
void FakeHBase::Fail(Call& call) const {
  if (!call.steps.empty()) {
    const File& file = call.files[call.steps.front().file];
    Rename(file.staged, file.given);
  }
  call.steps.clear();
  call.failed = true;
}

bool FakeHBase::Take(const Call& call, const Step& step) {
  const File& file = call.files[step.file];
  switch (step.action) {
    case Step::Action::kCheck:
      return Check(call);
    case Step::Action::kStage:
      return Rename(file.given, file.staged);
    case Step::Action::kSetMode:
      return files_.SetMode(file.staged, 0777).ok();
    case Step::Action::kCommit:
      return Rename(file.staged, file.committed);
    case Step::Action::kOpen:
      for (const char row : files_.Read(file.committed)) ++cells_[file.family + ':' + row];
      return true;
  }
  std::unreachable();
}

bool FakeHBase::Check(const Call& call) const {
  // HBase would make a removed token's directory again, empty, and no client could prevent that.
  if (Ok(files_.Exists(call.token))) {
    for (const File& file : call.files) Ok(files_.MakeDirectory(call.token + "/" + file.family));
  }
  return Serves(call.region) && std::ranges::all_of(call.files, [&](const File& file) {
           if (!Ok(files_.Exists(file.given))) return false;
           const std::string rows = files_.Read(file.given);
           return RegionHoldsRow(call.region, {rows.front()}) &&
                  RegionHoldsRow(call.region, {rows.back()});
         });
}

// Unlike FileSystem::Move, a server's rename fails whenever `from` is missing.
bool FakeHBase::Rename(const std::string& from, const std::string& to) const {
  return Ok(files_.Exists(from)) && files_.Move(from, to).ok();
}

Status FakeHBase::CleanupBulkLoad(const TableName& /*table*/, const std::string& token) {
  HB_TRY(gate_());
  return files_.Remove(token);
}

// The loader scans one row of one family at a time.
Status FakeHBase::Scan(const TableName& /*table*/, const TableScan& scan,
                       const CellBatchSink& sink) {
  HB_TRY(gate_());
  if (denies_scans) return {Status::Code::kDenied, "this user may not read the table"};
  const std::string& family = scan.columns.at(0).family;
  if (!cells_.contains(family + ':' + scan.start_row)) return {};
  const Cell cell{.row = scan.start_row, .family = family};
  return sink({&cell, 1}).status();
}

}  // namespace hbulk
