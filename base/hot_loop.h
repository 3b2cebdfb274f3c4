#pragma once

// Compiles a function a second time for processors with AVX2, and picks one version when the
// program starts. It suits loops of short copies and byte swaps, which need no vector code of their
// own. The sanitizers are not ready that early, and Clang cannot do it for a template.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define HB_HOT_LOOP [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define HB_HOT_LOOP
#endif
