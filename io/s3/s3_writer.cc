#include "io/s3/s3_writer.h"

#include <semaphore>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/pipeline.h"
#include "base/random_name.h"
#include "hbulk/interrupt.h"
#include "io/bytes_file.h"

namespace hbulk {
namespace {

constexpr uint64_t kMaxParts = 10000;  // S3's limit.
constexpr uint64_t kUploadPartSize = 16 * kMiB;
constexpr uint64_t kCopyPartSize = 256 * kMiB;
constexpr size_t kPartsAtOnce = 8;
// After a lost reply, this header tells our own object from somebody else's.
constexpr const char* kWriterHeader = "x-amz-meta-hbulk-writer";

// A part is streamed from its file, through a buffer of 1 MiB. This bounds those buffers.
std::counting_semaphore<> bodies_in_flight(kPartsAtOnce);

class FilePart final : public RandomAccessFile {
 public:
  FilePart(const RandomAccessFile& whole, uint64_t offset, uint64_t size)
      : whole_(whole), offset_(offset), size_(size) {}

  const std::string& name() const override { return whole_.name(); }
  uint64_t size() const override { return size_; }
  Status ReadAt(uint64_t offset, std::span<char> to) const override {
    return whole_.ReadAt(offset_ + offset, to);
  }

 private:
  const RandomAccessFile& whole_;
  uint64_t offset_;
  uint64_t size_;
};

struct NewObject {
  // Adds a range of the source to a request, sends it, and returns the ETag. An empty query means
  // that the range is the whole object.
  using Sender = std::function<Result<std::string>(S3Request, uint64_t offset, uint64_t size)>;

  std::string key;
  uint64_t size = 0;
  uint64_t part_size = 0;
  size_t threads = 1;
  bool only_if_absent = false;
  Sender send;
};

Status SendInParts(S3Client& client, const NewObject& object, const S3Fields& headers,
                   const S3Fields& condition) {
  bool may_have_twin = false;  // An upload whose id was lost with its reply.
  const Result<HttpReply> started =
      client.Send({"POST", object.key, {{"uploads", ""}}, headers}, &may_have_twin);
  const Result<std::string> id =
      started.ok() ? ParseS3Field(started->body, "UploadId") : started.status();
  const uint64_t part_size = std::max(object.part_size, DivideUp(object.size, kMaxParts));
  std::vector<std::string> etags(DivideUp(object.size, part_size));
  const auto send_part = [&](size_t i) -> Status {
    const S3Request part{
        "PUT", object.key, {{"partNumber", std::to_string(i + 1)}, {"uploadId", *id}}};
    HB_ASSIGN(etags[i],
              object.send(part, i * part_size, std::min(part_size, object.size - i * part_size)));
    return {};
  };
  Status status = id.ok() ? ParallelFor(object.threads, etags.size(), send_part) : id.status();
  if (status.ok()) {
    const BytesFile parts(ListOfParts(etags));
    status = client.Send({"POST", object.key, {{"uploadId", *id}}, condition, &parts}).status();
  }
  const InterruptShield shield;
  if (!status.ok() && id.ok()) (void)client.Send({"DELETE", object.key, {{"uploadId", *id}}});
  if (may_have_twin) (void)AbortS3Uploads(client, object.key);
  return status;
}

Status MakeObject(S3Client& client, const NewObject& object) {
  const std::string writer = RandomName();
  S3Fields headers = client.settings().new_object_headers;
  headers[kWriterHeader] = writer;
  S3Fields condition;
  if (object.only_if_absent) condition["if-none-match"] = "*";
  const bool is_small = object.size <= object.part_size;
  if (is_small) headers.insert_range(condition);
  const Status status = is_small
                            ? object.send({"PUT", object.key, {}, headers}, 0, object.size).status()
                            : SendInParts(client, object, headers, condition);
  if (status.code() != Status::Code::kConflict && status.code() != Status::Code::kNotFound)
    return status;
  const Result<HttpReply> there = client.Send({"HEAD", object.key});
  if (there.ok() && there->Header(kWriterHeader) == writer) return {};
  if (there.ok() && object.only_if_absent) return {Status::Code::kExists, "it exists"};
  return status;
}

}  // namespace

Status PutS3Object(S3Client& client, const RandomAccessFile& from, const std::string& key,
                   bool only_if_absent) {
  const auto send = [&](S3Request request, uint64_t offset, uint64_t size) -> Result<std::string> {
    const FilePart part(from, offset, size);
    request.body = &part;
    bodies_in_flight.acquire();
    const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> turn(
        &bodies_in_flight, [](auto* semaphore) { semaphore->release(); });
    HB_ASSIGN(const HttpReply reply, client.Send(request));
    return reply.Header("etag");
  };
  // A file on a server is read ahead, and so is best read in order.
  const size_t threads = from.has_cheap_reads() ? kPartsAtOnce : 1;
  return MakeObject(client, {key, from.size(), kUploadPartSize, threads, only_if_absent, send});
}

Status CopyS3Object(S3Client& client, const std::string& from, uint64_t size,
                    const std::string& key) {
  const auto send = [&](S3Request request, uint64_t offset, uint64_t count) -> Result<std::string> {
    request.headers["x-amz-copy-source"] = PercentEncode(client.bucket() + "/" + from);
    if (request.query.empty()) {
      request.headers["x-amz-metadata-directive"] = "REPLACE";
    } else {
      request.headers["x-amz-copy-source-range"] =
          StrFormat("bytes={}-{}", offset, offset + count - 1);
    }
    HB_ASSIGN(const HttpReply reply, client.Send(request));
    return ParseS3Field(reply.body, "ETag");
  };
  return MakeObject(client, {key, size, kCopyPartSize, kPartsAtOnce, false, send});
}

Status AbortS3Uploads(S3Client& client, const std::string& key) {
  // MinIO takes a prefix for a whole key, so this asks for all uploads.
  HB_ASSIGN(const std::vector<S3Page::Entry> uploads, client.ListAll({{"uploads", ""}}));
  for (const S3Page::Entry& upload : uploads) {
    if (key.ends_with('/') ? !upload.key.starts_with(key) : upload.key != key) continue;
    const Status status = client.Send({"DELETE", upload.key, {{"uploadId", upload.id}}}).status();
    if (status.code() != Status::Code::kNotFound) HB_TRY(status);
  }
  return {};
}

}  // namespace hbulk
