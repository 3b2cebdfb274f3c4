#include "io/net/http_client.h"

#include <curl/curl.h>

#include <array>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/path.h"
#include "base/shared_library.h"
#include "io/net/retry.h"
#include "io/net/tls.h"

namespace hbulk {
namespace {

struct Curl : SharedLibrary {
  Curl() : SharedLibrary("libcurl.so.4", "libcurl4", HB_SPARE("libcurl.so.4")) {
    if (curl_global_init != nullptr) curl_global_init(CURL_GLOBAL_DEFAULT);
  }

  HB_IMPORT(curl_global_init);
  HB_IMPORT(curl_easy_init);
  HB_IMPORT(curl_easy_cleanup);
  HB_IMPORT(curl_easy_reset);
  HB_IMPORT(curl_easy_setopt);
  HB_IMPORT(curl_easy_perform);
  HB_IMPORT(curl_easy_getinfo);
  HB_IMPORT(curl_easy_strerror);
};

// One request and its reply, as libcurl's callbacks see them.
struct Transfer {
  static size_t Supply(char* to, size_t /*unit*/, size_t room, Transfer* self) {
    const RandomAccessFile* body = self->request.body;
    size_t size = body == nullptr ? 0 : std::min<uint64_t>(room, body->size() - self->sent);
    if (size == 0) return 0;
    if (self->request.limiter != nullptr) size = self->request.limiter->Take(size);
    self->error = CheckInterrupt();
    if (self->error.ok()) self->error = body->ReadAt(self->sent, {to, size});
    self->sent += size;
    return self->error.ok() ? size : CURL_READFUNC_ABORT;
  }

  static size_t Collect(const char* bytes, size_t /*unit*/, size_t size, Transfer* self) {
    if (self->reply.body.size() + size > self->request.max_reply_size) {
      self->error = IoError("the reply is longer than any that makes sense");
      return 0;
    }
    self->reply.body.append(bytes, size);
    return size;
  }

  static size_t NoteHeader(const char* bytes, size_t /*unit*/, size_t size, Transfer* self) {
    constexpr size_t kMaxHeaders = 256;
    const std::string_view line(bytes, size);
    if (const size_t colon = line.find(':');
        colon != line.npos && self->reply.headers.size() < kMaxHeaders)
      self->reply.headers[ToLower(line.substr(0, colon))] = Trim(line.substr(colon + 1));
    return size;
  }

  const HttpRequest& request;
  uint64_t sent = 0;
  HttpReply reply;
  Status error;
  std::array<char, CURL_ERROR_SIZE> detail{};
};

CURLcode Perform(const Curl& curl, CURL* handle, std::chrono::milliseconds timeout,
                 const HttpClient::Trust& trust, Transfer& transfer) {
  const HttpRequest& request = transfer.request;
  const auto set = [&](CURLoption option, auto value) {
    return curl.curl_easy_setopt(handle, option, value);
  };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  const CURLcode told = trust.file.empty() ? CURLE_OK : set(CURLOPT_CAINFO, trust.file.c_str());
  if (told != CURLE_OK && trust.is_exclusive) {
    transfer.error = UnsupportedError(
        "this libcurl cannot be told which authorities to trust ({}), and would trust the "
        "system's; install one that is built with OpenSSL",
        curl.curl_easy_strerror(told));
    curl.curl_easy_reset(handle);
    return told;
  }
  if (trust.is_exclusive) set(CURLOPT_CAPATH, nullptr);
  if (request.negotiate) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE);
    set(CURLOPT_USERPWD, ":");
  }
  set(CURLOPT_ERRORBUFFER, transfer.detail.data());
  set(CURLOPT_PROXY, "");
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(std::min(timeout, kConnectTimeout).count()));
  set(CURLOPT_LOW_SPEED_LIMIT, 16L);
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(DivideUp(timeout.count(), 1000)));
  set(CURLOPT_BUFFERSIZE, static_cast<long>(256 * kKiB));
  set(CURLOPT_WRITEFUNCTION, &Transfer::Collect);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_HEADERFUNCTION, &Transfer::NoteHeader);
  set(CURLOPT_HEADERDATA, &transfer);
  if (request.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  const bool sends_body = request.method == "PUT" || request.method == "POST";
  std::vector<std::string> lines;
  // HttpFS demands the type. Waiting for "100 Continue" would only cost a round trip.
  if (sends_body) lines = {"Content-Type: application/octet-stream", "Expect:"};
  for (const auto& [name, value] : request.headers) lines.push_back(name + ": " + value);
  std::vector<curl_slist> headers(lines.size());
  for (size_t i = 0; i < lines.size(); ++i)
    headers[i] = {lines[i].data(), i + 1 < lines.size() ? &headers[i + 1] : nullptr};
  if (!headers.empty()) set(CURLOPT_HTTPHEADER, headers.data());
  if (sends_body) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE,
        static_cast<curl_off_t>(request.body == nullptr ? 0 : request.body->size()));
    set(CURLOPT_UPLOAD_BUFFERSIZE, static_cast<long>(request.body == nullptr ? 16 * kKiB : kMiB));
    set(CURLOPT_READFUNCTION, &Transfer::Supply);
    set(CURLOPT_READDATA, &transfer);
  }
  const CURLcode code = curl.curl_easy_perform(handle);
  long status = 0;
  const char* location = nullptr;
  curl.curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  curl.curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &location);
  transfer.reply.status = static_cast<int>(status);
  if (location != nullptr) transfer.reply.location = location;
  curl.curl_easy_reset(handle);
  return code;
}

}  // namespace

Result<HttpClient::Trust> HttpClient::Trust::Of(const KeyStore& store) {
  if (store.path.empty()) return Trust{.file = MachineAuthorities()};
  HB_ASSIGN(const std::string pem, CertificatesAsPem(store));
  // The libcurl of Red Hat 8 takes authorities only from a file.
  HB_ASSIGN(LocalFile file, LocalFile::CreateInMemory("the trusted certificates"));
  HB_TRY(file.WriteAt(0, pem));
  return Trust{StrFormat("/proc/self/fd/{}", file.descriptor()), /*is_exclusive=*/true,
               std::make_shared<LocalFile>(std::move(file))};
}

HttpClient::~HttpClient() {
  for (void* handle : idle_handles_) (*SharedLibrary::Get<Curl>())->curl_easy_cleanup(handle);
}

Result<HttpReply> HttpClient::Send(const HttpRequest& request) {
  // A server's redirect must not make libcurl read or write a local file.
  if (!request.url.starts_with("http://") && !request.url.starts_with("https://"))
    return IoError("the server redirects to {}://, which is not HTTP", Path(request.url).scheme());
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != value.npos)
      return UsageError("the setting for the header {} has a line break; remove it", name);
  }
  HB_ASSIGN(const Curl* curl, SharedLibrary::Get<Curl>());
  std::unique_lock lock(mutex_);
  CURL* handle = idle_handles_.empty() ? curl->curl_easy_init() : idle_handles_.back();
  if (handle == nullptr) return OutOfMemoryError();
  if (!idle_handles_.empty()) idle_handles_.pop_back();
  lock.unlock();
  Transfer transfer{request};
  transfer.reply.body.reserve(request.likely_reply_size);
  const CURLcode code = Perform(*curl, handle, timeout_, trust_, transfer);
  lock.lock();
  idle_handles_.push_back(handle);
  lock.unlock();

  HB_TRY(transfer.error);
  // A server that refuses an upload may say why and hang up before all of it is sent.
  if (code == CURLE_OK || transfer.reply.status >= 400) return std::move(transfer.reply);
  const std::string_view server = std::string_view(request.url).substr(0, request.url.find('/', 8));
  if (code == CURLE_PEER_FAILED_VERIFICATION) {
    if (trust_.cure.empty()) return UntrustedCertificate(server, transfer.detail.data());
    return IoError("the certificate of {} cannot be trusted: {}; {}", server,
                   transfer.detail.data(), trust_.cure);
  }
  if (code == CURLE_UNSUPPORTED_PROTOCOL && request.url.starts_with("http:")) {
    return IoError(
        "{} does not answer in HTTP; if it needs HTTPS, give --webhdfs https://HOST:PORT, or "
        "--conf",
        server);
  }
  const bool unsent = code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST;
  return Status(unsent ? Status::Code::kUnavailable : Status::Code::kNoReply,
                StrFormat("{}: {}", server, curl->curl_easy_strerror(code)));
}

}  // namespace hbulk
