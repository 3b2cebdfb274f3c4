#include "hbulk/bulk_writer.h"

#include "base/context.h"
#include "base/errors.h"
#include "base/thread.h"
#include "builder/directory_builder.h"
#include "builder/payload/cell_list_payload.h"
#include "jobs/output/prepare_output.h"
#include "records/text/chunk_reader.h"

namespace hbulk {

struct BulkWriter::State {
  State(std::unique_ptr<Cluster> files, std::unique_ptr<DirectoryBuilder> started)
      : cluster(std::move(files)),
        job(Context::CurrentJob()),
        builder(std::move(started)),
        format(builder->timestamps()),
        packer(format) {}

  // Passes the packed records on. The caller's thread is the bottleneck, so another thread samples
  // and stores them while the caller packs more.
  Status Flush() {
    const Context context(job);
    packer.Flush(records);
    HB_TRY(AwaitStoring());
    std::swap(records, storing);
    records.Clear(8 * Chunk::kSize);
    const auto store = [this, first = std::exchange(packed, packed + storing.size())] {
      stored = CatchOutOfMemory([&] { return builder->Add(storing, first, format); });
    };
    if (builder->memory().threads() > 1) TryStartThread(helper, store);
    if (helper.empty()) store();
    return {};
  }

  Status AwaitStoring() {
    helper.clear();
    return error = stored.ok() ? CheckInterrupt() : stored;
  }

  std::unique_ptr<Cluster> cluster;  // For an output on HDFS.
  std::shared_ptr<Context::Job> job;
  std::unique_ptr<DirectoryBuilder> builder;
  CellListPayload format;
  CellListPayload::Packer packer;
  RecordBuffer records;
  uint64_t cells = 0;
  uint64_t packed = 0;
  Status error;
  // The helper has the next two members while it runs. It comes last, so that it ends first.
  RecordBuffer storing;
  Status stored;
  std::vector<std::jthread> helper;
};

BulkWriter::BulkWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
BulkWriter::BulkWriter(BulkWriter&&) noexcept = default;
BulkWriter& BulkWriter::operator=(BulkWriter&&) noexcept = default;
BulkWriter::~BulkWriter() = default;

Result<BulkWriter> BulkWriter::Create(const OutputOptions& output, const CellPolicy& policy,
                                      const ClusterOptions& cluster) {
  const Context context(output.progress, output.stop);
  auto files = std::make_unique<Cluster>(cluster);
  HB_ASSIGN(auto builder, StartBuilder(*files, output, policy, {}));
  return BulkWriter(std::make_unique<State>(std::move(files), std::move(builder)));
}

Status BulkWriter::Add(const Cell& cell) {
  State& state = *state_;
  if (!state.error.ok()) return state.error;
  if (cell.timestamp == kLatestTimestamp) [[unlikely]] {
    Cell stamped = cell;
    stamped.timestamp = state.builder->timestamps().job_timestamp;
    return Add(stamped);
  }
  const size_t max_size = state.builder->memory().max_record_size();
  if (CellListPayload::Weight(cell) > max_size) return RecordTooLarge(max_size);
  if (state.cells == Record::kMaxPosition)
    return UsageError("there are too many cells for one job");
  HB_TRY(state.packer.Add(cell, state.cells, state.records));
  ++state.cells;
  return state.records.bytes().size() < 2 * Chunk::kSize ? Status() : state.Flush();
}

Result<BuildSummary> BulkWriter::Finish() {
  State& state = *state_;
  if (!state.error.ok()) return state.error;
  HB_TRY(state.Flush());
  const Context context(state.job);
  HB_TRY(state.AwaitStoring());
  state.storing.Clear(0);
  state.error = UsageError("the writer is already finished");
  const std::unique_ptr<DirectoryBuilder> builder = std::move(state.builder);
  return builder->Finish(state.format,
                         [](uint64_t position) { return StrFormat("cell {}", position + 1); },
                         {.records = {.read = state.cells}});
}

}  // namespace hbulk
