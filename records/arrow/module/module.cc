#include <cstdlib>

#include "base/errors.h"
#include "records/arrow/module/arrow_reader.h"
#include "records/arrow/module/arrow_writer.h"

namespace hbulk {
namespace {

Result<std::unique_ptr<ColumnarFile>> Opened(std::unique_ptr<ArrowReader> reader) {
  HB_TRY(reader->Open());
  return reader;
}

class Module final : public ArrowModule {
 public:
  Module() {
    // In a conda environment, ORC's library would look for time zones only inside it.
    if (std::getenv("CONDA_PREFIX") != nullptr) setenv("TZDIR", "/usr/share/zoneinfo", 0);
  }

  Result<std::unique_ptr<ColumnarFile>> OpenFile(ColumnarFormat format,
                                                 std::unique_ptr<RandomAccessFile> file,
                                                 ArrowBudget& budget) const override {
    auto context = std::make_shared<ReadContext>(file->name(), budget);
    if (format == ColumnarFormat::kParquet)
      return Opened(NewParquetReader(context, std::move(file), budget.limit));
    return Opened(format == ColumnarFormat::kOrc ? NewOrcReader(context, std::move(file))
                                                 : NewIpcFileReader(context, std::move(file)));
  }

  Result<std::unique_ptr<ColumnarFile>> OpenStream(std::unique_ptr<InputStream> stream,
                                                   const std::string& name,
                                                   ArrowBudget& budget) const override {
    return Opened(
        NewIpcStreamReader(std::make_shared<ReadContext>(name, budget), std::move(stream)));
  }

  Result<std::unique_ptr<ColumnarWriter>> NewWriter(ColumnarWriter::Options options,
                                                    OutputStream& out) const override {
    return NewArrowWriter(std::move(options), out);
  }
};

}  // namespace

const ArrowModule* HbulkArrowModule() {
  static const Module module;
  return &module;
}

}  // namespace hbulk
