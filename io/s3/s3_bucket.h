#pragma once

#include "io/file_system.h"
#include "io/s3/s3_client.h"

namespace hbulk {

// Hadoop's three names for S3.
inline bool IsS3Scheme(std::string_view scheme) {
  return scheme == "s3" || scheme == "s3a" || scheme == "s3n";
}

// One bucket of S3. A directory is the keys that start with its name and a slash; one of them may
// be an empty marker, whose key is just that. Must outlive the files that it opens.
class S3Bucket final : public FileSystem {
 public:
  // `uri` names the bucket, and the scheme for UriOf. `config` must outlive the result.
  static Result<std::unique_ptr<S3Bucket>> Connect(const ClusterConfig& config, const Path& uri);

  const S3Settings& settings() const { return client_.settings(); }

  Capabilities capabilities() const override {
    return {.atomic_upload = true, .servers_copy = true};
  }

  Result<FileStatus> Stat(const Path& path) const override;
  Result<std::vector<FileStatus>> List(const Path& directory) const override;
  Result<std::unique_ptr<InputStream>> OpenStream(const Path& path) const override;
  Result<std::unique_ptr<RandomAccessFile>> Open(const Path& path) const override;
  // A read fails if the object is no longer the one that was listed, or that was first read.
  Result<std::unique_ptr<RandomAccessFile>> OpenKnown(const FileStatus& file) const override;

  Status MakeDirectory(const Path& path) const override;
  Status Upload(const RandomAccessFile& from, const Path& to,
                const UploadOptions& options) const override;
  Status AbandonUploads(const Path& directory) const override;
  // Copies a file and removes it. It cannot move a directory.
  Result<bool> Move(const Path& from, const Path& to) const override;
  Status SetMode(const Path& /*path*/, uint32_t /*mode*/) const override { return {}; }
  Status Remove(const Path& path) const override;

  Path UriOf(const Path& path) const override { return root_ + path.without_root(); }
  Result<Path> HomeDirectory() const override { return UriOf("/user/" + user_); }

 private:
  S3Bucket(const ClusterConfig& config, const Path& uri, S3Settings settings,
           HttpClient::Trust trust)
      : root_(uri.scheme() + "://" + uri.authority()),
        user_(config.user),
        client_(config, uri.authority(), std::move(settings), std::move(trust)) {}

  Result<FileStatus> StatObject(const Path& path) const;
  Status RemoveAll(const Path& path) const;

  std::string root_;
  std::string user_;
  mutable S3Client client_;
};

}  // namespace hbulk
