#include "io/s3/s3_bucket.h"

#include <algorithm>
#include <set>
#include <spanstream>

#include "base/errors.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "io/bytes_file.h"
#include "io/read_ahead_file.h"
#include "io/s3/s3_writer.h"

namespace hbulk {
namespace {

constexpr size_t kDeletesAtOnce = 32;
// EMR marks the folder NAME with an empty object of this ending.
constexpr std::string_view kEmrFolderMark = "_$folder$";

std::string ObjectKey(const Path& path) { return path.without_root().substr(1); }

std::string FolderPrefix(const Path& path) {
  const std::string key = ObjectKey(path);
  return key.empty() ? key : key + "/";
}

std::string Cannot(std::string_view verb, const Path& path) {
  return StrFormat("cannot {} {}", verb, path);
}

// Reads ranges of one version of an object. Thread-safe.
class ObjectReader {
 public:
  ObjectReader(S3Client& client, FileStatus file) : client_(client), file_(std::move(file)) {}

  Result<std::string> Read(uint64_t offset, size_t size) {
    const std::string range = StrFormat("{}-{}", offset, offset + size - 1);
    Result<HttpReply> reply = client_.Send({.key = ObjectKey(file_.path),
                                            .headers = {{"range", "bytes=" + range}},
                                            .object_bytes = size});
    const Status::Code code = reply.status().code();
    if (code != Status::Code::kConflict) HB_TRY(reply.status().Within(Cannot("read", file_.path)));
    const std::lock_guard lock(mutex_);
    if (reply.ok() && file_.version.empty()) file_.version = reply->Header("etag");
    // A server may answer for the whole object without naming a range.
    const std::string sent = reply.ok() ? reply->Header("content-range") : "";
    if (!reply.ok() || reply->Header("etag") != file_.version || reply->body.size() != size ||
        (sent.empty() ? size != file_.size : sent != StrFormat("bytes {}/{}", range, file_.size)))
      return IoError("cannot read {}: it changed while it was being read", file_.path);
    return std::move(reply->body);
  }

 private:
  S3Client& client_;
  std::mutex mutex_;
  FileStatus file_;
};

}  // namespace

Result<std::unique_ptr<S3Bucket>> S3Bucket::Connect(const ClusterConfig& config, const Path& uri) {
  const std::string bucket = uri.authority();
  // Keys that were written into the URI must not be shown.
  if (bucket.empty() ||
      ToLower(bucket).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != bucket.npos) {
    return UsageError(
        "a path on S3 has the form s3://BUCKET/KEY, with no port and no keys; give those in "
        "AWS_ENDPOINT_URL and AWS_ACCESS_KEY_ID");
  }
  HB_ASSIGN(S3Settings settings, S3Settings::Resolve(config.site, bucket));
  const bool is_plain = settings.endpoint.starts_with("http:");
  HB_ASSIGN(HttpClient::Trust trust,
            HttpClient::Trust::Of({.path = is_plain ? "" : settings.authorities}));
  trust.cure = "for S3, name the file of its authority in AWS_CA_BUNDLE";
  return std::unique_ptr<S3Bucket>(
      new S3Bucket(config, uri, std::move(settings), std::move(trust)));
}

Result<FileStatus> S3Bucket::StatObject(const Path& path) const {
  HB_ASSIGN(const HttpReply reply, client_.Send({"HEAD", ObjectKey(path)}));
  std::chrono::sys_seconds modified;
  const std::string date = reply.Header("last-modified");
  std::ispanstream(std::string_view(date)) >> std::chrono::parse("%a, %d %b %Y %T", modified);
  return FileStatus{.path = path,
                    .size = std::strtoull(reply.Header("content-length").c_str(), nullptr, 10),
                    .mode = 0600,
                    .modified = modified.time_since_epoch() / std::chrono::milliseconds(1),
                    .version = reply.Header("etag")};
}

Result<FileStatus> S3Bucket::Stat(const Path& path) const {
  const bool is_root = ObjectKey(path).empty();
  Result<FileStatus> object = is_root ? Status(Status::Code::kNotFound, "") : StatObject(path);
  // Some tools mark a folder with an empty object of the folder's own name.
  if (object.ok() && object->size > 0) return object;
  if (IsTransient(object.status())) return object.status().Within(Cannot("open", path));
  // The listing also says what is wrong, which the reply to a HEAD does not.
  const Result<HttpReply> listed = client_.Send({.query = {{"list-type", "2"},
                                                           {"encoding-type", "url"},
                                                           {"max-keys", "1"},
                                                           {"prefix", FolderPrefix(path)}}});
  const Result<S3Page> page = listed.ok() ? ParseS3Page(listed->body) : listed.status();
  HB_TRY(page.status().Within(Cannot("open", path)));
  if (is_root || !page->entries.empty() || !page->next.empty())
    return FileStatus{.path = path, .is_directory = true, .mode = 0700};
  // The listing may have corrected the region.
  if (object.status().code() == Status::Code::kIo) object = StatObject(path);
  return std::move(object).Within(Cannot("open", path));
}

Result<std::vector<FileStatus>> S3Bucket::List(const Path& directory) const {
  const std::string prefix = FolderPrefix(directory);
  HB_ASSIGN(const std::vector<S3Page::Entry> entries,
            client_.ListAll({{"list-type", "2"}, {"delimiter", "/"}, {"prefix", prefix}})
                .Within(Cannot("list", directory)));
  if (entries.empty() && !prefix.empty())
    return Status(Status::Code::kNotFound, Cannot("list", directory) + ": there is no such folder");
  std::set<std::string_view> folders;
  for (const S3Page::Entry& entry : entries) {
    if (entry.key.ends_with('/')) folders.insert(entry.key);
  }
  std::vector<FileStatus> files;
  for (const S3Page::Entry& entry : entries) {
    const bool is_mark = entry.key == prefix || entry.key.ends_with(kEmrFolderMark) ||
                         folders.contains(entry.key + "/");
    if (is_mark && entry.size == 0 && (entry.key == prefix || !entry.key.ends_with('/'))) continue;
    std::string_view name = entry.key;
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : name.size());
    const bool is_folder = name.ends_with('/');
    name.remove_suffix(is_folder ? 1 : 0);
    if (name.empty() || name == "." || name == ".." || name.contains('/')) {
      return IoError("cannot list {}: no path can name its key {}; move that object", directory,
                     Quote(entry.key));
    }
    files.push_back({.path = directory / name,
                     .is_directory = is_folder,
                     .size = entry.size,
                     .mode = is_folder ? 0700U : 0600U,
                     .modified = entry.modified / 1000 * 1000,  // As exact as a HEAD is.
                     .version = entry.id});
  }
  return files;
}

Result<std::unique_ptr<RandomAccessFile>> S3Bucket::Open(const Path& path) const {
  HB_ASSIGN(const FileStatus file, Stat(path));
  return OpenKnown(file);
}

Result<std::unique_ptr<RandomAccessFile>> S3Bucket::OpenKnown(const FileStatus& file) const {
  if (file.is_directory) return IoError("cannot read {}: it is a folder", file.path);
  return std::make_unique<ReadAheadFile>(
      file.path, file.size,
      std::bind_front(&ObjectReader::Read, std::make_shared<ObjectReader>(client_, file)));
}

Result<std::unique_ptr<InputStream>> S3Bucket::OpenStream(const Path& path) const {
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, Open(path));
  return StreamOf(std::move(file));
}

Status S3Bucket::MakeDirectory(const Path& path) const {
  return PutS3Object(client_, BytesFile(""), FolderPrefix(path), /*only_if_absent=*/false)
      .Within(Cannot("create the directory", path));
}

Status S3Bucket::Upload(const RandomAccessFile& from, const Path& to,
                        const UploadOptions& options) const {
  return PutS3Object(client_, from, ObjectKey(to), options.only_if_absent)
      .Within(Cannot("upload to", to));
}

Status S3Bucket::AbandonUploads(const Path& directory) const {
  const Status status = AbortS3Uploads(client_, FolderPrefix(directory));
  // Many roles may not list uploads. The bucket's lifecycle rule then has to remove them.
  if (status.code() == Status::Code::kDenied) return {};
  return status.Within(Cannot("abort the uploads in", directory));
}

Result<bool> S3Bucket::Move(const Path& from, const Path& to) const {
  const Result<FileStatus> source = StatObject(from);
  if (source.status().code() == Status::Code::kNotFound) return Exists(to);
  Status status = source.status();
  if (status.ok()) status = CopyS3Object(client_, ObjectKey(from), source->size, ObjectKey(to));
  if (status.ok()) status = client_.Send({"DELETE", ObjectKey(from)}).status();
  HB_TRY(status.Within(Cannot("move", from)));
  return true;
}

Status S3Bucket::Remove(const Path& path) const {
  return RemoveAll(path).Within(Cannot("remove", path));
}

Status S3Bucket::RemoveAll(const Path& path) const {
  if (ObjectKey(path).empty()) return UsageError("it is a whole bucket");
  const auto remove = [&](const std::string& key) {
    const Status status = client_.Send({"DELETE", key}).status();
    return status.code() == Status::Code::kNotFound ? Status() : status;
  };
  HB_ASSIGN(const std::vector<S3Page::Entry> entries,
            client_.ListAll({{"list-type", "2"}, {"prefix", FolderPrefix(path)}}));
  if (entries.empty()) return remove(ObjectKey(path));
  // As for Stat, a file outranks a folder of its name.
  if (const Result<FileStatus> file = StatObject(path); file.ok() && file->size > 0)
    return remove(ObjectKey(path));
  // The uploads go first, since after a kill only an object shows that there is work left.
  HB_TRY(AbandonUploads(path));
  return ParallelFor(kDeletesAtOnce, entries.size(), [&](size_t i) -> Status {
    if (entries[i].key.starts_with(FolderPrefix(path))) return remove(entries[i].key);
    return IoError("the server lists {}, which is not in it", Quote(entries[i].key));
  });
}

}  // namespace hbulk
