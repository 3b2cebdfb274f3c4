// The three things that the library does: build a loadable directory from cells in any order, read
// and seek in a file, and write sorted cells to one file.
//
//   readings DIRECTORY

#include <hbulk/hbulk.h>

#include <print>
#include <string>

namespace {

hbulk::Result<hbulk::BuildSummary> BuildDirectory(const std::string& directory) {
  hbulk::OutputOptions options;
  options.directory = directory;
  options.regions.splits = {"sensor-5"};
  options.files.all.compression = hbulk::Compression::kLz4;
  options.files.all.encoding = hbulk::Encoding::kFastDiff;
  hbulk::Result<hbulk::BulkWriter> writer = hbulk::BulkWriter::Create(options);
  if (!writer.ok()) return writer.status();

  for (int minute = 0; minute < 3; ++minute) {
    for (int sensor = 9; sensor >= 0; --sensor) {
      const std::string row = "sensor-" + std::to_string(sensor);
      const std::string value = std::to_string(20 + sensor + minute);
      hbulk::Status added = writer->Add({.row = row,
                                         .family = "m",
                                         .qualifier = "celsius",
                                         .timestamp = 1700000000000 + int64_t{60000} * minute,
                                         .value = value});
      if (!added.ok()) return added;
    }
  }
  return writer->Finish();
}

hbulk::Status CopyRow(const std::string& from, std::string_view row, const std::string& to) {
  hbulk::Result<hbulk::HFileReader> reader = hbulk::HFileReader::Open(from);
  if (!reader.ok()) return reader.status();
  hbulk::Result<hbulk::HFileWriter> writer = hbulk::HFileWriter::Create(to, {});
  if (!writer.ok()) return writer.status();

  hbulk::Status status = reader->SeekRow(row);
  while (status.ok() && !reader->done() && reader->cell().row == row) {
    std::println("{} at {}: {}", row, reader->cell().timestamp, reader->cell().value);
    status = writer->Add(reader->cell());
    if (status.ok()) status = reader->Next();
  }
  return status.ok() ? writer->Finish() : status;
}

hbulk::Status Run(const std::string& directory) {
  const hbulk::Result<hbulk::BuildSummary> built = BuildDirectory(directory);
  if (!built.ok()) return built.status();
  std::println("{} cells in {} files", built->cells, built->files.size());
  return CopyRow(directory + "/" + built->files.back().path(), "sensor-7", directory + "-sensor-7");
}

}  // namespace

int main(int argc, char** argv) {
  const hbulk::Status status = Run(argc > 1 ? argv[1] : "readings");
  if (!status.ok()) std::println(stderr, "{}", status.message());
  return status.ok() ? 0 : 1;
}
