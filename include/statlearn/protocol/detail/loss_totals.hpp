#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include <statlearn/core/running_moments.hpp>
#include <statlearn/protocol/detail/binary_archive.hpp>

namespace statlearn::detail {

/// Identifies a multiset of row indices, in any order, up to a small chance of collision.
struct RowChecksum {
  Index count = 0;
  std::uint64_t sum_of_squares = 0;

  void add_row(Index row) { merge({1, static_cast<std::uint64_t>(row) * row}); }

  /// Returns the largest index as an unsigned number, so a negative index is larger than any other.
  std::uint64_t add_rows(Rows rows) {
    RowChecksum part;  // A local, so that the loop keeps it in registers.
    std::uint64_t largest = 0;
    for (const Index row : rows) {
      part.add_row(row);
      largest = std::max(largest, static_cast<std::uint64_t>(row));
    }
    merge(part);
    return largest;
  }

  void merge(const RowChecksum& other) {
    count += other.count;
    sum_of_squares += other.sum_of_squares;
  }

  bool operator==(const RowChecksum&) const = default;
};

/// All that a PredictionSink keeps of the predictions.
struct LossTotals {
  struct Entry {
    LossMoments losses;
    RowChecksum rows;
  };

  std::map<Index, Entry> entries;  ///< By ScoringOptions::get_key.
  Index refit_count = 0;

  void merge(Index key, const Entry& other) {
    Entry& entry = entries[key];
    entry.losses.merge(other.losses);
    entry.rows.merge(other.rows);
  }

  void merge(const LossTotals& other) {
    for (const auto& [key, entry] : other.entries) merge(key, entry);
    refit_count += other.refit_count;
  }

  void write(BinaryArchive& archive) const {
    const auto entry_count = std::ssize(entries);
    archive.transfer(&refit_count);
    archive.transfer(&entry_count);
    for (const auto& [key, entry] : entries) {
      archive.transfer(&key);
      archive.transfer(&entry);
    }
  }

  static LossTotals read(BinaryArchive& archive) {
    LossTotals totals;
    Index entry_count = 0;
    archive.transfer(&totals.refit_count);
    for (archive.transfer(&entry_count); entry_count > 0; --entry_count) {
      Index key = 0;
      archive.transfer(&key);
      archive.transfer(&totals.entries[key]);
    }
    return totals;
  }
};

}  // namespace statlearn::detail
