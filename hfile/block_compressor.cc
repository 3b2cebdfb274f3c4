#include "hfile/block_compressor.h"

#include <cmath>

namespace hbulk {
namespace {

constexpr size_t kMaxSampleBytes = 128 * kKiB;

// Whether the effort is faster than the library. Times cannot decide that, since the files must not
// depend on the machine. But the time of Snappy's and LZ4's libraries follows the size of their
// output, that of kKeys follows the number of cells, and that of kGaps both.
bool IsWorthTrying(Effort effort, Compression compression, const EncodedCells& block,
                   size_t library_bytes) {
  if (compression == Compression::kGzip) return true;
  const size_t bytes_a_cell = library_bytes / block.cells.size();
  if (bytes_a_cell < 4) return false;
  return effort == Effort::kKeys ||
         (effort == Effort::kGaps && block.landmarks.empty() && bytes_a_cell < 32);
}

// The size that a faster way may reach. Deflate's library already gives up some size for speed.
size_t AllowedBytes(Compression compression, size_t library_bytes) {
  return library_bytes + (compression == Compression::kGzip ? 0 : library_bytes / 50);
}

}  // namespace

CodecTrial::CodecTrial(CellSpan cells) {
  if (cells.bytes().size() > kMaxSampleBytes)
    cells = cells.First(cells.CountToReach(kMaxSampleBytes) - 1);
  sample_.Add(cells);
}

bool CodecTrial::Outcome::IsLike(const Outcome& other) const {
  const auto is_near = [&](size_t ours, size_t theirs) {
    const auto share = [](size_t part, size_t whole) {
      return static_cast<double>(part) / static_cast<double>(whole);
    };
    return std::abs(share(ours, raw_bytes) / share(theirs, other.raw_bytes) - 1) < 0.125;
  };
  return is_near(cells, other.cells) && is_near(stored_bytes, other.stored_bytes);
}

BlockCompressor::Payload BlockCompressor::Compress(const FileOptions& options, CellLayout layout,
                                                   CellSpan cells, CodecTrial* trial,
                                                   Buffer& storage) {
  const CodecTrial::Verdict verdict =
      trial != nullptr ? VerdictOf(*trial, options, layout) : CodecTrial::Verdict();
  const Compression compression = options.compression;
  const EncodedCells block = encoder_.Encode(
      options.encoding, layout, cells, compression == Compression::kNone ? storage : encoded_);
  const size_t raw_size = block.payload.size();
  if (!verdict.effort || !Codec::CanGuide(compression, raw_size))
    return {codec_.Compress(compression, options.level, block.payload, storage), raw_size};

  const size_t size = codec_.CompressGuided(compression, block, *verdict.effort, storage).size();
  // The verdict says little about a block that is unlike the sample, so the library gets a chance.
  if (!verdict.outcome.IsLike({cells.size(), raw_size, size}) &&
      codec_.Compress(compression, {}, block.payload, other_way_).size() < size) {
    storage.Swap(other_way_);
  }
  return {storage.view(), raw_size};
}

void BlockCompressor::Trim(size_t bytes) {
  encoder_.Trim(bytes);
  encoded_.ClearAndTrim(bytes);
  other_way_.ClearAndTrim(bytes);
}

CodecTrial::Verdict BlockCompressor::VerdictOf(CodecTrial& trial, const FileOptions& options,
                                               CellLayout layout) {
  const std::lock_guard lock(trial.mutex_);
  if (!trial.verdict_) {
    trial.verdict_ = Try(options, layout, trial.sample_.span());
    trial.sample_.Clear(0);
  }
  return *trial.verdict_;
}

CodecTrial::Verdict BlockCompressor::Try(const FileOptions& options, CellLayout layout,
                                         CellSpan cells) {
  const Compression compression = options.compression;
  if (cells.empty() || options.level || !Codec::CanGuide(compression, cells.bytes().size()))
    return {};
  const EncodedCells block = encoder_.Encode(options.encoding, layout, cells, encoded_);
  const size_t library_bytes = codec_.Compress(compression, {}, block.payload, other_way_).size();
  for (const Effort effort : {Effort::kKeys, Effort::kGaps, Effort::kValues}) {
    if (!IsWorthTrying(effort, compression, block, library_bytes)) break;
    const size_t size = codec_.CompressGuided(compression, block, effort, other_way_).size();
    if (size <= AllowedBytes(compression, library_bytes))
      return {effort, {cells.size(), block.payload.size(), size}};
  }
  return {};
}

}  // namespace hbulk
