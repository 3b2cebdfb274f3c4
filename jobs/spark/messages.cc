#include "jobs/spark/messages.h"

#include <nlohmann/json.hpp>

#include "base/frames.h"

namespace hbulk {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputFile, family, hash, region, first_row, last_row, cells,
                                   size, versions)

namespace spark {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, schema, timestamp, expired_before, table, region_count,
                                   region_bytes, splits, directory, workspace, webhdfs, user,
                                   properties)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, read, without_cells, altered, input_bytes, rejects,
                                   key_shapes, merged, cells, deletes, spilled_bytes, files)

namespace {

Status Garbled() {
  return CorruptError(
      "a message between the steps is damaged; is the same hbulk on every machine?");
}

// In MessagePack, whose strings can hold any bytes.
std::string Encode(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

template <typename T>
Result<T> Decode(std::string_view bytes) try {
  return nlohmann::json::from_msgpack(bytes).get<T>();
} catch (const nlohmann::json::exception&) {
  return Garbled();
}

}  // namespace

Result<Plan> Plan::Read(InputStream& in) {
  Buffer frame;
  HB_TRY(ReadFrame(in, frame).status());
  return Decode<Plan>(frame.view());
}

Status Plan::Write(OutputStream& out) const {
  HB_TRY(WriteFrame(out, Encode(*this)));
  return WriteFrame(out, std::to_string(needs_sample() ? 0 : splits.size() + 1));
}

Plan Plan::Of(const BuildOptions& options) {
  const RegionOptions& regions = options.output.regions;
  Plan plan{.timestamp = options.policy.timestamp.value_or(0),
            .expired_before = {options.policy.expired_before.begin(),
                               options.policy.expired_before.end()},
            .region_count = regions.count,
            .region_bytes = regions.bytes_each,
            .splits = regions.splits};
  for (const auto& [family, file] : options.output.files.table) {
    if (file.ok())
      plan.table[family] = {file->compression, file->encoding, file->bloom.kind,
                            file->bloom.prefix_size, file->block_size};
  }
  return plan;
}

void Plan::ApplyTo(BuildOptions& options) const {
  options.policy.timestamp = timestamp;
  options.policy.expired_before = {expired_before.begin(), expired_before.end()};
  options.output.regions = {.splits = splits,
                            .max_file_size = options.output.regions.max_file_size};
  for (const auto& [family, settings] : table) {
    FileOptions file;
    std::tie(file.compression, file.encoding, file.bloom.kind, file.bloom.prefix_size,
             file.block_size) = settings;
    options.output.files.table.insert_or_assign(family, file);
  }
}

Result<Report> Report::Parse(std::string_view bytes) { return Decode<Report>(bytes); }
std::string Report::Serialise() const { return Encode(*this); }

void Report::Add(Report other) {
  for (const auto count :
       {&Report::read, &Report::without_cells, &Report::altered, &Report::input_bytes,
        &Report::merged, &Report::cells, &Report::deletes, &Report::spilled_bytes}) {
    this->*count += other.*count;
  }
  std::ranges::move(other.rejects, std::back_inserter(rejects));
  std::ranges::move(other.files, std::back_inserter(files));
}

Status AddRecords(std::string_view bytes, RecordBuffer& records) {
  while (!bytes.empty()) {
    const Record record(bytes.data());
    if (record.size() > bytes.size()) return Garbled();
    records.Add(record);
    bytes.remove_prefix(record.size());
  }
  return {};
}

}  // namespace spark
}  // namespace hbulk
