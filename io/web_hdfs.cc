#include "io/web_hdfs.h"

#include "base/base64.h"
#include "base/byte_reader.h"
#include "base/errors.h"
#include "base/json.h"
#include "base/text.h"
#include "io/net/remote_error.h"
#include "io/net/retry.h"
#include "io/read_ahead_file.h"

namespace hbulk {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxDescriptionSize = kMiB;
constexpr size_t kMaxListingSize = 512 * kMiB;
constexpr int kRedirect = 307;
// An error that this many DataNodes give in turn is not a fault of one DataNode.
constexpr size_t kMaxDataNodeRefusals = 5;

Status ErrorOf(const HttpReply& reply, bool negotiated) {
  if (reply.status == 401) {
    return IoError("WebHDFS {}", negotiated
                                     ? "does not take the Kerberos ticket; name the server by the "
                                       "host in its principal, HTTP/HOST"
                                     : "needs Kerberos; name the cluster's site files with --conf");
  }
  try {
    const Json exception = ParseJson(reply.body).at("RemoteException");
    const std::string name = exception.at("exception");
    // A DataNode wraps what the NameNode told it.
    const std::string message = exception.value("message", "");
    const bool standby = message.contains("not supported in state standby");
    return RemoteError(standby ? "StandbyException" : name, message);
  } catch (const Json::exception&) {
    return {reply.status >= 502 ? Status::Code::kUnavailable : Status::Code::kIo,
            StrFormat("the server answers HTTP {}, and not as WebHDFS does; check its address",
                      reply.status)};
  }
}

FileStatus StatusOf(const Json& json) {
  return {.path = json.at("pathSuffix").get<std::string>(),
          .is_directory = json.at("type") == "DIRECTORY",
          .size = json.at("length"),
          .mode = static_cast<uint32_t>(
              std::strtoul(json.value("permission", "644").c_str(), nullptr, 8)),
          .modified = json.value("modificationTime", int64_t{0}),
          .is_encrypted = json.value("encBit", false)};
}

bool OutcomeOf(const Json& json) { return json.at("boolean"); }

}  // namespace

Result<std::string> WebHdfs::Attempt(const Address& server, const Path& path,
                                     const Operation& operation, FailedDataNodes& failed) const {
  const std::string_view scheme = config_.webhdfs_over_https ? "https://" : "http://";
  HttpRequest request{.method = operation.method,
                      .url = StrFormat("{}{}{}/webhdfs/v1{}?op={}", scheme, server.ToString(),
                                       PercentEncode(knox_topology_),
                                       PercentEncode(path.without_root()), operation.query),
                      .max_reply_size = kMaxDescriptionSize + operation.max_reply_size};
  if (!config_.webhdfs_needs_kerberos) {
    request.url += "&user.name=" + PercentEncode(config_.user);
  } else if (!config_.webhdfs_token.empty()) {
    request.url += "&delegation=" + PercentEncode(config_.webhdfs_token);
  } else if (operation.moves_bytes && knox_topology_.empty()) {
    // Without our token, the NameNode would make one for each request, which nobody would cancel.
    // Knox takes no token in place of a ticket.
    HB_ASSIGN(const std::string token, Token());
    request.url += "&delegation=" + PercentEncode(token);
  } else {
    HB_TRY(config_.kerberos->Use().status());
    request.negotiate = true;
  }
  const auto ask = [&](const DataNodes& excluded) {
    HttpRequest steered = request;
    if (!excluded.empty()) {
      const std::vector<std::string> list(excluded.begin(), excluded.end());
      steered.url += "&excludedatanodes=" + PercentEncode(Join(list, ","));
    }
    return http_.Send(steered);
  };
  HB_ASSIGN(HttpReply reply, data_nodes_.Ask(ask, operation.near_host, failed.hosts));
  const bool redirected = reply.status == kRedirect;
  // With some DataNodes excluded, none may be left.
  if (!redirected && reply.status / 100 != 2 && !std::exchange(failed.hosts, {}).empty())
    return UnavailableError("{}", ErrorOf(reply, request.negotiate).message());
  if (operation.wants_redirect) {
    const bool unheard = !redirected && (reply.status == 401 || IsTransient(ErrorOf(reply, false)));
    if (!unheard) return std::move(reply.location);
  } else if (redirected) {
    if (config_.webhdfs_over_https && !reply.location.starts_with(scheme)) {
      return IoError("the server redirects from HTTPS to plain HTTP; give its DataNodes HTTPS too");
    }
    request.url = reply.location;
    return Follow(std::move(request), operation, failed);
  }
  if (reply.status / 100 != 2) return ErrorOf(reply, request.negotiate);
  if (operation.body != nullptr) return IoError("the server did not say where to send the file");
  return std::move(reply.body);
}

// The bytes of a file pass through a DataNode, or through the gateway again.
Result<std::string> WebHdfs::Follow(HttpRequest request, const Operation& operation,
                                    FailedDataNodes& failed) const {
  request.body = operation.body;
  request.likely_reply_size = operation.moves_bytes ? operation.max_reply_size : 0;
  request.limiter = config_.upload_limiter.get();
  Result<HttpReply> sent = http_.Send(request);
  const Status status = !sent.ok()                ? sent.status()
                        : sent->status / 100 == 2 ? Status()
                                                  : ErrorOf(*sent, request.negotiate);
  if (status.ok()) return std::move(sent->body);
  // A DataNode with a full or broken disk answers with a plain IOException.
  const bool is_refusal = sent.ok() && status.message().ends_with("(IOException)") &&
                          ++failed.refusals < kMaxDataNodeRefusals;
  if (!is_refusal && !IsTransient(status)) return status;
  failed.hosts.insert(DataNodeOf(request.url));
  return is_refusal ? UnavailableError("{}", status.message()) : status;
}

Result<std::string> WebHdfs::Run(const Path& path, const Operation& operation) const {
  FailedDataNodes failed;
  const auto try_each_server = [&] {
    const size_t first = active_;
    for (size_t server = first;; ++server) {
      Result<std::string> reply =
          Attempt(servers_[server % servers_.size()], path, operation, failed);
      if (!IsTransient(reply.status())) {
        active_ = server % servers_.size();
        has_answered_ = true;
        return reply;
      }
      if (server + 1 == first + servers_.size()) return reply;
    }
  };
  Result<std::string> result = Retry(config_.timeout, try_each_server, has_answered_);
  if (result.ok()) return result;
  return result.status().Within(StrFormat("cannot {} {}", operation.verb, path));
}

template <typename T>
Result<T> WebHdfs::RunForJson(const Path& path, const Operation& operation,
                              T (*extract)(const Json&)) const {
  HB_ASSIGN(const std::string text, Run(path, operation));
  try {
    return extract(ParseJson(text));
  } catch (const Json::exception&) {
    return IoError("cannot {} {}: the server does not answer as WebHDFS does; check its address",
                   operation.verb, path);
  }
}

WebHdfs::~WebHdfs() {
  for (const std::string& token : tokens_) CancelToken(token);
}

void WebHdfs::CancelToken(const std::string& token) const {
  FailedDataNodes none;
  // There may have been a failover since the last call.
  for (size_t i = 0; i < servers_.size(); ++i) {
    const Operation cancel{"", "PUT", "CANCELDELEGATIONTOKEN&token=" + PercentEncode(token)};
    if (Attempt(servers_[(active_ + i) % servers_.size()], UriOf("/"), cancel, none).ok()) break;
  }
}

Result<std::string> WebHdfs::NewToken() const {
  HB_ASSIGN(std::string token,
            RunForJson(
                UriOf("/"), {"get a delegation token for", "GET", "GETDELEGATIONTOKEN"},
                +[](const Json& json) {
                  return json.at("Token").is_null()
                             ? std::string()
                             : json.at("Token").at("urlString").get<std::string>();
                }));
  if (token.empty())
    return IoError(
        "the site files ask for Kerberos, but HDFS has none; check that --conf is this cluster's");
  return token;
}

Result<std::string> WebHdfs::Token() const {
  const std::lock_guard lock(tokens_mutex_);
  if (!tokens_.empty() && TimeLeft(token_stale_at_).count() > 0) return tokens_.back();
  HB_ASSIGN(std::string token, NewToken());
  token_stale_at_ = After(std::chrono::hours(1));
  return tokens_.emplace_back(std::move(token));
}

Result<bool> WebHdfs::IsHttpFs() const {
  if (!name_nodes_ || !knox_topology_.empty()) return false;
  const std::lock_guard lock(kind_mutex_);
  if (!is_http_fs_) {
    HB_ASSIGN(const std::string name, AskName());
    is_http_fs_ = name.empty();
  }
  return *is_http_fs_;
}

Result<std::optional<DelegationToken>> WebHdfs::TokenForServers() const {
  if (!config_.webhdfs_needs_kerberos) return std::nullopt;
  HB_ASSIGN(const bool is_http_fs, IsHttpFs());
  if (is_http_fs) {
    // HttpFS signs its tokens itself, so HDFS does not know them.
    const Result<const WebHdfs*> direct = name_nodes_();
    return (direct.ok() ? (*direct)->TokenForServers() : direct.status())
        .Within("region servers need a token that only the NameNode gives, and not HttpFS");
  }
  HB_ASSIGN(std::string text, Token());
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  Buffer bytes;
  const bool decoded = AppendFromBase64(text, bytes);
  ByteReader in(bytes.view());
  // Only the first two parts are the secret. The others tell Hadoop's client when to use it.
  DelegationToken token{std::string(in.Bytes(in.Vlong())), std::string(in.Bytes(in.Vlong())),
                        "HDFS_DELEGATION_TOKEN", "ha-hdfs:" + authority_};
  if (!decoded || !in.ok()) return IoError("WebHDFS gives a delegation token that cannot be read");
  if (config_.site.Get("dfs.ha.namenodes." + authority_).empty()) {
    HB_ASSIGN(Address name_node, Address::Parse(authority_, 8020));
    if (!SameName(config_.site.Get("hadoop.security.token.service.use_ip"), "false")) {
      name_node.host = LookUp(name_node.host, HostForm::kNumeric);
    }
    token.back() = name_node.ToString();
  }
  return token;
}

Path WebHdfs::UriOf(const Path& path) const { return "hdfs://" + authority_ + path.without_root(); }

Result<FileStatus> WebHdfs::Stat(const Path& path) const {
  HB_ASSIGN(FileStatus file, RunForJson(
                                 path, {"open", "GET", "GETFILESTATUS"}, +[](const Json& json) {
                                   return StatusOf(json.at("FileStatus"));
                                 }));
  file.path = path;
  return file;
}

Result<std::vector<FileStatus>> WebHdfs::List(const Path& directory) const {
  const auto extract = +[](const Json& json) {
    std::vector<FileStatus> files;
    for (const Json& entry : json.at("FileStatuses").at("FileStatus"))
      files.push_back(StatusOf(entry));
    return files;
  };
  HB_ASSIGN(
      std::vector<FileStatus> files,
      RunForJson(directory, {"list", "GET", "LISTSTATUS", nullptr, kMaxListingSize}, extract));
  for (FileStatus& file : files) {
    const std::string& name = file.path;
    if (name.empty() || name == ".." || name.contains('/')) {
      return IoError("cannot list {}: it has an entry named {}", directory, Quote(name));
    }
    file.path = directory / name;
  }
  return files;
}

Result<std::string> WebHdfs::Read(const Path& path, uint64_t offset, size_t size) const {
  HB_ASSIGN(std::string bytes,
            Run(path, {"read", "GET", StrFormat("OPEN&offset={}&length={}", offset, size), nullptr,
                       size, true}));
  if (bytes.size() != size)
    return IoError("cannot read {}: it changed while it was being read", path);
  return bytes;
}

Result<std::unique_ptr<RandomAccessFile>> WebHdfs::Open(const Path& path) const {
  HB_ASSIGN(const FileStatus file, Stat(path));
  return OpenKnown(file);
}

Result<std::unique_ptr<RandomAccessFile>> WebHdfs::OpenKnown(const FileStatus& file) const {
  return std::make_unique<ReadAheadFile>(file.path, file.size,
                                         std::bind_front(&WebHdfs::Read, this, file.path));
}

Result<std::unique_ptr<InputStream>> WebHdfs::OpenStream(const Path& path) const {
  HB_ASSIGN(std::unique_ptr<RandomAccessFile> file, Open(path));
  return StreamOf(std::move(file));
}

Status WebHdfs::MakeDirectory(const Path& path) const {
  // The servers open staged files in the caller's name.
  HB_ASSIGN(const bool made,
            RunForJson(path, {"create the directory", "PUT", "MKDIRS&permission=700"}, OutcomeOf));
  return made ? Status() : IoError("cannot create the directory {}", path);
}

Status WebHdfs::Upload(const RandomAccessFile& from, const Path& to,
                       const UploadOptions& options) const {
  // Overwriting lets a second attempt replace what a first one left.
  std::string query = "CREATE&overwrite=true&permission=600";
  if (options.replicas > 0) query += StrFormat("&replication={}", options.replicas);
  // The DataNode that takes the bytes keeps the first replica.
  return Run(to, {.verb = "upload to",
                  .method = "PUT",
                  .query = query,
                  .body = &from,
                  .moves_bytes = true,
                  .near_host = options.near_host})
      .status();
}

Status WebHdfs::SetPolicies(const Path& directory, const Placement& placement) const {
  const auto set = [&](std::string_view query, const std::string& policy) {
    if (policy.empty()) return Status();
    return Run(directory,
               {"set the policy of", "PUT", StrFormat("{}={}", query, PercentEncode(policy))})
        .status();
  };
  HB_TRY(set("SETECPOLICY&ecpolicy", placement.erasure_coding));
  return set("SETSTORAGEPOLICY&storagepolicy", placement.storage_policy);
}

Result<bool> WebHdfs::Move(const Path& from, const Path& to) const {
  const Operation rename{"rename", "PUT", "RENAME&destination=" + PercentEncode(to.without_root())};
  // A reply of false gives no reason. If the source exists after all, it may have only just
  // arrived, so try once more.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Result<bool> moved = RunForJson(from, rename, OutcomeOf);
    if (moved.ok() ? *moved : IsTransient(moved.status())) return moved;
    // Rights are checked before the file is looked for.
    HB_ASSIGN(const bool remains, Exists(from));
    if (!remains) return Exists(to);
    if (moved.status().code() != Status::Code::kNotFound) HB_TRY(moved.status());
  }
  return IoError("cannot rename {} to {}", from, to);
}

Status WebHdfs::SetMode(const Path& path, uint32_t mode) const {
  return Run(path, {"set the mode of", "PUT", StrFormat("SETPERMISSION&permission={:o}", mode)})
      .status();
}

Status WebHdfs::Remove(const Path& path) const {
  return Run(path, {"remove", "DELETE", "DELETE&recursive=true"}).status();
}

// The NameNode's redirect to a DataNode names the NameNode in its URL.
Result<std::string> WebHdfs::AskName() const {
  constexpr std::string_view kParameter = "namenoderpcaddress=";
  HB_ASSIGN(const std::string url, Run(UriOf("/"), {.verb = "reach",
                                                    .method = "GET",
                                                    .query = "OPEN&length=0",
                                                    .moves_bytes = true,
                                                    .wants_redirect = true}));
  const size_t found = url.find(kParameter);
  if (found == std::string::npos) return "";
  const size_t start = found + kParameter.size();
  return url.substr(start, url.find('&', start) - start);
}

Result<Path> WebHdfs::HomeDirectory() const {
  HB_ASSIGN(const std::string home,
            RunForJson(
                UriOf("/"), {"find the home directory in", "GET", "GETHOMEDIRECTORY"},
                +[](const Json& json) { return json.at("Path").get<std::string>(); }));
  return UriOf(home);
}

}  // namespace hbulk
