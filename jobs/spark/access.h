#pragma once

#include <map>
#include <string>

#include "io/file_systems.h"

namespace hbulk::spark {

// All that an executor needs to reach one file system. It has neither the site files nor a ticket.
struct Access {
  // Runs on the driver. The caller must Release the result once the executors are done.
  static Result<Access> To(const FileSystems& files, const Path& path);
  Status Release(const FileSystems& files) const;

  // The options for an executor, given those of the job.
  ClusterOptions Options(const ClusterOptions& given) const;

  std::string authority;
  std::string webhdfs;
  std::string user;
  std::string token;  // A delegation token, if the HDFS is under Kerberos.
  std::map<std::string, std::string> properties;
};

}  // namespace hbulk::spark
