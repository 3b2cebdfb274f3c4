// Linked into the portable build alone.

// Debian's Thrift asks glibc 2.32 whether there is only one thread. Zero is always a safe answer.
extern "C" {
char __libc_single_threaded = 0;
}

// conda-forge's C++ runtime would look for time zones beside the program.
namespace __gnu_cxx {
const char* zoneinfo_dir_override() { return "/usr/share/zoneinfo"; }
}  // namespace __gnu_cxx
