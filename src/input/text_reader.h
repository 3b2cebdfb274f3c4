#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hbulk/base/progress.h"
#include "hbulk/input/text_source.h"

namespace hbulk {

// Takes packed records, from several threads at once and in no particular order. `first_number`
// counts the packed records before these in the input.
using RecordSink = std::function<Status(const RecordBuffer& records, uint64_t first_number)>;

// Takes each bad record, whole and in input order, with the reason that names its file and line.
using RejectSink = std::function<Status(std::string_view record, std::string_view reason)>;

struct ReadCounts {
  uint64_t records = 0;
  uint64_t rejected = 0;
  uint64_t without_cells = 0;
};

// Turns a source's text into packed records on all threads, and applies the policy for bad ones. A
// record's position is the number of lines before it in all the input.
class TextReader {
 public:
  // `options` and `source` must outlive the reader.
  TextReader(const InputOptions& options, TextSource& source, size_t max_record_size)
      : options_(options), source_(source), max_record_size_(max_record_size) {}

  // Call once.
  Status Run(size_t threads, const RecordSink& sink, const RejectSink& rejects,
             const ProgressCallback& progress);

  const ReadCounts& counts() const { return counts_; }

  // "file, line N" for a record's position.
  std::string Locate(uint64_t position) const;

 private:
  struct Slot;

  void Parse(Slot& slot) const;
  Status PackColumns(Slot& slot) const;
  Status PackCell(Slot& slot) const;
  Status Account(Slot& slot, const RejectSink& rejects);

  const InputOptions& options_;
  TextSource& source_;
  size_t max_record_size_;
  ReadCounts counts_;
  uint64_t lines_ = 0;
  uint64_t packed_ = 0;
  std::vector<uint64_t> first_lines_;  // Of each file so far.
};

}  // namespace hbulk
