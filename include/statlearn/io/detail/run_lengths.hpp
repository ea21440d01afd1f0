#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// An integer for each row, initially 0, which is stored only where it changes.
template <class Integer>
class RunLengths {
 public:
  /// Sets the value from `row` on. Rows must be set in order.
  void set(Index row, Integer value) {
    if (value != last_) [[unlikely]]
      runs_.emplace_back(static_cast<Integer>(row), last_ = value);
  }

  /// Appends later rows, whose indices and values are relative to `row` and `shift`.
  void append(const RunLengths& later, Index row, Integer shift = 0) {
    set(row, shift);
    for (const auto& [first, value] : later.runs_) set(row + first, value + shift);
  }

  [[nodiscard]] RunLengths select(Rows rows) const {
    RunLengths part;
    for (Index i = 0; !empty() && i < std::ssize(rows); ++i) part.set(i, (*this)[rows[i]]);
    return part;
  }

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] Integer back() const { return last_; }

  Integer operator[](Index row) const {
    const auto next = std::partition_point(runs_.begin(), runs_.end(),
                                           [&](const auto& run) { return run.first <= row; });
    return next == runs_.begin() ? 0 : next[-1].second;
  }

 private:
  std::vector<std::pair<Integer, Integer>> runs_;
  Integer last_ = 0;
};

/// The line of the file on which each row began.
class RowLines {
 public:
  /// Rows must be added in order.
  void add(Index row, Index line) { offsets_.set(row, line - row); }

  /// Adds later rows, whose indices and line numbers are relative to `row` and `line`.
  void append(const RowLines& later, Index row, Index line) {
    offsets_.append(later.offsets_, row, line - row);
  }

  [[nodiscard]] bool empty() const { return offsets_.empty(); }
  Index operator[](Index row) const { return row + offsets_[row]; }

  /// The start of a message about one cell.
  [[nodiscard]] std::string format_cell_context(Index row, const std::string& column) const {
    return (empty() ? "row " + std::to_string(row) : "line " + std::to_string((*this)[row])) +
           ", column \"" + column + "\": ";
  }

 private:
  RunLengths<Index> offsets_;
};

}  // namespace statlearn::detail
