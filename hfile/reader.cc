#include "hbulk/hfile_reader.h"

#include "base/errors.h"
#include "base/local_file.h"
#include "hfile/bloom_reader.h"
#include "hfile/index_cursor.h"

namespace hbulk {

struct HFileReader::State {
  explicit State(std::shared_ptr<const OpenHFile> opened) : file(std::move(opened)), index(*file) {}

  // Reads the block at which the index stands, if any.
  Status Load() {
    if (index.done()) return {};
    HB_TRY(file->ReadCells(index.handle(), scratch, block).status());
    if (CompareKeys(block.span().front().key(), index.key()) < 0) {
      return file->Fault(index.handle().offset, "the block starts before its key in the index");
    }
    rest = block.span();
    return {};
  }

  Status NextBlock() {
    const OwnedKey last(block.span().back().key());
    HB_TRY(index.Next(scratch));
    if (!index.done() && CompareKeys(last.key(), index.key()) > 0) {
      return file->Fault(index.handle().offset, "the block's key in the index is out of order");
    }
    return Load();
  }

  std::shared_ptr<const OpenHFile> file;
  IndexCursor index;
  ReadScratch scratch;
  PlainCells block;
  CellSpan rest;
};

HFileReader::HFileReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
HFileReader::HFileReader(HFileReader&&) noexcept = default;
HFileReader& HFileReader::operator=(HFileReader&&) noexcept = default;
HFileReader::~HFileReader() = default;

Result<HFileReader> HFileReader::Open(const std::string& path) {
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, OpenLocalFile(path));
  HB_ASSIGN(std::shared_ptr<const OpenHFile> opened, OpenHFile::Open(std::move(file)));
  HFileReader reader(std::make_unique<State>(std::move(opened)));
  HB_TRY(reader.SeekRow(""));
  return reader;
}

uint64_t HFileReader::cell_count() const { return state_->file->trailer().cells; }
bool HFileReader::done() const { return state_->rest.empty(); }
Cell HFileReader::cell() const {
  return state_->rest.front().ToCell(state_->file->format().layout);
}

Status HFileReader::Next() {
  state_->rest = state_->rest.From(1);
  return done() ? state_->NextBlock() : Status();
}

Status HFileReader::Seek(const Cell& key) {
  State& state = *state_;
  state.rest = {};
  if (key.row.size() > UINT16_MAX || key.family.size() > UINT8_MAX) {
    return UsageError("the row or family to seek is longer than any can be");
  }
  const OwnedKey target(key);
  HB_TRY(state.index.Seek(target.key(), state.scratch));
  HB_TRY(state.Load());
  if (done()) return {};
  state.rest = state.rest.From(state.rest.CountBefore(target.key()));
  return done() ? state.NextBlock() : Status();
}

Status HFileReader::SeekRow(std::string_view row) {
  return Seek({.row = row, .timestamp = kLatestTimestamp, .type = CellType::kFirst});
}

Result<bool> HFileReader::MayContainRow(std::string_view row) {
  return hbulk::MayContainRow(*state_->file, row, state_->scratch);
}

}  // namespace hbulk
