#include "store/read/cell_merge.h"

#include <algorithm>
#include <map>

#include <atomic>
#include "base/errors.h"
#include "base/hot_loop.h"
#include "store/read/mob_reference.h"

namespace hbulk {

struct CellMerge::Slot {
  FileSlice slice;
  ReadScratch scratch;
  std::vector<CellSpan> spans;
  Array<Entry> cells;
  std::vector<Retention> retentions;
  std::array<uint64_t, kDecisionCount> decisions{};
};

// Walks one file's part of a slice.
class CellMerge::Cursor {
 public:
  // None of `spans` is empty.
  Cursor(const StoreFile& file, uint32_t number, std::span<const CellSpan> spans)
      : file_(&file), number_(number), spans_(spans), cell_(spans[0][0]) {}

  bool done() const { return spans_.empty(); }
  Key key() const { return cell_.key(); }
  Entry entry() const {
    return {cell_.bytes().data(), static_cast<uint32_t>(cell_.bytes().size()), number_};
  }

  void Next() {
    if (++index_ == spans_[0].size()) [[unlikely]] {
      index_ = 0;
      spans_ = spans_.subspan(1);
      if (done()) return;
    }
    cell_ = spans_[0][index_];
  }

  // Writes an entry for each cell whose row is below the row of `rival`, and moves past those
  // cells. A null `rival` takes every cell that is left.
  Entry* TakeRowsBefore(const Cursor* rival, Entry* to) {
    const std::string_view bound = rival == nullptr ? "" : rival->key().row();
    while (!done()) {
      // Local copies stay in registers while the entries are written.
      const CellSpan cells = spans_[0];
      const uint32_t number = number_;
      size_t index = index_;
      for (; index < cells.size(); ++index) {
        const PlainCell cell = cells[index];
        if (rival != nullptr && ComparePadded(cell.key().row(), bound) >= 0) break;
        *to++ = {cell.bytes().data(), static_cast<uint32_t>(cell.bytes().size()), number};
      }
      index_ = index - 1;
      Next();
      if (index < cells.size()) break;
    }
    return to;
  }

  bool operator<(const Cursor& other) const {
    const int order = CompareKeys(key(), other.key());
    return order != 0 ? order < 0 : SequenceId() > other.SequenceId();
  }

 private:
  int64_t SequenceId() const {
    if (file_->is_bulk) return file_->sequence_id;
    return static_cast<int64_t>(cell_.extras(file_->reader->format().layout).sequence_id);
  }

  const StoreFile* file_;
  uint32_t number_;
  std::span<const CellSpan> spans_;
  size_t index_ = 0;
  PlainCell cell_;
};

CellMerge::CellMerge(std::span<const StoreFile> files, const Plan& plan, size_t slots)
    : files_(files),
      family_of_(files.size()),
      planner_(files, plan.start_row, plan.stop_row, plan.slice_bytes),
      slots_(slots),
      slice_bytes_(plan.slice_bytes),
      max_block_bytes_(plan.max_block_bytes),
      has_mob_files_(std::ranges::any_of(files, &StoreFile::is_mob)) {
  std::map<std::pair<uint8_t, std::string_view>, uint32_t> numbers;
  for (size_t i = 0; plan.retention && i < files.size(); ++i) {
    if (files[i].reader->empty()) continue;
    const auto [entry, is_new] =
        numbers.try_emplace({files[i].table, files[i].family()}, fresh_.size());
    if (is_new) fresh_.push_back(plan.retention(files[i]));
    family_of_[i] = entry->second;
  }
}

CellMerge::~CellMerge() = default;

Result<size_t> CellMerge::Claim(size_t slot) {
  HB_ASSIGN(const bool more, planner_.Next(slots_[slot].slice));
  if (!more) return 0;
  // Huge blocks are copied and compressed apart from the slots' usual buffers, so they count twice.
  const size_t bytes = slots_[slot].slice.bytes;
  return bytes > 4 * slice_bytes_ ? 2 * bytes : bytes + 1;
}

void CellMerge::AddStages(Pipeline& pipeline) {
  pipeline.AddParallel([this](size_t number) -> Status {
    Slot& slot = slots_[number];
    HB_TRY(Merge(slot));
    if (has_mob_files_) FollowMobReferences(slot);
    if (fresh_.empty() || slot.slice.starts_within_row) return {};
    slot.retentions = fresh_;
    return Filter(slot);
  });
  if (fresh_.empty()) return;
  // A slice that starts within a row needs the Retention state that the slice before it left, so it
  // is filtered here, in order.
  pipeline.AddInOrder([this](size_t number) -> Status {
    Slot& slot = slots_[number];
    if (slot.slice.starts_within_row) {
      slot.retentions = std::move(carried_);
      HB_TRY(Filter(slot));
    }
    carried_ = std::move(slot.retentions);
    return Status();
  });
}

Status CellMerge::Merge(Slot& slot) const {
  FileSlice& slice = slot.slice;
  std::ranges::stable_sort(slice.blocks, {}, &SharedBlock::file);
  slot.spans.clear();
  slot.spans.reserve(slice.blocks.size());
  std::vector<Cursor> cursors;
  size_t count = 0;
  for (size_t i = 0; i < slice.blocks.size();) {
    const size_t file = slice.blocks[i]->file();
    const size_t first = slot.spans.size();
    slot.scratch.blocks.LimitBlockSize(files_[file].is_temporary ? kMaxBlockSize
                                                                 : max_block_bytes_);
    for (; i < slice.blocks.size() && slice.blocks[i]->file() == file; ++i) {
      HB_ASSIGN(CellSpan cells, slice.blocks[i]->Read(*files_[file].reader, slot.scratch));
      if (!slice.to.empty()) cells = cells.First(cells.CountBefore(slice.to.key()));
      if (!slice.from.empty()) cells = cells.From(cells.CountBefore(slice.from.key()));
      if (const std::optional<RowBounds>& part = files_[file].part) {
        cells = cells.From(cells.CountWhile([&](Key key) { return part->StartsAfter(key.row()); }));
        cells = cells.First(cells.CountWhile([&](Key key) { return part->EndsAfter(key.row()); }));
      }
      if (!cells.empty()) slot.spans.push_back(cells);
      count += cells.size();
    }
    if (slot.spans.size() > first) {
      cursors.emplace_back(files_[file], file, std::span(slot.spans).subspan(first));
    }
  }
  Entry* entry = slot.cells.Resize(count);
  // A row usually lies in one file. While that holds, whole rows are taken from the winning cursor
  // without a pass through the Merger for each cell.
  const Cursor* previous = nullptr;
  bool in_runs = true;
  for (Merger merger(PointersTo(cursors), std::less()); !merger.done(); merger.Restore()) {
    Cursor& top = merger.top();
    *entry++ = top.entry();
    top.Next();
    if (std::exchange(previous, &top) == &top || in_runs) {
      const Entry* start = std::exchange(entry, top.TakeRowsBefore(merger.RunnerUp(), entry));
      in_runs = entry != start;
    }
  }
  return {};
}

// The merge has put each MOB file's cell beside the references with its key. A MOB file's cell that
// no reference names was deleted or overwritten, and is dropped.
void CellMerge::FollowMobReferences(Slot& slot) const {
  Entry* kept = slot.cells.begin();
  std::vector<Entry> equals;
  for (const Entry* next = kept; next != slot.cells.end();) {
    const std::string_view key = next->cell().key().bytes();
    for (equals.clear(); next != slot.cells.end() && next->cell().key().bytes() == key; ++next)
      equals.push_back(*next);
    for (const Entry entry : equals) {
      if (files_[entry.file].is_mob()) continue;
      const Cell cell = entry.cell().ToCell(files_[entry.file].reader->format().layout);
      const std::optional<MobReference> reference = MobReference::Of(cell.value, cell.tags);
      const auto value = std::ranges::find_if(equals, [&](Entry other) {
        return reference && files_[other.file].is_mob() &&
               files_[other.file].mob_name == reference->file;
      });
      *kept++ = value == equals.end() ? entry : *value;
    }
  }
  slot.cells.SetEnd(kept);
}

HB_HOT_LOOP Status CellMerge::Filter(Slot& slot) const {
  Entry* kept = slot.cells.begin();
  const Entry* const end = slot.cells.end();
  for (const Entry* next = kept; next != end;) {
    const uint32_t file = next->file;
    const OpenHFile& reader = *files_[file].reader;
    const CellLayout layout = reader.format().layout;
    Retention& retention = slot.retentions[family_of_[file]];
    for (; next != end && next->file == file; ++next) {
      const PlainCell cell = next->cell();
      const std::string_view tags = layout.tags ? cell.extras(layout).tags : "";
      const Decision decision = retention.Decide(cell.key(), tags);
      if (!tags.empty()) HB_TRY(retention.CheckTags(tags, decision).Within(reader.file().name()));
      if (decision == Decision::kKept) [[likely]] {
        *kept++ = *next;
      } else {
        ++slot.decisions[static_cast<size_t>(decision)];
      }
    }
  }
  slot.cells.SetEnd(kept);
  slot.decisions[static_cast<size_t>(Decision::kKept)] += slot.cells.size();
  for (Retention& retention : slot.retentions) retention.Detach();
  return {};
}

std::span<const CellMerge::Entry> CellMerge::cells(size_t slot) const { return slots_[slot].cells; }

void CellMerge::Release(size_t slot) {
  slots_[slot].slice.blocks.clear();
  slots_[slot].cells.ClearAndTrim(ReadScratch::kUsualBytes);
}

std::array<uint64_t, kDecisionCount> CellMerge::CountDecisions() const {
  std::array<uint64_t, kDecisionCount> total{};
  for (const Slot& slot : slots_)
    std::ranges::transform(total, slot.decisions, total.begin(), std::plus());
  return total;
}

Status VisitCells(std::span<const StoreFile> files, CellMerge::Plan plan, const MemoryPlan& memory,
                  const SliceVisitor& visit) {
  plan.slice_bytes = memory.batch_bytes(1);
  Pipeline pipeline(memory.threads(), memory.pipeline_bytes());
  CellMerge merge(files, plan, pipeline.slots());
  std::atomic<bool> go_on = true;
  pipeline.SetSource([&](size_t slot) { return go_on ? merge.Claim(slot) : 0; });
  merge.AddStages(pipeline);
  pipeline.AddInOrder([&](size_t slot) -> Status {
    if (go_on) {
      HB_ASSIGN(go_on, visit(merge.cells(slot)));
    }
    merge.Release(slot);
    return {};
  });
  return pipeline.Run();
}

}  // namespace hbulk
