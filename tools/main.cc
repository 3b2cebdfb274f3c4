#include <malloc.h>
#include <sys/resource.h>

#include <csignal>

#include "hbulk/interrupt.h"
#include "tools/commands.h"
#include "tools/reports/failure_report.h"

namespace hbulk {
namespace {

volatile std::sig_atomic_t received_signal = 0;

// The first signal lets the job clean up. It also restores the default action, so that a second
// signal ends the process at once.
void StopOnSignals() {
  struct sigaction action{};
  action.sa_handler = [](int number) {
    received_signal = number;
    RequestInterrupt();
  };
  action.sa_flags = SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // As under nohup.
  }
  // A file size limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

// By default, malloc keeps freed buffers of up to 32 MiB for each thread, outside any --memory. Its
// arenas also take 64 MiB of address space each, which is scarce under `ulimit -v`.
void TuneMalloc() {
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY) {
    mallopt(M_ARENA_MAX, 1);
  }
}

Status Run(int argc, char** argv) {
  StopOnSignals();
  TuneMalloc();
  return CatchOutOfMemory(
      [&] { return RunCommandLine(std::vector<std::string>(argv + 1, argv + argc)); });
}

}  // namespace
}  // namespace hbulk

int main(int argc, char** argv) {
  const hbulk::Status status = hbulk::Run(argc, argv);
  if (status.ok()) return 0;
  if (status.code() != hbulk::Status::Code::kDifferent) hbulk::PrintFailure(status);
  // Ending by the signal tells a calling shell to stop too.
  const int exit_status = hbulk::ExitStatusOf(status);
  if (hbulk::received_signal != 0 && exit_status <= 2) std::raise(hbulk::received_signal);
  return exit_status;
}
