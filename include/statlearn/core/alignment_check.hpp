#pragma once

#include <Eigen/Core>

// Eigen's alignment follows -march, and with it the way that Eigen allocates. The linker keeps one
// copy of each inline function, so files of different alignments would free each other's memory in
// the wrong way. These symbols make that a link error: an ELF linker refuses a symbol that is
// thread-local in one file and not in another, and its message gives the name.

#if defined(__ELF__) && defined(__GNUC__)
extern "C" {

#if EIGEN_DEFAULT_ALIGN_BYTES > 16
[[gnu::used]] inline thread_local char statlearn_needs_one_march_for_all_files_avx = 0;
#else
[[gnu::used]] inline char statlearn_needs_one_march_for_all_files_avx = 0;
#endif

#if EIGEN_DEFAULT_ALIGN_BYTES > 32
[[gnu::used]] inline thread_local char statlearn_needs_one_march_for_all_files_avx512 = 0;
#else
[[gnu::used]] inline char statlearn_needs_one_march_for_all_files_avx512 = 0;
#endif
}
#endif
