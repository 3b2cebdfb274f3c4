// Times the library as a program of a user's would call it: one thread reads a TSV file whose first
// field is the row, and hands each other field to a BulkWriter as a cell.
//
//   hbulk_add_cells INPUT.tsv OUTPUT_DIRECTORY QUALIFIER,QUALIFIER,...

#include <fstream>
#include <print>

#include "base/errors.h"
#include "base/text.h"
#include "hbulk/bulk_writer.h"

namespace hbulk {
namespace {

Status Run(const char* input, const char* output, const char* qualifier_list) {
  const std::vector<std::string_view> qualifiers = Split(qualifier_list, ',');
  OutputOptions options{.directory = output};
  options.files.all.compression = Compression::kSnappy;
  options.regions.count = 16;
  HB_ASSIGN(BulkWriter writer, BulkWriter::Create(options));
  std::ifstream lines(input);
  if (!lines) return SystemError("open", input);
  Cell cell{.family = "d", .timestamp = 1700000000000};
  for (std::string line; std::getline(lines, line);) {
    std::string_view rest = line;
    const auto take_field = [&] {
      const std::string_view field = rest.substr(0, rest.find('\t'));
      rest.remove_prefix(std::min(rest.size(), field.size() + 1));
      return field;
    };
    cell.row = take_field();
    for (const std::string_view qualifier : qualifiers) {
      cell.qualifier = qualifier;
      cell.value = take_field();
      HB_TRY(writer.Add(cell));
    }
  }
  return writer.Finish().status();
}

}  // namespace
}  // namespace hbulk

int main(int argc, char** argv) {
  const hbulk::Status status = argc == 4 ? hbulk::Run(argv[1], argv[2], argv[3])
                                         : hbulk::UsageError("give INPUT OUTPUT QUALIFIERS");
  if (!status.ok()) std::println(stderr, "{}", status.message());
  return status.ok() ? 0 : 1;
}
