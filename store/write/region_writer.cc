#include "store/write/region_writer.h"

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "base/hash.h"
#include "base/local_file.h"
#include "base/text.h"
#include "hfile/file_assembler.h"
#include "store/write/file_cutter.h"

namespace hbulk {

struct RegionWriter::Slot {
  std::vector<PlainCells> cells;
  FileCutter::Output output;
  std::vector<size_t> families;   // The family of each block.
  std::vector<DataBlock> blocks;  // May have spare ones at the end.
};

// Hashes a file on its way to the disk.
struct RegionWriter::OpenFile final : OutputStream {
  OpenFile(std::string path, std::unique_ptr<DiskWriter::File> file, const Family& family)
      : path(std::move(path)),
        file(std::move(file)),
        assembler(*this, family.options, family.layout) {}

  Status Write(std::string_view bytes) override {
    hasher.Add(bytes);
    size += bytes.size();
    return file->Write(bytes);
  }

  std::string path;
  std::unique_ptr<DiskWriter::File> file;
  Hasher hasher;
  uint64_t size = 0;
  FileAssembler assembler;
};

// `cutter` and `file` belong to different stages, so the cutter may be some blocks or files ahead.
struct RegionWriter::FamilyState {
  FileCutter cutter;
  std::unique_ptr<OpenFile> file;
};

RegionWriter::RegionWriter(Plan plan, size_t slots)
    : plan_(std::move(plan)), disk_(plan_.disk_buffer_bytes, plan_.families.size()), slots_(slots) {
  for (const Family& family : plan_.families) {
    families_.push_back({{plan_.splits, plan_.max_file_size, family.options.block_size}, nullptr});
  }
  for (Slot& slot : slots_) slot.cells.resize(families_.size());
}

void RegionWriter::AddStages(Pipeline& pipeline) {
  pipeline.AddInOrder([this](size_t slot) {
    Cut(slots_[slot]);
    return Status();
  });
  pipeline.AddParallel([this](size_t slot) {
    MakeBlocks(slots_[slot]);
    return Status();
  });
  pipeline.AddInOrder([this](size_t slot) { return Append(slots_[slot]); });
}

RegionWriter::~RegionWriter() = default;

std::span<PlainCells> RegionWriter::cells(size_t slot) { return slots_[slot].cells; }

void RegionWriter::Cut(Slot& slot) {
  for (size_t family = 0; family < families_.size(); ++family) {
    families_[family].cutter.Add(slot.cells[family].span(), slot.output);
    slot.families.resize(slot.output.placements.size(), family);
  }
}

void RegionWriter::MakeBlocks(Slot& slot) const {
  // A codec's working memory can be megabytes, and there are twice as many slots as threads.
  thread_local DataBlockMaker maker;
  slot.blocks.resize(std::max(slot.blocks.size(), slot.families.size()));
  for (size_t i = 0; i < slot.families.size(); ++i) {
    const Family& family = plan_.families[slot.families[i]];
    maker.Make(family.options, family.layout, slot.output.cut.blocks[i], slot.blocks[i]);
  }
  maker.Trim(4 * plan_.batch_bytes);
}

Status RegionWriter::Append(Slot& slot) {
  for (size_t i = 0; i < slot.families.size(); ++i) {
    const Family& family = plan_.families[slot.families[i]];
    std::unique_ptr<OpenFile>& file = families_[slot.families[i]].file;
    if (file == nullptr) {
      const std::string directory = plan_.directory + "/" + family.name;
      HB_TRY(CreateDirectories(directory));
      const std::string path = StrFormat("{}/_{}", directory, files_started_++);
      HB_ASSIGN(std::unique_ptr<DiskWriter::File> created, disk_.Create(path));
      file = std::make_unique<OpenFile>(path, std::move(created), family);
    }
    HB_TRY(file->assembler.Add(slot.blocks[i]));
    slot.blocks[i].storage.ClearAndTrim(
        std::min(4 * family.options.block_size + 4 * kKiB, 4 * plan_.batch_bytes));
    const FileCutter::Placement placement = slot.output.placements[i];
    if (placement.ends_file) HB_TRY(EndFile(slot.families[i], placement.region));
  }
  for (PlainCells& cells : slot.cells) cells.Clear(4 * plan_.batch_bytes / slot.cells.size());
  slot.output.Clear();
  slot.families.clear();
  return {};
}

Status RegionWriter::EndFile(size_t family, size_t region) {
  const std::unique_ptr<OpenFile> open = std::move(families_[family].file);
  HB_TRY(open->assembler.Finish(plan_.create_time));
  const OutputFile& file = manifest_.files.emplace_back(
      OutputFile{.family = plan_.families[family].name,
                 .hash = open->hasher.HexDigest(),
                 .region = region,
                 .first_row = std::string(open->assembler.first_key().row()),
                 .last_row = std::string(open->assembler.last_key().row()),
                 .cells = open->assembler.stats().cells,
                 .size = open->size,
                 .versions = open->assembler.most_versions()});
  manifest_bytes_ += sizeof(OutputFile) + file.first_row.size() + file.last_row.size();
  if (manifest_bytes_ > plan_.max_manifest_bytes) {
    return UsageError(
        "the list of files, with their first and last rows, passes its share of the memory at {}; "
        "give more --memory, or use fewer regions",
        CountOf(manifest_.files.size(), "file"));
  }
  return open->file->Close(
      [this, from = open->path, to = plan_.directory + "/" + file.path()]() -> Status {
        HB_TRY(Rename(from, to));
        if (plan_.on_file) plan_.on_file(to);
        return {};
      });
}

Status RegionWriter::Close() {
  Slot& slot = slots_.front();
  for (size_t family = 0; family < families_.size(); ++family) {
    families_[family].cutter.EndFile(slot.output);
    slot.families.resize(slot.output.placements.size(), family);
  }
  MakeBlocks(slot);
  return Append(slot);
}

Result<Manifest> RegionWriter::Sync() {
  HB_TRY(disk_.Drain());
  std::set<std::string> paths;
  for (const OutputFile& file : manifest_.files) {
    if (!paths.insert(file.path()).second) {
      return IoError("two files have the hash {}; run again with another --timestamp", file.hash);
    }
  }
  std::ranges::stable_sort(manifest_.files, {}, &OutputFile::family);
  return std::move(manifest_);
}

}  // namespace hbulk
