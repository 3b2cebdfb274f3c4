#include "loader/put_files.h"

#include <atomic>

#include "base/context.h"
#include "base/errors.h"
#include "base/stopwatch.h"
#include "store/read/cell_merge.h"

namespace hbulk {

Status PutFiles(std::span<const StoreFile> files, ThriftCatalog& gateway, const TableName& table,
                std::vector<double>* batch_seconds) {
  constexpr size_t kConnections = 4;
  uint64_t total_bytes = 0;
  for (const StoreFile& file : files) {
    total_bytes += file.reader->file().size();
    if (file.reader->info().GetInteger<int32_t>(info_key::kLongestTags) > 0) {
      return UnsupportedError("{} has cells with tags, which Puts cannot carry; load it in bulk",
                              file.reader->file().name());
    }
  }
  Pipeline pipeline(kConnections);
  CellMerge merge(files,
                  {.retention = [](const StoreFile&) { return Retention::ForDuplicates(); },
                   .slice_bytes = 512 * kKiB},
                  pipeline.slots());
  pipeline.SetSource([&](size_t slot) {
    ReportProgress({"putting", merge.stored_bytes_claimed(), total_bytes});
    return merge.Claim(slot);
  });
  merge.AddStages(pipeline);
  std::atomic<bool> started{false};
  std::mutex mutex;
  pipeline.AddParallel([&](size_t slot) {
    std::vector<Cell> cells;
    for (const CellMerge::Entry entry : merge.cells(slot)) cells.push_back(entry.cell().ToCell({}));
    const Stopwatch clock;
    Status written = gateway.Write(table, cells);
    if (const std::lock_guard lock(mutex); batch_seconds != nullptr)
      batch_seconds->push_back(clock.Seconds());
    if (written.code() != Status::Code::kDenied) started = true;
    return written;
  });
  Status status = pipeline.Run();
  return status.ok() || !started ? status
                                 : Status(Status::Code::kPartial, std::string(status.message()));
}

}  // namespace hbulk
