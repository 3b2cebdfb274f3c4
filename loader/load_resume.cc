#include "loader/load_resume.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "base/errors.h"
#include "base/hash.h"
#include "hbase/cluster.h"
#include "io/s3/s3_bucket.h"
#include "store/write/manifest.h"

namespace hbulk {

Result<std::string> DefaultJournal(const Path& directory) {
  if (directory.is_local()) return (directory / Manifest::kJournalFileName).text();
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state == nullptr && home == nullptr)
    return UsageError("name a local file for the journal with --journal");
  const std::string folder =
      state != nullptr ? StrFormat("{}/hbulk", state) : StrFormat("{}/.local/state/hbulk", home);
  HB_TRY(CreateDirectories(folder));
  chmod(folder.c_str(), S_IRWXU);  // The journals in it are private in any case.
  // Of an HDFS only the path is hashed, since it goes by several names. Each job records its
  // cluster.
  const std::string bucket = IsS3Scheme(directory.scheme()) ? directory.authority() : "";
  return StrFormat("{}/{:016x}.journal", folder, Hash(bucket + directory.without_root()));
}

bool SourcesMatchJournal(const Journal::Job& job, std::span<const LoadFile> present, bool apart) {
  std::map<std::string, LoadFile> missing;
  for (const LoadFile& file : job.sources) missing[file.path] = file;
  for (const LoadFile& file : present) {
    const auto entry = missing.extract(file.path);
    if (!entry || entry.mapped().fingerprint != file.fingerprint ||
        entry.mapped().size != file.size ||
        (apart && job.done && entry.mapped().modified != file.modified))
      return false;
  }
  std::vector<LoadFile> gone;
  gone.reserve(missing.size());
  for (const auto& [path, file] : missing) gone.push_back(file);
  const Region everything;
  const LoadPlan left = LoadPlan::Make(gone, {&everything, 1}, job.loaded);
  return job.done || (left.calls.empty() && left.to_cut.empty());
}

bool LacksMovedFiles(const Journal::Job& job, std::span<const LoadFile> present) {
  std::set<std::pair<std::string, std::string>> known;
  for (const LoadFile& file : job.sources) known.emplace(file.path, file.fingerprint);
  return job.moves && present.size() < known.size() &&
         std::ranges::all_of(
             present,
             [&](const LoadFile& file) { return known.contains({file.path, file.fingerprint}); });
}

}  // namespace hbulk
