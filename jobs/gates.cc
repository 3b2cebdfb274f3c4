#include "jobs/gates.h"

#include "base/errors.h"
#include "base/option_set.h"
#include "base/text.h"

namespace hbulk {

Status CheckGates(const InputOptions& options, const BuildSummary& summary) {
  const BuildSummary::Records& records = summary.records;
  const uint64_t count = records.read - records.filtered;
  const std::string first_reject =
      summary.first_rejects.empty() ? "" : "; the first is " + summary.first_rejects[0];
  if (records.rejected > 0 && records.rejected + records.without_cells >= count) {
    return InputError("no record gave a cell, and {} of {} were rejected{}",
                      FormatCount(records.rejected), FormatCount(records.read), first_reject);
  }
  // The small addition makes up for rounding, so that exactly the share passes.
  if (options.max_bad_share &&
      static_cast<double>(records.rejected) >
          *options.max_bad_share * static_cast<double>(count) * (1 + 1e-12)) {
    return InputError("{} of {} are bad, which is more than --max-bad {} allows{}",
                      FormatCount(records.rejected), CountOf(count, "record"),
                      FormatShare(*options.max_bad_share), first_reject);
  }
  const std::string_view filter = options.mapping.where.empty() ? "" : " after --where";
  if (options.expect_records && count != *options.expect_records) {
    return InputError(
        "the input has {}{}, and --expect-records says {}, so nothing was written; check that the "
        "input is whole",
        CountOf(count, "record"), filter, FormatCount(*options.expect_records));
  }
  if (count - records.rejected < options.min_records) {
    return InputError(
        "the input has {}{}, and --min-records asks for {}, so nothing was written; check that the "
        "input is whole",
        CountOf(count - records.rejected, "good record"), filter, FormatCount(options.min_records));
  }
  return {};
}

}  // namespace hbulk
