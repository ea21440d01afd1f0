// This file replaces functions of the C library and of OpenMP, so it must not be in a unity build.
#include "support/call_counts.hpp"

#include <cerrno>
#include <cstddef>
#include <cstdlib>

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SANITIZER_ALLOCATOR
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HAS_SANITIZER_ALLOCATOR
#endif

namespace {
thread_local CallCounts counts;
}  // namespace

CallCounts get_call_counts() { return counts; }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#ifdef HAS_SANITIZER_ALLOCATOR

// A sanitizer has its own malloc and operator new, which both call this hook.
extern "C" void __sanitizer_malloc_hook(const volatile void* /*address*/, std::size_t /*size*/) {
  ++counts.allocations;
}

bool can_count_allocations() { return true; }

#elif defined(__GLIBC__)

// Eigen and every form of operator new allocate through one of these.
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* address, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++counts.allocations;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++counts.allocations;
  return __libc_calloc(count, size);
}

void* realloc(void* address, std::size_t size) noexcept {
  ++counts.allocations;
  return __libc_realloc(address, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++counts.allocations;
  return __libc_memalign(alignment, size);
}

int posix_memalign(void** address, std::size_t alignment, std::size_t size) noexcept {
  *address = aligned_alloc(alignment, size);
  return *address != nullptr ? 0 : ENOMEM;
}
}

bool can_count_allocations() { return true; }

#else

bool can_count_allocations() { return false; }

#endif
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#ifdef _OPENMP
extern "C" int omp_get_active_level();

// get_thread_limit calls this before the library starts threads or changes their number.
extern "C" int omp_in_parallel() {
  ++counts.openmp_calls;
  return omp_get_active_level() > 0 ? 1 : 0;
}
#endif
