#pragma once

#include <cmath>
#include <cstdint>

#include <statlearn/core/errors.hpp>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/mman.h>
#endif

namespace statlearn::detail {

/// Where the system does not say, only what no machine has is refused.
inline double get_physical_memory_bytes() {
#ifdef _SC_PHYS_PAGES
  if (const long pages = sysconf(_SC_PHYS_PAGES); pages > 0)
    return static_cast<double>(pages) * static_cast<double>(sysconf(_SC_PAGESIZE));
#endif
  return 0x1p48;
}

[[gnu::cold, gnu::noinline]] inline void check_bytes(std::string_view caller_name, const char* what,
                                                     Index rows, Index columns, double bytes) {
  if (bytes <= get_physical_memory_bytes()) return;
  const auto gigabytes = [](double size) { return std::round(size / 1e8) / 10; };
  fail<InvalidInput>({caller_name, ": ", what, ", ", rows, " x ", columns, ", would take ",
                      gigabytes(bytes), " GB, and this machine has ",
                      gigabytes(get_physical_memory_bytes()), " GB"});
}

/// Refuses rows x columns things of `size` bytes each if they cannot fit in memory. Call it
/// wherever a size is not bounded by that of the data.
inline void check_memory(std::string_view caller_name, const char* what, Index rows, Index columns,
                         Index size = sizeof(double)) {
  const double bytes =
      static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(size);
  if (bytes > 1e8) check_bytes(caller_name, what, rows, columns, bytes);
}

/// Asks for huge pages under a large array that is about to be filled. Taking its small pages one
/// fault at a time can cost more than the arithmetic.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* values, [[maybe_unused]] Index count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21;
  const std::size_t bytes = count * sizeof(T);
  if (bytes < 2 * page) return;
  const std::size_t skip = page - reinterpret_cast<std::uintptr_t>(values) % page;
  madvise(reinterpret_cast<char*>(values) + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
}

/// A matrix to be filled.
[[gnu::noinline]] inline Matrix allocate_matrix(std::string_view caller_name, const char* what,
                                                Index rows, Index columns) {
  check_memory(caller_name, what, rows, columns);
  Matrix matrix(rows, columns);
  prefer_huge_pages(matrix.data(), matrix.size());
  return matrix;
}

/// Starts to bring a value into cache.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// first, first + 1, ..., first + count - 1.
[[gnu::noinline]] inline std::vector<Index> make_sequence(Index first, Index count) {
  std::vector<Index> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count);
  values.resize(count);
  for (Index i = 0; i < count; ++i) values[i] = first + i;
  return values;
}

}  // namespace statlearn::detail
