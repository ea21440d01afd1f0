#pragma once

#include <sstream>
#include <string>

#include <statlearn/testing/detail/check_report.hpp>

#include "support/catch.hpp"
#include "support/matrices.hpp"

using detail::max_relative_error;

inline double max_relative_error(double actual, double expected) {
  return max_relative_error(vec({actual}), vec({expected}));
}

/// The largest relative error of any one entry.
inline double max_entrywise_error(const Matrix& actual, const Matrix& expected) {
  if (actual.size() != expected.size()) return infinity;
  double largest = 0;
  for (Index i = 0; i < actual.size(); ++i)
    largest = std::max(largest, max_relative_error(actual(i), expected(i)));
  return largest;
}

inline Index count_mismatches(const Labels& truth, const Labels& predicted) {
  REQUIRE(truth.size() == predicted.size());
  return (truth.array() != predicted.array()).count();
}

/// The type and text of what a call throws.
inline std::string capture_error(detail::FunctionRef<void()> call) {
  try {
    call();
  } catch (const InvalidInput& error) {
    return std::string("InvalidInput ") + error.what();
  } catch (const FitError& error) {
    return std::string("FitError ") + error.what();
  }
  return "nothing";
}

inline void check_message(const std::string& message, const std::string& type,
                          const std::string& substring) {
  CAPTURE(message, substring);
  CHECK((message.starts_with(type) && message.find(substring) != std::string::npos));
}

/// The expression throws an error of that type whose message contains that substring.
#define CHECK_ERROR(type, substring, ...) \
  check_message(capture_error([&] { static_cast<void>(__VA_ARGS__); }), #type, substring)

#ifdef _OPENMP
inline constexpr bool has_threads = true;
#else
inline constexpr bool has_threads = false;
#endif

/// Whether a tool, called as make(run), gives the same bits on 1, 2 and 7 threads.
inline bool is_thread_count_invariant(detail::FunctionRef<Matrix(const Run&)> make) {
  const Matrix serial = make({.threads = 1});
  return !has_threads || (make({.threads = 2}) == serial && make({.threads = 7}) == serial);
}

template <class T>
std::string format_text(const T& result) {
  std::ostringstream text;
  text << result;
  return text.str();
}
