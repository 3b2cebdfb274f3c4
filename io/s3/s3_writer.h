// Makes objects, whole or not at all: a small one by one request, and a large one in parts. A
// failure leaves no unfinished upload, unless S3 stays out of reach.
#pragma once

#include "io/file_system.h"
#include "io/s3/s3_client.h"

namespace hbulk {

// With `only_if_absent`, an object that somebody else has made is the error kExists.
Status PutS3Object(S3Client& client, const RandomAccessFile& from, const std::string& key,
                   bool only_if_absent);

// Copies within the bucket, without the bytes passing through this machine.
Status CopyS3Object(S3Client& client, const std::string& from, uint64_t size,
                    const std::string& key);

// Aborts the unfinished uploads of one key or, if it ends in a slash, of all keys that start with
// it.
Status AbortS3Uploads(S3Client& client, const std::string& key);

}  // namespace hbulk
