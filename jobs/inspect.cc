#include "hbulk/inspect.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "hbase/cluster.h"
#include "jobs/source/snapshots.h"
#include "store/read/cell_merge.h"
#include "store/read/store_finder.h"
#include "store/rewrite.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

constexpr size_t kLargestRowsKept = 10;

// FileInfo does not record the types of its values, so this decodes only the keys that HBase
// defines, and only if the value has the expected size.
std::string ShowInfoValue(const FileInfo& info, std::string_view key, std::string_view value) {
  using namespace info_key;  // NOLINT(google-build-using-namespace)
  const auto among = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::contains(keys, key);
  };
  if (const auto range = info.GetTimeRange(); key == kTimeRange && range) {
    return StrFormat("{} to {}", range->min, range->max);
  }
  if (value.size() == 1 && among({kTagsCompressed, kMajorCompaction, kExcludeFromMinor,
                                  kKeepCellSequenceIds, "HISTORICAL"})) {
    return value[0] != 0 ? "true" : "false";
  }
  if (value.size() == 4 &&
      among({kAverageKeySize, kAverageValueSize, kLongestTags, kCellVersion, kBloomPrefixSize})) {
    return std::to_string(LoadBig<int32_t>(value.data()));
  }
  if (value.size() == 8 && among({kCreateTime, kMaxCellSequenceId, kFileSequenceId, kFamilyMarkers,
                                  kEarliestPut, kBulkLoadTime, "hfile.LEN_OF_BIGGEST_CELL"})) {
    return std::to_string(LoadBig<int64_t>(value.data()));
  }
  return Escape(value);
}

std::optional<FileReport::Filter> ReportFilter(const std::optional<BloomMeta>& meta,
                                               Bloom::Kind kind) {
  if (!meta) return std::nullopt;
  return FileReport::Filter{
      std::string(HBaseName(kind)), meta->key_count, meta->capacity, meta->byte_count,
      meta->chunks.size(),          meta->hash_count};
}

FileReport ReportFile(const OpenHFile& reader) {
  const Trailer& trailer = reader.trailer();
  FileReport report{
      .path = reader.file().name(),
      .size = reader.file().size(),
      .uncompressed_size = trailer.raw_bytes,
      .cells = trailer.cells,
      .version = StrFormat("{}.{}", Trailer::kMajorVersion, trailer.minor_version),
      .comparator = trailer.comparator,
      .compression = std::string(HBaseName(trailer.compression)),
      .encoding = std::string(HBaseName(reader.format().encoding)),
      .index_levels = trailer.index_levels,
      .root_index_entries = trailer.root_index_entries,
      .index_bytes = trailer.index_bytes,
      .bloom = ReportFilter(reader.bloom_meta(), reader.bloom().kind),
      .delete_family_bloom = ReportFilter(reader.marker_bloom_meta(), Bloom::Kind::kRow),
      .offsets = {{"first_data_block", trailer.first_data_offset},
                  {"last_data_block", trailer.last_data_offset},
                  {"root_index", trailer.root_index_offset},
                  {"file_info", trailer.file_info_offset}}};
  if (!reader.empty()) {
    report.family = reader.first_key().family();
    report.first_row = reader.first_key().row();
    report.last_row = reader.last_key().row();
    if (const auto range = reader.info().GetTimeRange())
      report.time_range = {range->min, range->max};
  }
  for (size_t i = 0; i < reader.meta_index().size(); ++i) {
    report.meta_blocks.emplace_back(reader.meta_index().key(i));
  }
  for (const auto& [key, value] : reader.info().entries()) {
    report.file_info[Escape(key)] = ShowInfoValue(reader.info(), key, value);
  }
  return report;
}

// Makes a CellReport from cells that arrive in key order.
class CellTally {
 public:
  void Add(PlainCell cell) {
    const Key key = cell.key();
    if (row_cells_ == 0 || !EqualPadded(key.row(), row_.view())) {
      EndRow();
      row_.Assign(key.row());
    }
    ++row_cells_;
    row_bytes_ += cell.value().end() - cell.bytes().begin();
    if (key.type() != CellType::kPut) ++report_.markers;
    ++report_.key_sizes[std::bit_width(key.bytes().size())];
    ++report_.value_sizes[std::bit_width(cell.value().size())];
  }

  CellReport Finish() {
    EndRow();
    return std::move(report_);
  }

 private:
  void EndRow() {
    if (row_cells_ == 0) return;
    ++report_.rows;
    report_.cells += row_cells_;
    std::vector<CellReport::Row>& largest = report_.largest_rows;
    if (largest.size() < kLargestRowsKept || row_bytes_ > largest.back().bytes) {
      const auto place =
          std::ranges::upper_bound(largest, row_bytes_, std::greater(), &CellReport::Row::bytes);
      largest.insert(place, {std::string(row_.view()), row_cells_, row_bytes_});
      largest.resize(std::min(largest.size(), kLargestRowsKept));
    }
    row_cells_ = row_bytes_ = 0;
  }

  CellReport report_;
  Buffer row_;
  uint64_t row_cells_ = 0;
  uint64_t row_bytes_ = 0;
};

Result<CellReport> ReportCells(const std::vector<StoreFile>& files, const MemoryPlan& memory) {
  HB_ASSIGN(const ReducedFiles reduced, ReduceOverlap(files, {}, memory));
  Pipeline pipeline(memory.threads(), memory.merge_bytes());
  CellMerge merge(
      reduced.files,
      {.slice_bytes = memory.batch_bytes(1), .max_block_bytes = memory.max_block_bytes()},
      pipeline.slots());
  CellTally tally;
  pipeline.SetSource([&](size_t slot) { return merge.Claim(slot); });
  merge.AddStages(pipeline);
  pipeline.AddInOrder([&](size_t slot) {
    for (const CellMerge::Entry entry : merge.cells(slot)) tally.Add(entry.cell());
    merge.Release(slot);
    return Status();
  });
  HB_TRY(pipeline.Run());
  return tally.Finish();
}

Result<InspectSummary> InspectTable(const Cluster& cluster, const InspectOptions& options) {
  if (!options.paths.empty() || !options.snapshot.empty() || options.stats)
    return UsageError("--table shows a table's regions; leave out PATH, --snapshot and --stats");
  if (!options.cluster.thrift.empty())
    return UsageError("a Thrift gateway knows nothing of a region's load; leave out --thrift");
  HB_ASSIGN(const TableName table, TableName::Parse(options.table));
  HB_ASSIGN(HBaseClient* const hbase, cluster.hbase());
  HB_TRY(hbase->Regions(table).status());
  InspectSummary summary;
  HB_ASSIGN(summary.regions, hbase->RegionLoads(table));
  return summary;
}

}  // namespace

Result<InspectSummary> Inspect(const InspectOptions& options) {
  const Cluster cluster(options.cluster);
  if (!options.table.empty()) return InspectTable(cluster, options);
  HB_ASSIGN(const auto paths, PathsToRead(cluster, options.paths, options.snapshot));
  HB_ASSIGN(const Resources resources, ResolveResources(options.resources));
  HB_ASSIGN(const FoundStores found,
            FoundStores::Find(cluster, paths, FoundStores::Purpose::kFiles));
  HB_ASSIGN(const std::vector<StoreFile> files,
            OpenStoreFiles(cluster, found.entries, resources.threads));
  InspectSummary summary;
  // The merge goes first, so that its buffers and the reports are not held together.
  if (options.stats) {
    HB_ASSIGN(summary.stats, ReportCells(files, MemoryPlan(resources)));
    ReleaseFreeMemory();
  }
  for (const StoreFile& file : files) summary.files.push_back(ReportFile(*file.reader));
  std::ranges::sort(summary.files, {}, [](const FileReport& file) {
    return std::tie(file.family, file.first_row, file.path);
  });
  if (paths.size() == 1) {
    HB_ASSIGN(summary.splits, ReadSplitsOf(cluster, paths[0]));
  }
  return summary;
}

}  // namespace hbulk
