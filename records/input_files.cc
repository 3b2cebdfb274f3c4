#include "records/input_files.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/text.h"
#include "records/table_formats.h"

namespace hbulk {
namespace {

// `hadoop fs -put` and Flume write under these names, and rename a file once it is whole.
Status CheckIsComplete(const Path& file, bool is_named) {
  if (!file.name().ends_with("._COPYING_") && (is_named || !file.name().ends_with(".tmp")))
    return {};
  return InputError(
      "{} has the name of a file that is still being written; wait until it is complete, or else "
      "rename or remove it",
      file);
}

std::string NormalPath(const std::string& path) {
  return std::filesystem::path(path).lexically_normal().string();
}

std::vector<std::pair<std::string, std::string>> FoldersBetween(const std::string& base,
                                                                const FileStatus& file) {
  const std::string path = NormalPath(file.path);
  std::vector<std::string_view> folders =
      Split(std::string_view(path).substr(path.starts_with(base) ? base.size() : 0), '/');
  std::vector<std::pair<std::string, std::string>> pairs;
  for (size_t i = 0; i + 1 < folders.size(); ++i) {
    const size_t equals = folders[i].find('=');
    if (equals == 0 || equals == std::string_view::npos) continue;
    // Hive and Spark write a special character in a folder's name as %HH.
    pairs.emplace_back(PercentDecode(folders[i].substr(0, equals)),
                       PercentDecode(folders[i].substr(equals + 1)));
  }
  return pairs;
}

}  // namespace

Result<InputFiles> InputFiles::Find(const FileSystem& file_system,
                                    std::span<const std::string> paths) {
  InputFiles found;
  std::optional<std::string> base;
  std::vector<Path> hidden;
  for (const Path path : paths) {
    HB_ASSIGN(const std::vector<FileStatus> files, FindFiles(file_system, path, &hidden));
    const bool is_file = !files.empty() && files[0].path == path;
    for (const FileStatus& file : files) HB_TRY(CheckIsComplete(file.path, is_file));
    HB_TRY(CheckHoldsNoTable(path, files, hidden));
    if (!is_file) found.directories.push_back(path);
    found.files.append_range(files);
    const std::string whole = NormalPath(path.text() + (is_file ? "" : "/"));
    if (!base) base = whole;
    base->erase(std::ranges::mismatch(*base, whole).in1, base->end());
    base->erase(base->rfind('/') + 1);
  }
  for (const Path& path : hidden) {
    if (path.name() != "_SUCCESS" && !path.name().ends_with(".crc")) found.hidden.push_back(path);
  }
  found.base = base.value_or("");
  for (const FileStatus& file : found.files) {
    for (const auto& [name, value] : FoldersBetween(found.base, file)) {
      if (!std::ranges::contains(found.folder_names, name)) found.folder_names.push_back(name);
    }
  }
  return found;
}

void InputFiles::ReportSkipped(TextReport& report) const {
  report.excluded_files = excluded_count;
  report.hidden_count = hidden.size();
  report.hidden_paths.assign_range(
      std::span(hidden).first(std::min(hidden.size(), TextReport::kListed)));
}

std::optional<std::string> InputFiles::FolderValue(const FileStatus& file,
                                                   std::string_view name) const {
  for (const auto& [folder_name, value] : FoldersBetween(base, file)) {
    if (folder_name == name && value != "__HIVE_DEFAULT_PARTITION__") return value;
  }
  return std::nullopt;
}

}  // namespace hbulk
