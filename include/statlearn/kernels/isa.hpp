#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <statlearn/core/errors.hpp>

// Each kernel is written once, as a template over one of the instruction sets below, and dispatch()
// runs the widest that the processor has. Vectors go by reference throughout, because passing them
// by value between functions of different targets changes the calling convention.

#if defined(__GNUC__) && !defined(STATLEARN_SCALAR_KERNELS)
#define STATLEARN_VECTORS
#ifdef __x86_64__
#include <immintrin.h>
#define STATLEARN_X86
#define STATLEARN_AVX2 gnu::target("avx2,fma")
#define STATLEARN_AVX512 gnu::target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl,avx512vnni")
#endif
#endif

#ifdef __GNUC__
#define STATLEARN_KERNEL [[gnu::always_inline]] inline
#define STATLEARN_UNROLL _Pragma("GCC unroll 16")
#else
#define STATLEARN_KERNEL inline
#define STATLEARN_UNROLL
#endif

namespace statlearn::detail {

// The few operations that C++ operators cannot express, or that GCC scalarises unless they are in a
// function of the right target. An int lane holds two 16-bit numbers, a "pair".
//   assign_max(x, floor)          x = max(x, floor)
//   assign_min(x, ceiling)        x = min(x, ceiling)
//   assign_pair_min(x, ceiling)   the same for each 16-bit number
//   broadcast(x, value)           every lane of x = *value
//   add_pair_products(sum, a, b)  sum += a.low * b.low + a.high * b.high
//   get_less_mask(a, b)           a bit for each lane where a < b

#ifdef STATLEARN_X86

/// SSE2.
struct Baseline {
  using Doubles = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));
  static constexpr int registers = 16;

  static void assign_max(Doubles& x, const Doubles& floor) { x = floor > x ? floor : x; }
  static void assign_min(Ints& x, const Ints& ceiling) { x = ceiling < x ? ceiling : x; }
  static void broadcast(Ints& x, const std::int32_t* value) { x = Ints{} + *value; }
  static void add_pair_products(Ints& sum, const Ints& a, const Ints& b) {
    sum += Ints(_mm_madd_epi16(__m128i(a), __m128i(b)));
  }
  static void assign_pair_min(Ints& x, const Ints& ceiling) {
    using Shorts = short __attribute__((vector_size(16)));
    x = Ints(Shorts(ceiling) < Shorts(x) ? Shorts(ceiling) : Shorts(x));
  }
  static std::uint64_t get_less_mask(const Ints& a, const Ints& b) {
    return _mm_movemask_ps(__m128(a < b));
  }
};

struct Avx2 {
  using Doubles = double __attribute__((vector_size(32)));
  using Bits = std::uint64_t __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));
  static constexpr int registers = 16;

  [[STATLEARN_AVX2]] static void assign_max(Doubles& x, const Doubles& floor) {
    x = floor > x ? floor : x;
  }
  [[STATLEARN_AVX2]] static void assign_min(Ints& x, const Ints& ceiling) {
    x = ceiling < x ? ceiling : x;
  }
  [[STATLEARN_AVX2]] static void broadcast(Ints& x, const std::int32_t* value) {
    x = Ints{} + *value;
  }
  [[STATLEARN_AVX2]] static void add_pair_products(Ints& sum, const Ints& a, const Ints& b) {
    sum += Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
  }
  [[STATLEARN_AVX2]] static void assign_pair_min(Ints& x, const Ints& ceiling) {
    using Shorts = short __attribute__((vector_size(32)));
    x = Ints(Shorts(ceiling) < Shorts(x) ? Shorts(ceiling) : Shorts(x));
  }
  [[STATLEARN_AVX2]] static std::uint64_t get_less_mask(const Ints& a, const Ints& b) {
    return _mm256_movemask_ps(__m256(a < b));
  }
};

struct Avx512 {
  using Doubles = double __attribute__((vector_size(64)));
  using Bits = std::uint64_t __attribute__((vector_size(64)));
  using Ints = std::int32_t __attribute__((vector_size(64)));
  static constexpr int registers = 32;

  [[STATLEARN_AVX512]] static void assign_max(Doubles& x, const Doubles& floor) {
    x = floor > x ? floor : x;
  }
  [[STATLEARN_AVX512]] static void assign_min(Ints& x, const Ints& ceiling) {
    x = ceiling < x ? ceiling : x;
  }
  [[STATLEARN_AVX512]] static void broadcast(Ints& x, const std::int32_t* value) {
    x = Ints{} + *value;
  }
  [[STATLEARN_AVX512]] static void add_pair_products(Ints& sum, const Ints& a, const Ints& b) {
    sum = Ints(_mm512_dpwssd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
  }
  [[STATLEARN_AVX512]] static void assign_pair_min(Ints& x, const Ints& ceiling) {
    using Shorts = short __attribute__((vector_size(64)));
    x = Ints(Shorts(ceiling) < Shorts(x) ? Shorts(ceiling) : Shorts(x));
  }
  [[STATLEARN_AVX512]] static std::uint64_t get_less_mask(const Ints& a, const Ints& b) {
    return _mm512_cmplt_epi32_mask(__m512i(a), __m512i(b));
  }
};

#else

/// 128-bit vectors such as NEON, or single numbers for a compiler without vector types.
struct Baseline {
#ifdef STATLEARN_VECTORS
  using Doubles = double __attribute__((vector_size(16)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));
  static constexpr int registers = 32;

  static std::uint64_t get_less_mask(const Ints& a, const Ints& b) {
    const Ints bits = (a < b) & Ints{1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
  }
#else
  using Doubles = double;
  using Bits = std::uint64_t;
  using Ints = std::int32_t;
  static constexpr int registers = 16;

  static std::uint64_t get_less_mask(const Ints& a, const Ints& b) { return a < b ? 1 : 0; }
#endif

  static void assign_max(Doubles& x, const Doubles& floor) { x = floor > x ? floor : x; }
  static void assign_min(Ints& x, const Ints& ceiling) { x = ceiling < x ? ceiling : x; }
  static void broadcast(Ints& x, const std::int32_t* value) { x = Ints{} + *value; }
  static void add_pair_products(Ints& sum, const Ints& a, const Ints& b) {
    sum += ((a << 16) >> 16) * ((b << 16) >> 16) + (a >> 16) * (b >> 16);
  }
  static void assign_pair_min(Ints& x, const Ints& ceiling) {
    Ints low = (x << 16) >> 16;
    assign_min(low, (ceiling << 16) >> 16);
    assign_min(x, ceiling);  // Whole lanes compare by their high halves first.
    x = (x & ~0xffff) | (low & 0xffff);
  }
};

#endif

enum class InstructionSet : char { baseline, avx2, avx512 };

/// The widest set that this processor has, capped by `cap`, the text of STATLEARN_ISA.
[[gnu::cold]] inline InstructionSet choose_instruction_set(std::string_view cap) {
  if (!cap.empty() && cap != "baseline" && cap != "avx2" && cap != "avx512") {
    fail<InvalidInput>({"STATLEARN_ISA must be baseline, avx2 or avx512, got ", cap});
  }
#ifdef STATLEARN_X86
  __builtin_cpu_init();
  if (cap != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide && cap != "avx2" ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

[[gnu::noinline]] inline InstructionSet get_instruction_set() {
  static const InstructionSet chosen = [] {
    const char* cap = std::getenv("STATLEARN_ISA");
    return choose_instruction_set(cap != nullptr ? cap : "");
  }();
  return chosen;
}

// Each wrapper takes its own copy of the kernel's arguments, which stores then cannot alias.
#ifdef STATLEARN_X86
template <class Kernel>
[[STATLEARN_AVX512, gnu::flatten]] void run_avx512(const Kernel& kernel) {
  Kernel(kernel).template run<Avx512>();
}

template <class Kernel>
[[STATLEARN_AVX2, gnu::flatten]] void run_avx2(const Kernel& kernel) {
  Kernel(kernel).template run<Avx2>();
}
#endif

template <class Kernel>
[[gnu::noinline]] void run_baseline(const Kernel& kernel) {
  Kernel(kernel).template run<Baseline>();
}

/// Runs kernel.run<Isa>() for the chosen instruction set.
template <class Kernel>
void dispatch(const Kernel& kernel) {
  switch (get_instruction_set()) {
#ifdef STATLEARN_X86
    case InstructionSet::avx512:
      return run_avx512(kernel);
    case InstructionSet::avx2:
      return run_avx2(kernel);
#endif
    default:
      return run_baseline(kernel);
  }
}

/// Doubles in one vector.
template <class Isa>
inline constexpr Index width = sizeof(typename Isa::Doubles) / sizeof(double);

template <class V, class Scalar>
STATLEARN_KERNEL void load(V& vector, const Scalar* from) {
  std::memcpy(&vector, from, sizeof vector);
}

template <class V, class Scalar>
STATLEARN_KERNEL void store(Scalar* to, const V& vector) {
  std::memcpy(to, &vector, sizeof vector);
}

template <class V>
STATLEARN_KERNEL double sum_lanes(const V& vector) {
  double lanes[sizeof(V) / sizeof(double)];
  store(lanes, vector);
  double sum = 0;
  STATLEARN_UNROLL
  for (const double lane : lanes) sum += lane;
  return sum;
}

}  // namespace statlearn::detail
