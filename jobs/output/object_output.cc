#include "jobs/output/object_output.h"

#include <deque>
#include <set>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/random_name.h"
#include "base/thread.h"
#include "hbulk/interrupt.h"
#include "io/bytes_file.h"
#include "io/net/retry.h"
#include "loader/leftovers.h"
#include "store/write/output_directory.h"
#include "store/write/splits.h"

namespace hbulk {
namespace {

constexpr size_t kFilesAtOnce = 8;

// Fails unless hbulk can have written each of an unfinished output's entries, so that they may go.
Status CheckHoldsOnlyOutput(const FileSystem& files, std::span<const FileStatus> entries) {
  const auto foreign = [](const FileStatus& entry) {
    return UsageError(
        "{} lies in an unfinished output, but is no part of it; move it away, or name another "
        "directory",
        entry.path);
  };
  for (const FileStatus& entry : entries) {
    if (!entry.is_directory) {
      if (entry.name() == Manifest::kSplitsFileName ||
          entry.name().starts_with(Manifest::kClaimPrefix))
        continue;
      return foreign(entry);
    }
    HB_ASSIGN(const std::vector<FileStatus> family, files.List(entry.path));
    for (const FileStatus& file : family) {
      // An HFile is named by its hash.
      if (file.is_directory || file.name().size() != 16 ||
          file.name().find_first_not_of("0123456789abcdef") != std::string_view::npos)
        return foreign(file);
    }
  }
  return {};
}

// Returns the directory's entries, unless they are something other than an unfinished output.
Result<std::vector<FileStatus>> ListUnlessTaken(const FileSystem& files, const Path& path,
                                                const Path& own_claim) {
  Result<std::vector<FileStatus>> entries = files.List(path);
  if (entries.status().code() == Status::Code::kNotFound) return std::vector<FileStatus>();
  HB_TRY(entries.status());
  std::erase_if(*entries, [&](const FileStatus& entry) { return entry.path == own_claim; });
  if (!entries->empty() && !Manifest::IsUnfinished(*entries))
    return UsageError("{} is not empty; remove it, or name another directory", path);
  HB_TRY(CheckHoldsOnlyOutput(files, *entries));
  return entries;
}

class ObjectOutput final : public Output {
 public:
  ObjectOutput(const FileSystem& files, Path path, ScratchDirectory scratch)
      : files_(files),
        path_(std::move(path)),
        claim_(path_ / (std::string(Manifest::kClaimPrefix) + RandomName())),
        scratch_(std::move(scratch)) {}
  ObjectOutput(const ObjectOutput&) = delete;
  ObjectOutput& operator=(const ObjectOutput&) = delete;

  ~ObjectOutput() override {
    uploaders_.clear();
    const InterruptShield shield;
    // What cannot be removed now keeps its claim, and the next job on this path removes it.
    if (state_ == State::kOwner && !Clear().ok()) return;
    // A job whose output was taken over may go on uploading, so its files must stay marked.
    if (state_ == State::kDone || (state_ != State::kInDoubt && !took_over_))
      (void)files_.Remove(claim_);
  }

  Status Claim() {
    HB_TRY(CreateDirectories(staging()));
    HB_TRY(files_.Upload(BytesFile(""), claim_, {}));
    HB_ASSIGN(const std::vector<FileStatus> entries, ListUnlessTaken(files_, path_, claim_));
    for (const FileStatus& entry : entries) {
      if (!entry.name().starts_with(Manifest::kClaimPrefix)) continue;
      took_over_ = true;
      HB_TRY(files_.Remove(entry.path));
    }
    const Status cleared = took_over_ ? Clear() : Status();
    if (cleared.ok()) {
      state_ = State::kOwner;
    } else {
      // Two jobs that take over at once remove each other's claims, and the files must stay marked.
      const InterruptShield shield;
      (void)files_.Upload(BytesFile(""), claim_, {});
    }
    return cleared;
  }

  std::string staging() const override { return scratch_.path() / "out"; }

  void NoteFinished(const std::string& file) override {
    const std::lock_guard lock(uploaders_mutex_);
    if (uploaders_.size() == kFilesAtOnce) uploaders_.pop_front();
    // Commit tries a failed upload again, and reports it.
    TryStartThread(uploaders_.emplace_back(), [this, name = Path(file).Below(staging())] {
      if (!has_failed_ && !CatchOutOfMemory([&] { return Upload(name); }).ok()) has_failed_ = true;
    });
  }

  Status Commit(const Manifest& manifest, std::span<const std::string> splits,
                std::span<const ForeignFile> foreign) override {
    uploaders_.clear();
    HB_TRY(MoveForeignFiles(files_, foreign, path_));
    std::set<std::string> missing;
    for (const OutputFile& file : manifest.files) missing.insert(file.path());
    for (const ForeignFile& file : foreign) missing.erase(file.name);
    for (const std::string& name : uploaded_) missing.erase(name);
    const std::vector<std::string> names(std::from_range, missing);
    HB_TRY(ParallelFor(kFilesAtOnce, names.size(), [&](size_t i) { return Upload(names[i]); }));
    if (!splits.empty())
      HB_TRY(files_.Upload(BytesFile(FormatSplits(splits)), path_ / Manifest::kSplitsFileName, {}));
    HB_TRY(CheckStillOwner());
    HB_TRY(CheckInterrupt());

    const InterruptShield shield;
    const Path manifest_path = path_ / Manifest::kFileName;
    const Status written =
        files_.Upload(BytesFile(manifest.ToJson()), manifest_path, {.only_if_absent = true});
    if (written.ok() || IsTransient(written)) state_ = State::kInDoubt;
    HB_TRY(written);
    // A job that takes over removes the claim and then looks for a manifest. So either that job
    // sees this manifest and stops, or this check fails.
    HB_ASSIGN(const bool is_owner, files_.Exists(claim_));
    if (!is_owner) {
      HB_TRY(files_.Remove(manifest_path));
      return TakenOver();
    }
    state_ = State::kDone;
    return {};
  }

 private:
  // Only an owner may remove files. In doubt, the manifest may be there or may yet arrive.
  enum class State : uint8_t { kClaiming, kOwner, kInDoubt, kDone };

  Status TakenOver() const {
    return IoError("another job has taken over {}; give each job a directory of its own", path_);
  }

  Status CheckStillOwner() const {
    HB_ASSIGN(const bool is_owner, files_.Exists(claim_));
    return is_owner ? Status() : TakenOver();
  }

  Status Upload(const std::string& name) {
    HB_ASSIGN(const std::unique_ptr<RandomAccessFile> file,
              LocalFiles().Open(Path(staging()) / name));
    // Without this check, a job that has lost its claim would add files to the other job's output.
    HB_TRY(CheckStillOwner());
    HB_TRY(files_.Upload(*file, path_ / name, {}));
    const std::lock_guard lock(uploaded_mutex_);
    uploaded_.push_back(name);
    return {};
  }

  // Removes all but the claims, provided that this job has its claim and there is no manifest.
  Status Clear() const {
    HB_ASSIGN(const std::vector<FileStatus> entries, files_.List(path_));
    if (!Manifest::IsUnfinished(entries) ||
        !std::ranges::contains(entries, claim_, &FileStatus::path))
      return TakenOver();
    HB_TRY(CheckHoldsOnlyOutput(files_, entries));
    HB_TRY(files_.AbandonUploads(path_));
    for (const FileStatus& entry : entries) {
      if (!entry.name().starts_with(Manifest::kClaimPrefix)) HB_TRY(files_.Remove(entry.path));
    }
    return {};
  }

  const FileSystem& files_;
  Path path_;
  Path claim_;
  ScratchDirectory scratch_;
  State state_ = State::kClaiming;
  bool took_over_ = false;
  std::atomic<bool> has_failed_ = false;
  std::mutex uploaded_mutex_;
  std::vector<std::string> uploaded_;
  std::mutex uploaders_mutex_;
  std::deque<std::vector<std::jthread>> uploaders_;
};

}  // namespace

Result<std::unique_ptr<Output>> PrepareObjectOutput(const Cluster& cluster, Path path,
                                                    const std::string& local_parent, bool dry_run) {
  HB_ASSIGN(const FileSystem* files, cluster.FileSystemOf(path));
  const Result<FileStatus> found = files->Stat(path);
  if (found.ok() && !found->is_directory)
    return UsageError("{} is a file; name a new directory", path);
  // A role may have rights below the directory, and none on its bare name.
  if (found.status().code() != Status::Code::kNotFound) {
    if (found.status().code() != Status::Code::kDenied) HB_TRY(found.status());
    HB_TRY(ListUnlessTaken(*files, path, {}).status());
  }
  if (dry_run) return nullptr;
  HB_ASSIGN(ScratchDirectory scratch, ClaimScratch(cluster, local_parent));
  auto output = std::make_unique<ObjectOutput>(*files, std::move(path), std::move(scratch));
  HB_TRY(output->Claim());
  return output;
}

}  // namespace hbulk
