#include "hbulk/hfile_writer.h"

#include <unistd.h>

#include "base/disk_writer.h"
#include "base/errors.h"
#include "base/local_file.h"
#include "base/path.h"
#include "base/random_name.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "hfile/block_cutter.h"
#include "hfile/file_assembler.h"

namespace hbulk {
namespace {

constexpr size_t kBatchBytes = 256 * kKiB;
constexpr size_t kDiskBufferBytes = 16 * kMiB;

Status CheckAbsent(const std::string& path) {
  return access(path.c_str(), F_OK) == 0 ? UsageError("{} exists; name a new file", path)
                                         : Status();
}

}  // namespace

class HFileWriter::State {
 public:
  State(const std::string& path, const Options& options)
      : path_(path),
        // Loaders pass over names that start with an underscore.
        temporary_(StrFormat("{}/_hbulk-{}", Path(path).Resolved().Parent(), RandomName())),
        options_(options),
        disk_(kDiskBufferBytes, 1),
        cutter_(options.file.block_size) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (file_ != nullptr) unlink(temporary_.c_str());
  }

  Status Open() {
    HB_ASSIGN(file_, disk_.Create(temporary_));
    assembler_.emplace(*file_, options_.file, options_.layout);
    return {};
  }

  Status Add(const Cell& cell) {
    if (!error_.ok()) return error_;
    HB_TRY(Check(cell));
    if (cells_.byte_size() >= kBatchBytes) HB_TRY(error_ = WriteBlocks(false));
    cells_.Add(cell, options_.layout);
    return {};
  }

  Status Finish() {
    HB_TRY(std::exchange(error_, UsageError("the writer is already finished")));
    HB_TRY(WriteBlocks(true));
    HB_TRY(assembler_->Finish(options_.create_time.value_or(NowMillis())));
    HB_TRY(file_->Close([] { return Status(); }));
    HB_TRY(disk_.Drain());
    HB_TRY(CheckAbsent(path_));
    HB_TRY(Rename(temporary_, path_));
    return SyncDirectory(Path(path_).Resolved().Parent());
  }

 private:
  Status Check(const Cell& cell) const {
    HB_TRY(CheckCell(cell));
    if (!cell.tags.empty() && !options_.layout.tags) {
      return InputError("the cell has tags; set layout.tags in the writer's options");
    }
    if (cell.sequence_id > INT64_MAX) return InputError("the sequence id is over 2^63 - 1");
    if (cells_.empty()) return CheckFamily(cell.family);
    const Cell last = cells_.span().back().ToCell(options_.layout);
    if (cell.family != last.family) {
      return InputError("a file holds one family, and this one holds {}", Quote(last.family));
    }
    const std::strong_ordering order = CompareKeys(last, cell);
    if (std::is_lt(order) || (std::is_eq(order) && cell.sequence_id < last.sequence_id)) return {};
    return InputError("{} does not sort after {}; BulkWriter takes cells in any order",
                      DescribeColumn(cell), DescribeColumn(last));
  }

  Status WriteBlocks(bool last) {
    cutter_.Add(cells_.span(), cut_);
    if (last) cutter_.Flush(cut_);
    for (const CutBlock& cut : cut_.blocks) {
      maker_.Make(options_.file, options_.layout, cut, block_);
      HB_TRY(assembler_->Add(block_));
    }
    cut_.Clear();
    cells_.Clear();
    return {};
  }

  std::string path_;
  std::string temporary_;
  Options options_;
  DiskWriter disk_;
  std::unique_ptr<DiskWriter::File> file_;
  PlainCells cells_;  // Ends with the last cell added.
  BlockCutter cutter_;
  BlockCutter::Output cut_;
  DataBlockMaker maker_;
  DataBlock block_;
  std::optional<FileAssembler> assembler_;
  Status error_;
};

HFileWriter::HFileWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
HFileWriter::HFileWriter(HFileWriter&&) noexcept = default;
HFileWriter& HFileWriter::operator=(HFileWriter&&) noexcept = default;
HFileWriter::~HFileWriter() = default;

Result<HFileWriter> HFileWriter::Create(const std::string& path, const Options& options) {
  HB_TRY(CheckFileOptions(options.file));
  HB_TRY(CheckAbsent(path));
  auto state = std::make_unique<State>(path, options);
  HB_TRY(state->Open());
  return HFileWriter(std::move(state));
}

Status HFileWriter::Add(const Cell& cell) { return state_->Add(cell); }
Status HFileWriter::Finish() { return state_->Finish(); }

}  // namespace hbulk
