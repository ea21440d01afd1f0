#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <statlearn/core/memory.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// The rows in order of time, and where each distinct time starts.
struct Timeline {
  std::vector<Index> rows = {};
  std::vector<Index> starts = {};

  [[nodiscard]] Index time_count() const { return std::ssize(starts) - 1; }

  /// The rows of the distinct times first..end - 1.
  [[nodiscard]] std::vector<Index> get_rows(Index first, Index end) const {
    return {rows.begin() + starts[first], rows.begin() + starts[end]};
  }
};

/// Empty `times` take the order of the n rows.
template <class = void>
Timeline make_timeline(const Vector& times, Index n) {
  Timeline line{.rows = make_sequence(0, n)};
  if (times.size() > 0) {
    std::sort(line.rows.begin(), line.rows.end(),
              [&](Index a, Index b) { return std::pair(times[a], a) < std::pair(times[b], b); });
  }
  for (Index i = 0; i < n; ++i) {
    if (i == 0 || times.size() == 0 || times[line.rows[i]] != times[line.rows[i - 1]]) {
      line.starts.push_back(i);
    }
  }
  line.starts.push_back(n);
  return line;
}

STATLEARN_PRECOMPILED(Timeline make_timeline<>(const Vector&, Index));

}  // namespace statlearn::detail
