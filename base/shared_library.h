#pragma once

#include <dlfcn.h>

#include "base/errors.h"

namespace hbulk {

// The base of a table of functions from a library that few commands need. Loading it on first use
// keeps every other command's start-up short, and lets them run where it is not installed.
//
//   struct Zip : SharedLibrary {
//     Zip() : SharedLibrary("libzip.so.4", "libzip4") {}
//     HB_IMPORT(zip_open);
//   };
//   HB_ASSIGN(const Zip* zip, SharedLibrary::Get<Zip>());
class SharedLibrary {
 public:
  template <typename Table>
  static Result<const Table*> Get() {
    static const Table table;
    if (table.complete_) return &table;
    return UnsupportedError("this needs {}; install the package {}", table.file_, table.package_);
  }

 protected:
  // `other_file` is the library's name on other distributions, or its HB_SPARE.
  SharedLibrary(const char* file, const char* package, const char* other_file = nullptr)
      : file_(file), package_(package), handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr && other_file != nullptr) handle_ = dlopen(other_file, RTLD_NOW);
  }

  template <typename Pointer>
  Pointer Find(const char* name) {
    void* function = handle_ == nullptr ? nullptr : dlsym(handle_, name);
    complete_ = complete_ && function != nullptr;
    return reinterpret_cast<Pointer>(function);
  }

 private:
  const char* file_;
  const char* package_;
  void* handle_;
  bool complete_ = true;
};

// The portable build's copy of a library, for a machine that has none. dlopen expands $ORIGIN.
#define HB_SPARE(file) "$ORIGIN/../lib/hbulk/spare/" file

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared.
#define HB_IMPORT(name) decltype(&::name) const name = Find<decltype(&::name)>(#name)

}  // namespace hbulk
