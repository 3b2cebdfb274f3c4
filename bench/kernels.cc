// The inner loops, each on data that fits in cache, and beside its plain twin where it has one.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

#include "base/format.h"
#include "builder/payload/fixed_column_payload.h"
#include "hfile/data_block.h"
#include "hfile/encoding.h"
#include "sort/record_sort.h"

namespace hbulk {
namespace {

// One chunk of order-like lines, in each form that it takes on its way to a block.
struct Sample {
  explicit Sample(size_t key_prefix = 0) {
    std::mt19937_64 random(1);
    while (chunk.text.size() < Chunk::kSize) {
      chunk.text.Append(StrFormat("{}{:016x},cust-{},\"City, {}\",{}.{:02},SKU-{}\n",
                                  std::string(key_prefix, 'k'), random(), random() % 1000000,
                                  random() % 30, random() % 999, random() % 100,
                                  random() % 1000000));
    }
    chunk.dialect = {",", '"'};
    MarkSeparators(chunk.dialect, chunk.text.view(), chunk.marks);
    Pack();
    for (size_t i = 0; i < packed.size(); ++i) records.push_back(packed[i]);
    sorted = records;
    std::sort(sorted.begin(), sorted.end());
    format.ExpandWholeRows(sorted, {&cells, 1});
    block = cells.span().First(cells.span().CountToReach(64 * kKiB));
  }

  void Pack() {
    packed.Clear();
    for (splitter.Start(chunk, std::nullopt); splitter.Next() && splitter.SplitFields().ok();) {
      const MappedRecord record{.row = splitter.fields()[0],
                                .values = splitter.fields(),
                                .size_bound = splitter.text().size()};
      benchmark::DoNotOptimize(format.Pack(mapping, record, splitter.line(), kMiB, packed).ok());
    }
  }

  Mapping mapping = *Mapping::Resolve({.columns = ":key,d:customer,d:city,d:amount,d:sku"}, {});
  FixedColumnPayload format{mapping, {1700000000000}};
  Chunk chunk;
  RecordSplitter splitter;
  RecordBuffer packed;
  std::vector<Record> records;
  std::vector<Record> sorted;
  PlainCells cells;
  CellSpan block;
};

void Time(benchmark::State& state, size_t bytes, const auto& work) {
  for ([[maybe_unused]] auto iteration : state) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(bytes));
}

void Mark(benchmark::State& state, decltype(MarkSeparators) mark) {
  Sample sample;
  Chunk& chunk = sample.chunk;
  Time(state, chunk.text.size(),
       [&] { mark(chunk.dialect, chunk.text.view(), chunk.marks, false); });
}
BENCHMARK_CAPTURE(Mark, vectors, MarkSeparators);
BENCHMARK_CAPTURE(Mark, plain, MarkSeparatorsPlainly);

void SplitAndPack(benchmark::State& state) {
  Sample sample;
  Time(state, sample.chunk.text.size(), [&] { sample.Pack(); });
}
BENCHMARK(SplitAndPack);

void Sort(benchmark::State& state, bool vectors) {
  Sample sample(state.range());
  Buffer space;
  Time(state, sample.packed.bytes().size(), [&] {
    std::vector<Record>& records = sample.sorted = sample.records;
    vectors ? SortRecords(records, space) : std::sort(records.begin(), records.end());
  });
}
BENCHMARK_CAPTURE(Sort, vectors, true)->ArgName("shared_prefix")->Arg(0)->Arg(200);
BENCHMARK_CAPTURE(Sort, plain, false)->ArgName("shared_prefix")->Arg(0)->Arg(200);

void Expand(benchmark::State& state) {
  Sample sample;
  Time(state, sample.cells.byte_size(), [&] {
    sample.cells.Clear();
    sample.format.ExpandWholeRows(sample.sorted, {&sample.cells, 1});
  });
}
BENCHMARK(Expand);

void MakeBlock(benchmark::State& state, Compression compression, Encoding encoding) {
  const Sample sample;
  DataBlockMaker maker;
  DataBlock block;
  const CutBlock cut{sample.block, std::make_shared<CodecTrial>(sample.block)};
  Time(state, sample.block.bytes().size(),
       [&] { maker.Make({.compression = compression, .encoding = encoding}, {}, cut, block); });
}
BENCHMARK_CAPTURE(MakeBlock, plain, Compression::kNone, Encoding::kNone);
BENCHMARK_CAPTURE(MakeBlock, prefix, Compression::kNone, Encoding::kPrefix);
BENCHMARK_CAPTURE(MakeBlock, diff, Compression::kNone, Encoding::kDiff);
BENCHMARK_CAPTURE(MakeBlock, fast_diff, Compression::kNone, Encoding::kFastDiff);
BENCHMARK_CAPTURE(MakeBlock, snappy, Compression::kSnappy, Encoding::kNone);
BENCHMARK_CAPTURE(MakeBlock, lz4, Compression::kLz4, Encoding::kNone);
BENCHMARK_CAPTURE(MakeBlock, zstd, Compression::kZstd, Encoding::kNone);
BENCHMARK_CAPTURE(MakeBlock, gz, Compression::kGzip, Encoding::kNone);

void Decode(benchmark::State& state, Encoding encoding) {
  const Sample sample;
  Buffer storage;
  const std::string_view encoded =
      CellEncoder().Encode(encoding, {}, sample.block, storage).payload;
  Buffer payload;
  PlainCells cells;
  Time(state, sample.block.bytes().size(), [&] {
    payload.Assign(encoded);
    if (!DecodeCells({encoding}, payload, cells).ok())
      state.SkipWithError("the block does not decode");
  });
}
BENCHMARK_CAPTURE(Decode, plain, Encoding::kNone);
BENCHMARK_CAPTURE(Decode, prefix, Encoding::kPrefix);
BENCHMARK_CAPTURE(Decode, diff, Encoding::kDiff);
BENCHMARK_CAPTURE(Decode, fast_diff, Encoding::kFastDiff);

}  // namespace
}  // namespace hbulk
