#include "loader/journal.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"

namespace hbulk {
namespace {

using Json = nlohmann::json;

constexpr int kFormatVersion = 1;

// Every string is escaped, since rows and paths need not be UTF-8.
std::string Bytes(const Json& json, const char* key) {
  Result<std::string> bytes = Unescape(json.at(key).get<std::string>());
  if (!bytes.ok()) throw std::invalid_argument(std::string(bytes.status().message()));
  return *std::move(bytes);
}

Json ToJson(const LoadFile& file) {
  return {{"path", Escape(file.path)},
          {"family", Escape(file.family)},
          {"first_row", Escape(file.first_row)},
          {"last_row", Escape(file.last_row)},
          {"size", file.size},
          {"mode", file.mode},
          {"fingerprint", file.fingerprint},
          {"modified", file.modified},
          {"end_keys", file.end_keys}};
}

LoadFile FileOf(const Json& json) {
  return {Bytes(json, "path"),
          Bytes(json, "family"),
          Bytes(json, "first_row"),
          Bytes(json, "last_row"),
          json.at("size"),
          json.at("mode"),
          json.at("fingerprint"),
          json.value("modified", int64_t{0}),
          json.value("end_keys", std::vector<uint64_t>())};
}

Json ToJson(const RowRange& range) {
  return {{"family", Escape(range.family)}, {"from", Escape(range.from)}, {"to", Escape(range.to)}};
}

RowRange RangeOf(const Json& json) {
  return {Bytes(json, "family"), Bytes(json, "from"), Bytes(json, "to")};
}

template <typename T>
Json ListOf(std::span<const T> items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(ToJson(item));
  return list;
}

Status ApplyToJob(const std::string& kind, const Json& event, Journal::Job& job) {
  if (kind == "workspace") {
    job.tokens.insert(Bytes(event, "token"));
    job.staging_directories.insert(Bytes(event, "staging"));
    if (event.contains("copy")) {
      const LoadFile source = FileOf(event.at("copy"));
      job.copies[FamilyAndName(source.path)] = {source, {Bytes(event.at("copy"), "staged")}};
    }
  } else if (kind == "call") {
    LoadCall call{event.at("call"), RangeOf(event.at("rows")), Bytes(event, "token")};
    for (const Json& file : event.at("files"))
      call.files.push_back({FileOf(file), Bytes(file, "staged"), Bytes(file, "refuge")});
    if (call.files.empty()) return CorruptError("a call has no files");
    job.moves |= std::ranges::any_of(call.files, &LoadCall::File::is_moved);
    for (const LoadCall::File& sent : call.files) {
      if (sent.file.is_source() && !sent.is_moved())
        job.copies[FamilyAndName(sent.file.path)] = {sent.file, {sent.refuge, sent.staged}};
    }
    job.last_call = call.id;
    job.open_calls[call.id] = call;
  } else if (kind == "outcome") {
    job.open_calls.erase(event.at("call").get<uint64_t>());
    for (const Json& range : event.at("loaded")) job.loaded.push_back(RangeOf(range));
  } else if (kind == "tidied") {
    job.tokens.clear();
    job.staging_directories.clear();
    job.copies.clear();
  } else if (kind == "done") {
    job.done = true;
  } else {
    return CorruptError("there is no event {}", Quote(kind));
  }
  return {};
}

}  // namespace

bool TableIdentity::Matches(const TableIdentity& later) const {
  const auto remains = [&](uint64_t id) { return later.region_ids.contains(id); };
  return cluster == later.cluster && table == later.table &&
         (changed_at == later.changed_at ||
          (later.first_opened <= last_opened && std::ranges::any_of(region_ids, remains)));
}

Result<std::unique_ptr<Journal>> Journal::Open(const std::string& path) {
  // The journal names rows, and holds the token by which anyone could reach HBase's staged files.
  constexpr mode_t kPrivate = 0600;
  Result<LocalFile> file = LocalFile::Open(path, O_RDWR | O_CREAT | O_APPEND, kPrivate);
  if (!file.ok())
    return IoError("{}; give another place with --journal FILE", file.status().message());
  if (!file->TryLock()) return IoError("another load is using {}; wait for it to end", path);
  std::unique_ptr<Journal> journal(new Journal());
  HB_ASSIGN(const size_t size, journal->Replay(path));
  HB_TRY(file->Truncate(size));
  fchmod(file->descriptor(), kPrivate);  // In case the file existed. Fails unless we own it.
  HB_TRY(SyncDirectory(Path(path).Resolved().Parent()));
  journal->file_ = *std::move(file);
  if (size == 0)
    HB_TRY(journal->Record({{"event", "journal"}, {"format_version", kFormatVersion}}));
  return journal;
}

Result<std::unique_ptr<Journal>> Journal::Peek(const std::string& path) {
  std::unique_ptr<Journal> journal(new Journal());
  if (const Status status = journal->Replay(path).status();
      status.code() != Status::Code::kNotFound)
    HB_TRY(status);
  return journal;
}

Result<size_t> Journal::Replay(const std::string& path) {
  HB_ASSIGN(const std::string text, ReadSmallFile(LocalFiles(), path, kGiB));
  constexpr std::string_view kStart = R"({"event":"journal",)";
  if (!text.starts_with(kStart) && !kStart.starts_with(text.substr(0, text.find('\0')))) {
    return UsageError("{} is not a journal of hbulk; name another file with --journal", path);
  }
  // An unfinished last line was never synced, so no action has relied on it.
  std::vector<std::string_view> lines = Split(text, '\n');
  const size_t size = text.size() - lines.back().size();
  lines.pop_back();
  for (size_t i = 0; i < lines.size(); ++i) {
    HB_TRY(Apply(ParseJson(lines[i])).Within(StrFormat("{}, line {}", path, i + 1)));
  }
  return size;
}

Status Journal::Apply(const Json& event) try {
  const std::string kind = event.at("event");
  if (kind == "journal") {
    if (event.at("format_version") == kFormatVersion) return {};
    return UnsupportedError("a newer hbulk wrote this journal; finish the load with that one");
  }
  if (kind == "begin") {
    Job& job = jobs_.emplace_back();
    job.identity = {Bytes(event, "cluster"), Bytes(event, "table"), event.at("changed_at"),
                    event.at("region_ids")};
    job.identity.last_opened = event.value("opened_at", job.identity.changed_at);
    for (const Json& file : event.at("sources")) job.sources.push_back(FileOf(file));
    return {};
  }
  if (kind == "understudy") {
    const TemporaryTable& temporary =
        temporary_tables_[{Bytes(event, "cluster"), Bytes(event, "table")}] = {Bytes(event, "as"),
                                                                               event.at("step")};
    // A job is over once its temporary table has been dropped.
    for (Job& job : jobs_) {
      job.done |= temporary.step == TemporaryTable::Step::kDone &&
                  job.identity.table.ends_with(temporary.table);
    }
    return {};
  }
  return ApplyToJob(kind, event, jobs_.at(event.at("job")));
} catch (const std::exception& error) {
  return CorruptError(
      "the journal is damaged ({}); without it, a load starts again from the beginning",
      error.what());
}

Status Journal::Record(const Json& event) {
  const std::lock_guard lock(mutex_);
  // The kind comes first, for whoever reads the file.
  Json rest = event;
  rest.erase("event");
  if (error_.ok())
    error_ = file_->Write(
        StrFormat("{{\"event\":{},{}\n", event["event"].dump(), rest.dump().substr(1)));
  HB_TRY(error_);
  return Apply(event);
}

Status Journal::Sync() {
  const std::lock_guard lock(mutex_);
  if (error_.ok()) error_ = file_->Sync();
  return error_;
}

bool Journal::HasUnfinishedJob() const {
  const auto under_way = [](const Job& job) {
    return !job.done && !(job.loaded.empty() && job.open_calls.empty());
  };
  // A later job for the same table takes over from one whose table was dropped.
  std::map<std::pair<std::string, std::string>, const Job*> last;
  for (const Job& job : jobs_) last[{job.identity.cluster, job.identity.table}] = &job;
  // A job is also unfinished while its temporary table is yet to be published.
  const auto unpublished = [&](const auto& entry) {
    const TemporaryTable& temporary = entry.second;
    return temporary.step != TemporaryTable::Step::kDone &&
           std::ranges::any_of(jobs_, [&](const Job& job) {
             return job.done && job.identity.table.ends_with(temporary.table);
           });
  };
  return std::ranges::any_of(last, [&](const auto& entry) { return under_way(*entry.second); }) ||
         std::ranges::any_of(temporary_tables_, unpublished);
}

std::set<std::pair<std::string, std::string>> Journal::Tables() const {
  std::set<std::pair<std::string, std::string>> tables;
  for (const Job& job : jobs_) tables.emplace(job.identity.cluster, job.identity.table);
  for (const auto& [table, temporary] : temporary_tables_) tables.insert(table);
  return tables;
}

bool Journal::ResumeLast(const std::string& cluster, const std::string& table) {
  for (current_ = jobs_.size(); current_-- > 0;) {
    if (job().identity.cluster == cluster && job().identity.table == table) return true;
  }
  return false;
}

Status Journal::Begin(const TableIdentity& identity, std::span<const LoadFile> sources) {
  current_ = jobs_.size();
  return Record({{"event", "begin"},
                 {"cluster", Escape(identity.cluster)},
                 {"table", Escape(identity.table)},
                 {"changed_at", identity.changed_at},
                 {"region_ids", identity.region_ids},
                 {"opened_at", identity.last_opened},
                 {"sources", ListOf(sources)}});
}

Status Journal::RecordWorkspace(const std::string& token, const std::string& staging_directory) {
  return Record({{"event", "workspace"},
                 {"job", current_},
                 {"token", Escape(token)},
                 {"staging", Escape(staging_directory)}});
}

Status Journal::RecordCopy(const std::string& token, const std::string& staging_directory,
                           const LoadFile& source, const std::string& copy) {
  Json file = ToJson(source);
  file["staged"] = Escape(copy);
  return Record({{"event", "workspace"},
                 {"job", current_},
                 {"token", Escape(token)},
                 {"staging", Escape(staging_directory)},
                 {"copy", std::move(file)}});
}

Status Journal::RecordCall(const LoadCall& call) {
  Json files = Json::array();
  for (const LoadCall::File& file : call.files) {
    files.emplace_back(ToJson(file.file))
        .update({{"staged", Escape(file.staged)}, {"refuge", Escape(file.refuge)}});
  }
  return Record({{"event", "call"},
                 {"job", current_},
                 {"call", call.id},
                 {"rows", ToJson(call.rows)},
                 {"token", Escape(call.token)},
                 {"files", std::move(files)}});
}

Status Journal::RecordOutcome(uint64_t call, std::span<const RowRange> loaded) {
  return Record(
      {{"event", "outcome"}, {"job", current_}, {"call", call}, {"loaded", ListOf(loaded)}});
}

Status Journal::RecordTidied() { return Record({{"event", "tidied"}, {"job", current_}}); }
Status Journal::RecordDone() { return Record({{"event", "done"}, {"job", current_}}); }

const Journal::TemporaryTable* Journal::FindTemporaryTable(const std::string& cluster,
                                                           const std::string& table) const {
  const auto entry = temporary_tables_.find({cluster, table});
  return entry == temporary_tables_.end() ? nullptr : &entry->second;
}

Status Journal::RecordTemporaryTable(const std::string& cluster, const std::string& table,
                                     const TemporaryTable& temporary) {
  HB_TRY(Record({{"event", "understudy"},
                 {"cluster", Escape(cluster)},
                 {"table", Escape(table)},
                 {"as", Escape(temporary.table)},
                 {"step", temporary.step}}));
  return Sync();
}

}  // namespace hbulk
