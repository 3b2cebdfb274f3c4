#include "tests/support/simulated_load.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.h"
#include "base/faults.h"
#include "store/write/splits.h"
#include "tests/support/testing.h"

namespace hbulk {
namespace {

constexpr uint32_t kSimulatedFileMode = 0640;
constexpr const char* kSimulatedHome = "/user/me";

SimulatedLoad* running_simulation = nullptr;

}  // namespace

SimulatedLoad::SimulatedLoad(Options options)
    : options_(options),
      client_files_(files_.Through([this] { return Step(); })),
      hbase_(files_, options.second_region ? "m" : "", [this] { return Step(); }),
      journal_descriptor_(memfd_create("journal", MFD_CLOEXEC)) {
  const auto add = [&](const std::string& family, const std::string& rows) {
    LoadFile file = WriteFile(StrFormat("/out/{}/{}", family, rows), family, rows);
    file.fingerprint = rows;
    sources_.push_back({std::move(file), rows});
  };
  add("d", "abc");
  add("d", "fgh");
  add("e", "bdg");
  if (!options.second_region) return;
  add("d", "mno");
  add("e", "nz");
}

SimulatedLoad::~SimulatedLoad() {
  fault_hook = nullptr;
  close(journal_descriptor_);
}

LoadFile SimulatedLoad::WriteFile(const std::string& path, const std::string& family,
                                  const std::string& rows) {
  files_.Write(path, rows, kSimulatedFileMode);
  return {.path = files_.UriOf(path),
          .family = family,
          .first_row = {rows.front()},
          .last_row = {rows.back()},
          .size = rows.size(),
          .mode = kSimulatedFileMode};
}

Result<std::vector<LoadFile>> SimulatedLoad::Cut(std::span<const LoadFile> files,
                                                 std::span<const std::string> boundaries) {
  std::map<std::pair<std::string, size_t>, std::string> rows_of_pieces;
  for (const LoadFile& file : files) {
    HB_TRY(client_files_.Stat(file.path).status());
    for (const char row : files_.Read(file.path))
      rows_of_pieces[{file.family, RegionOf(boundaries, std::string{row})}] += row;
  }
  std::vector<LoadFile> pieces;
  for (auto& [place, rows] : rows_of_pieces) {
    std::ranges::sort(rows);
    const std::string& family = place.first;
    pieces.push_back(WriteFile(StrFormat("/pieces/{}/{}", family, ++pieces_), family, rows));
  }
  return pieces;
}

void SimulatedLoad::Kill(bool power_cut) {
  killed_ = true;
  power_cut_ = power_cut;
  excused_directories_.merge(unused_directories_);
}

Status SimulatedLoad::Step() {
  if (!killed_ && !hbase_.fault) {
    if (before_step) before_step(steps_);
    ++steps_;
  }
  if (killed_) return IoError("killed");
  unused_directories_.clear();
  return {};
}

int SimulatedLoad::JournalStep(std::string_view action) {
  if (action == "read") return 0;
  std::set<std::string> still_unused = unused_directories_;
  if (!Step().ok()) return EIO;
  unused_directories_ = std::move(still_unused);
  if (action == "sync") synced_size_ = lseek(journal_descriptor_, 0, SEEK_END);
  return 0;
}

void SimulatedLoad::Sleep(std::chrono::milliseconds time) {
  (void)Step();  // After a kill, the next step fails too.
  PassTime(time);
  // A stalled server may stop anywhere else for as long as it likes, but the loader relies on it to
  // open a file soon after renaming it.
  hbase_.FinishOpening();
}

Status SimulatedLoad::Run() {
  running_simulation = this;
  fault_hook = [](std::string_view action) { return running_simulation->JournalStep(action); };
  Status status = RunOnce();
  while (std::exchange(killed_, false)) {
    if (power_cut_ && ftruncate(journal_descriptor_, synced_size_) != 0)
      return SystemError("truncate", "the journal");
    status = RunOnce();
  }
  fault_hook = nullptr;
  hbase_.Resume();
  return status;
}

// Drives the loader as LoadJob does.
Status SimulatedLoad::RunOnce() {
  const TableName table{"default", "t"};
  report_ = {};
  HB_ASSIGN(const std::unique_ptr<Journal> journal,
            Journal::Open(StrFormat("/proc/self/fd/{}", journal_descriptor_)));
  Loader loader({.hbase = hbase_,
                 .file_system_of = [this](const std::string&) { return &client_files_; },
                 .clock = *this,
                 .max_threads = 1},
                *journal,
                {.target = {.table = table},
                 .move = options_.move,
                 .cut = std::bind_front(&SimulatedLoad::Cut, this)},
                report_);
  if (journal->ResumeLast(hbase_.cluster_id(), table.ToString())) {
    HB_TRY(loader.Recover());
  } else {
    std::vector<Region> regions;
    HB_ASSIGN(const TableIdentity identity, IdentityOf(hbase_, table, regions));
    HB_TRY(journal->Begin(identity, {}));
  }
  Status status;
  if (!journal->job().done) {
    status = SendFiles(loader);
    if (status.ok()) status = journal->RecordDone();
  }
  HB_TRY(loader.RemoveStaging());
  return status;
}

Status SimulatedLoad::SendFiles(Loader& loader) {
  std::vector<LoadFile> present;
  for (const Source& source : sources_) {
    if (Ok(files_.Exists(source.file.path))) present.push_back(source.file);
  }
  HB_ASSIGN(const std::unique_ptr<Stager> stager,
            Stager::CreateIn(client_files_, files_.UriOf(kSimulatedHome), client_files_));
  const std::string token = hbase_.PrepareBulkLoad();
  unused_directories_ = {token, stager->directory()};
  return loader.Run(std::move(present), token, *stager);
}

std::string SimulatedLoad::RowsNotLoadedOnce() const {
  std::map<std::string, int> counts = hbase_.cells();
  for (const Source& source : sources_) {
    for (const char row : source.rows) counts.try_emplace(source.file.family + ':' + row, 0);
  }
  std::string lines;
  for (const auto& [cell, count] : counts) {
    if (count != 1) lines += StrFormat("{} was loaded {} times\n", cell, count);
  }
  return lines;
}

// A source must be in its place, unchanged, unless it was to be moved and a region has it.
std::string SimulatedLoad::LostSources() const {
  std::set<std::string> in_regions;
  for (const std::string& path : files_.Below(FakeHBase::kDataRoot))
    in_regions.insert(files_.Read(path));
  std::string lines;
  for (const auto& [file, rows] : sources_) {
    const Result<FileStatus> status = files_.Stat(file.path);
    if (!status.ok()) {
      if (!options_.move || !in_regions.contains(rows)) lines += file.path + " is lost\n";
    } else if (status->mode != file.mode || files_.Read(file.path) != rows) {
      lines += file.path + " has changed\n";
    }
  }
  return lines;
}

std::string SimulatedLoad::StagingLeft() const {
  std::string lines;
  for (const char* parent : {kSimulatedHome, FakeHBase::kStagingRoot}) {
    for (const std::string& path : files_.Below(parent)) {
      if (!excused_directories_.contains(path)) lines += path + " is left\n";
    }
  }
  return lines;
}

}  // namespace hbulk
