#include "io/net/channel.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include <array>

#include "base/errors.h"

namespace hbulk {
namespace {

class TcpChannel final : public Channel {
 public:
  TcpChannel(int descriptor, std::string peer) : descriptor_(descriptor), peer_(std::move(peer)) {}
  TcpChannel(const TcpChannel&) = delete;
  TcpChannel& operator=(const TcpChannel&) = delete;
  ~TcpChannel() override { close(descriptor_); }

  // Returns zero or an errno.
  int Connect(const addrinfo& target, Deadline deadline) {
    const int on = 1;
    setsockopt(descriptor_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    if (connect(descriptor_, target.ai_addr, target.ai_addrlen) != 0 && errno != EINPROGRESS)
      return errno;
    if (!Await(POLLOUT, deadline)) return ETIMEDOUT;
    int error = 0;
    socklen_t size = sizeof(error);
    getsockopt(descriptor_, SOL_SOCKET, SO_ERROR, &error, &size);
    return error;
  }

  Status Send(std::string_view bytes, Deadline deadline) override {
    while (!bytes.empty()) {
      HB_ASSIGN(const size_t sent, Move(POLLOUT, deadline, [&] {
                  return send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
                }));
      bytes.remove_prefix(sent);
    }
    return {};
  }

  Result<size_t> ReceiveSome(std::span<char> to, Deadline deadline) override {
    return Move(POLLIN, deadline, [&] { return recv(descriptor_, to.data(), to.size(), 0); });
  }

  bool IsStale() const override {
    pollfd wanted{descriptor_, POLLIN, 0};
    return poll(&wanted, 1, 0) != 0;
  }

 private:
  bool Await(int16_t events, Deadline deadline) const {
    pollfd wanted{descriptor_, events, 0};
    while (TimeLeft(deadline).count() > 0) {
      const auto millis = static_cast<int>(std::min<int64_t>(TimeLeft(deadline).count(), 1000));
      if (poll(&wanted, 1, millis) > 0) return true;
    }
    return false;
  }

  Result<size_t> Move(int16_t events, Deadline deadline, const auto& call) const {
    while (Await(events, deadline)) {
      const ssize_t moved = call();
      if (moved > 0) return static_cast<size_t>(moved);
      if (moved == 0) return NoReplyError("{} closed the connection", peer_);
      if (errno != EAGAIN && errno != EINTR) {
        return NoReplyError("the connection to {} broke: {}", peer_,
                            std::generic_category().message(errno));
      }
    }
    return NoReplyError("{} did not answer within --timeout", peer_);
  }

  int descriptor_;
  std::string peer_;
};

}  // namespace

Status Channel::Receive(std::span<char> to, Deadline deadline) {
  while (!to.empty()) {
    HB_ASSIGN(const size_t count, ReceiveSome(to, deadline));
    to = to.subspan(count);
  }
  return {};
}

std::string LookUp(const std::string& host, HostForm form) {
  const addrinfo hints{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return host;
  std::array<char, NI_MAXHOST> name{};
  const int code = getnameinfo(found->ai_addr, found->ai_addrlen, name.data(), name.size(), nullptr,
                               0, form == HostForm::kNumeric ? NI_NUMERICHOST : NI_NAMEREQD);
  freeaddrinfo(found);
  return code == 0 ? name.data() : host;
}

Result<std::unique_ptr<Channel>> ConnectTcp(const Address& address,
                                            std::chrono::milliseconds timeout) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found)) {
    return UnavailableError("cannot find the host {}: {}", address.host, gai_strerror(code));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> targets(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* target = found; target != nullptr; target = target->ai_next) {
    const int descriptor = socket(target->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    error = errno;
    if (descriptor < 0) continue;
    auto channel = std::make_unique<TcpChannel>(descriptor, address.ToString());
    error = channel->Connect(*target, After(std::min(timeout, kConnectTimeout)));
    if (error == 0) return channel;
  }
  return UnavailableError("cannot connect to {}: {}", address.ToString(),
                          std::generic_category().message(error));
}

}  // namespace hbulk
