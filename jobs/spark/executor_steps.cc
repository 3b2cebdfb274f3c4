#include <bit>

#include "base/frames.h"
#include "base/random_name.h"
#include "builder/directory_builder.h"
#include "builder/record_reader.h"
#include "hfile/codec.h"
#include "jobs/build_job.h"
#include "jobs/output/prepare_output.h"
#include "jobs/spark/messages.h"
#include "store/write/splits.h"

namespace hbulk::spark {
namespace {

// A parcel is one row of Spark's shuffle: u32 region | u8 kind | u32 size | the content of that
// size in LZ4, so that Python and the JVM have less to copy. With --order-by, each
// record is wrapped in another record, whose key is the value of the --order-by column.
enum class Parcel : uint8_t { kRecords, kOrderedRecords, kReport };
constexpr size_t kKindAt = 4;
constexpr size_t kSizeAt = 5;
constexpr size_t kParcelHead = 9;

Result<Resources> ResourcesOfTask(Resources resources) {
  if (resources.memory == 0) resources.memory = 512 * kMiB;
  if (resources.threads == 0) resources.threads = 1;
  return ResolveResources(resources);
}

// The steps that executors run on a partition. By default a task has one thread and 512 MiB.
class Task {
 public:
  explicit Task(const Step& step) : step_(step), options_(step.options.build) {}

  Status Start() {
    HB_ASSIGN(plan_, Plan::Read(step_.in));
    plan_.ApplyTo(options_);
    HB_ASSIGN(const Access access, ReadAccess(step_.in));
    cluster_.emplace(access.Options(options_.cluster));
    Resources& resources = options_.output.resources;
    HB_ASSIGN(resources, ResourcesOfTask(resources));
    HB_ASSIGN(timestamps_, MakeTimestampRule(options_.policy));
    return {};
  }

  Status Sample() {
    KeySampler sampler(std::max<size_t>(plan_.target.regions.count, step_.partitions),
                       options_.output.resources, step_.partitions);
    HB_ASSIGN(const auto source, OpenRows());
    RecordReader reader(*source);
    HB_TRY(reader.Run(
        1,
        [&](const RecordBuffer& records, uint64_t number) {
          return sampler.AddRepeating(records, FirstPosition() + number,
                                      reader.codec().Identify(records));
        },
        [](auto, auto) { return Status(); }));
    HB_ASSIGN(const RecordBuffer sample, sampler.Export());
    return WriteFrame(step_.out, sample.bytes());
  }

  Status Route() {
    Report report;
    parcels_.resize(plan_.splits().size() + 1);
    HB_ASSIGN(const auto source, OpenRows());
    RecordReader reader(*source);
    const auto reject = [&](std::string_view record, std::string_view reason) {
      report.rejects.emplace_back(record, reason);
      return Status();
    };
    HB_TRY(reader.Run(
        1, [&](const RecordBuffer& records, uint64_t) { return Deal(records); }, reject));
    HB_TRY(SendParcels());
    const ReadCounts& counts = reader.counts();
    report.read = counts.records;
    report.without_cells = counts.without_cells;
    report.altered = counts.altered;
    report.input_bytes = source->bytes_read();
    report.key_shapes = source->first_mapping()->key.ShapesSeen();
    return Send(0, Parcel::kReport, report.Serialise());
  }

  Status BuildRegions() {
    const std::string attempt = plan_.workspace + "/" + RandomName();
    options_.output.directory = attempt;
    Resources& resources = options_.output.resources;
    if (step_.ordered()) resources.memory = std::max(resources.memory / 2, 32 * kMiB);
    HB_ASSIGN(const auto builder, StartBuilder(*cluster_, options_.output, options_.policy, {}));
    HB_ASSIGN(const Mapping mapping, MappingOfQuery(Settings(), {plan_.schema}));
    HB_ASSIGN(const auto codec, FixedColumnPayload::Create(mapping, timestamps_));
    Report report;
    HB_TRY(ReceiveParcels(mapping.key, *codec, *builder, report));
    const auto locate = [this](uint64_t position) {
      return StrFormat("partition {}, row {}", position >> RowBits(),
                       position % (uint64_t{1} << RowBits()) + 1);
    };
    Result<BuildSummary> finished = builder->Finish(*codec, locate, {});
    if (finished.status().code() == Status::Code::kConflict) {
      return ConflictError("{}, with --order-by COLUMN", finished.status().message());
    }
    HB_ASSIGN(const BuildSummary built, std::move(finished));
    report.merged = built.records.merged;
    report.cells = built.cells;
    report.deletes = built.deletes;
    report.spilled_bytes = built.spilled_bytes;
    for (const OutputFile& file : built.files) report.files.emplace_back(attempt, file);
    return WriteFrame(step_.out, report.Serialise());
  }

 private:
  SourceSettings Settings() const {
    return SettingsOfSource(options_, timestamps_, MemoryPlan(options_.output.resources));
  }

  Result<std::unique_ptr<RecordSource>> OpenRows() {
    const SparkQuery query{plan_.schema, step_.order_by, options_.output.resources.memory / 2};
    HB_ASSIGN(QueryFiles files, ReadQueryFiles(step_.in));
    if (!files.paths.empty())
      return OpenQueryFiles(Settings(), query, *cluster_, std::move(files), order_);
    return OpenQueryBatches(Settings(), query, StrFormat("partition {}", step_.partition), step_.in,
                            order_);
  }

  // A position has the partition's number in its high bits, and the row's number in the low
  // RowBits.
  int RowBits() const {
    return static_cast<int>(std::bit_width(Record::kMaxPosition) -
                            std::bit_width(step_.partitions));
  }
  uint64_t FirstPosition() const { return uint64_t{step_.partition} << RowBits(); }

  // Adds each record to the parcel of its region, and sends the parcels once they are large.
  Status Deal(const RecordBuffer& records) {
    for (size_t i = 0; i < records.size(); ++i) {
      const Record record = records[i];
      if (record.position() >> RowBits() != 0)
        return UnsupportedError("a partition has too many rows; repartition the query's result");
      RecordBuffer& parcel = parcels_[RegionOf(plan_.splits(), record.key())];
      const uint64_t position = FirstPosition() + record.position();
      if (step_.ordered()) {
        std::array<char, sizeof(uint64_t)> place{};
        PutBig<uint64_t>(place.data(),
                         order_.places[record.position() - order_.first_row] ^ INT64_MIN);
        parcel.Add({place.data(), place.size()}, record.bytes(), position, record.size());
      } else {
        parcel.Add(record.key(), record.payload(), position, record.weight());
      }
    }
    held_bytes_ += records.bytes().size();
    return held_bytes_ <
                   std::min(parcels_.size() * 256 * kKiB, options_.output.resources.memory / 4)
               ? Status()
               : SendParcels();
  }

  Status SendParcels() {
    for (size_t region = 0; region < parcels_.size(); ++region) {
      if (parcels_[region].empty()) continue;
      HB_TRY(Send(region, step_.ordered() ? Parcel::kOrderedRecords : Parcel::kRecords,
                  parcels_[region].bytes()));
      parcels_[region].Clear(options_.output.resources.memory / 2 / parcels_.size());
    }
    held_bytes_ = 0;
    return {};
  }

  Status Send(size_t region, Parcel kind, std::string_view content) {
    const std::string_view packed = codec_.Compress(Compression::kLz4, {}, content, content_);
    char* const head = frame_.Resize(kParcelHead + packed.size());
    PutBytes(Put(Put(Put(head, static_cast<uint32_t>(region)), kind),
                 static_cast<uint32_t>(content.size())),
             packed);
    return WriteFrame(step_.out, frame_.view());
  }

  Status ReceiveParcels(const RowKey& key, const PayloadCodec& codec, DirectoryBuilder& builder,
                        Report& report) {
    Sorter by_order(options_.output.resources);
    RecordBuffer records;
    for (;; records.Clear()) {
      HB_ASSIGN(const bool more, ReadFrame(step_.in, frame_));
      if (!more) break;
      if (frame_.size() < kParcelHead) return CorruptError("a parcel of the shuffle is damaged");
      const auto kind = LoadUnaligned<Parcel>(&frame_[kKindAt]);
      HB_TRY(codec_.Decompress(Compression::kLz4, frame_.view().substr(kParcelHead),
                               LoadUnaligned<uint32_t>(&frame_[kSizeAt]), content_));
      const std::string_view content = content_.view();
      if (kind == Parcel::kReport) {
        HB_ASSIGN(Report part, Report::Parse(content));
        HB_TRY(key.AddShapes(part.key_shapes));
        report.Add(std::move(part));
        continue;
      }
      HB_TRY(AddRecords(content, records));
      HB_TRY(kind == Parcel::kRecords ? builder.Add(records, 0, codec) : by_order.Add(records));
    }
    if (!step_.ordered()) return {};
    HB_ASSIGN(const std::unique_ptr<SortedReader> reader, by_order.Read());
    for (uint64_t position = 0;; records.Clear()) {
      HB_ASSIGN(const SortedReader::Batch batch, reader->Next(256 * kKiB));
      if (batch.records.empty()) return {};
      for (const Record wrapper : batch.records) {
        const Record record(wrapper.payload().data());
        records.Add(record.key(), record.payload(), position++, record.weight());
      }
      HB_TRY(builder.Add(records, 0, codec));
    }
  }

  const Step& step_;
  BuildOptions options_;
  Plan plan_;
  std::optional<Cluster> cluster_;
  RowOrder order_;
  TimestampRule timestamps_;
  std::vector<RecordBuffer> parcels_;  // By region.
  size_t held_bytes_ = 0;
  Codec codec_;
  Buffer frame_;
  Buffer content_;
};

Status RunTask(const Step& step, Status (Task::*work)()) {
  Task task(step);
  HB_TRY(task.Start());
  return (task.*work)();
}

}  // namespace

Status ReadFile(const Step& step) {
  HB_ASSIGN(const Access access, ReadAccess(step.in));
  HB_ASSIGN(const std::string name, ReadText(step.in));
  HB_ASSIGN(const std::string path, ReadText(step.in));
  const BuildOptions& options = step.options.build;
  const Cluster cluster(access.Options(options.cluster));
  HB_ASSIGN(const FileStatus file, cluster.Stat(path));
  HB_ASSIGN(Resources resources, ResourcesOfTask(options.output.resources));
  Report report;
  const auto reject = [&](std::string_view record, std::string_view reason) {
    report.rejects.emplace_back(record, reason);
    return Status();
  };
  HB_ASSIGN(const ReadCounts counts,
            WritePickledTable(SettingsOfSource(options, {}, MemoryPlan(resources)), step.table,
                              cluster, file, name, reject, step.out));
  // The other records are counted if the query passes them on.
  std::tie(report.read, report.altered) = std::tie(counts.rejected, counts.altered);
  HB_TRY(WriteFrame(step.out, "end"));
  return WriteFrame(step.out, report.Serialise());
}

Status Sample(const Step& step) { return RunTask(step, &Task::Sample); }
Status Route(const Step& step) { return RunTask(step, &Task::Route); }
Status BuildRegions(const Step& step) { return RunTask(step, &Task::BuildRegions); }

}  // namespace hbulk::spark
