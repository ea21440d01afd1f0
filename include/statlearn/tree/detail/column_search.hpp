#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/tree/detail/split_scanner.hpp>

namespace statlearn::detail {

/// A row of the node that is being searched. It adds `weight` to sum 0, and `value` to sum `slot`.
struct NodeRow {
  double weight;
  double value;
  std::uint32_t row;
  std::uint32_t slot;

  template <Index Width>
  void add_to(double* sums) const {
    const double first = sums[0] + weight;
    sums[Width == 2 ? 1 : slot] += value;
    sums[0] = first;
  }
};

/// Scans columns of a node's rows for splits: by bins, or sorted by their exact values.
template <class = void>
class ColumnSearch {
 public:
  /// If `exact`, every threshold is tried. Otherwise those between bins are, until a node has
  /// narrowed to a few bins.
  ColumnSearch(const TreeData<>& data, bool exact) : data_(&data), exact_(exact) {}

  template <Index Width>
  void search_columns(SplitScanner<Width>& scanner, std::span<const NodeRow> rows, Rows columns) {
    const Index batch_size = scanner.width() <= 32 ? max_batch_size : 1;
    // Padded, so that columns do not share cache sets.
    const Index size = byte_code_count * scanner.width() + 8;
    if (std::ssize(cells_) < batch_size * size) cells_.resize(batch_size * size, 0.0);
    for (Index first = 0; first < std::ssize(columns); first += batch_size) {
      const Rows batch_columns =
          columns.subspan(first, std::min(batch_size, std::ssize(columns) - first));
      if (std::any_of(batch_columns.begin(), batch_columns.end(),
                      [&](Index j) { return has_bins(j); })) {
        fill_histograms<Width>(rows, batch_columns, scanner.width(), size);
      }
      for (Index c = 0; c < std::ssize(batch_columns); ++c)
        search_column(scanner, rows, batch_columns[c], &cells_[c * size], occupied_[c]);
    }
  }

 private:
  static constexpr Index max_batch_size = 8;
  using OccupancyMask = std::array<std::uint64_t, byte_code_count / 64>;  ///< A bit for each code.

  /// Groups that are the distinct values.
  template <Index Width>
  struct ValueGroups {
    const NodeRow* rows;
    const IndexedValue* sorted;  ///< The missing values come last.
    std::span<const Index> starts;
    Index count;

    [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }
    [[nodiscard]] static int code(Index /*g*/) { return -1; }
    [[nodiscard]] double lowest(Index g) const { return sorted[starts[g]].value; }
    [[nodiscard]] double highest(Index g) const { return lowest(g); }
    [[nodiscard]] static bool is_empty(Index /*g*/) { return false; }
    void add(Index g, double* sums) const { add_run(starts[g], starts[g + 1], sums); }
    void add_missing(double* sums) const { add_run(starts.back(), count, sums); }

    void add_run(Index first, Index end, double* sums) const {
      for (Index i = first; i < end; ++i) rows[sorted[i].row].template add_to<Width>(sums);
    }
  };

  [[nodiscard]] bool has_bins(Index j) const {
    return !data_->bins[j].is_wide() && (!exact_ || data_->bins[j].is_exact);
  }

  template <Index Width>
  [[gnu::noinline]] void fill_histograms(std::span<const NodeRow> rows, Rows columns, Index width,
                                         Index size) {
    const std::uint8_t* codes = data_->bins.codes();
    const Index stride = data_->bins.stride();
    double* cells = cells_.data();
    const Index count = std::min(std::ssize(columns), max_batch_size);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const NodeRow row = rows[i];
      const std::uint8_t* row_codes = codes + row.row * stride;
      const std::uint8_t* prefetch_codes =
          codes + rows[std::min(i + 4, rows.size() - 1)].row * stride;
      STATLEARN_UNROLL
      for (Index c = 0; c < count; ++c) {
        if (Width == 0) prefetch(prefetch_codes + columns[c]);
        const Index code = row_codes[columns[c]];
        row.add_to<Width>(cells + c * size + code * (Width > 0 ? Width : width));
        occupied_[c][code / 64] |= std::uint64_t{1} << (code % 64);
      }
    }
  }

  /// Also clears the histogram.
  template <Index Width>
  void search_column(SplitScanner<Width>& scanner, std::span<const NodeRow> rows, Index j,
                     double* cells, OccupancyMask& occupied) {
    std::uint8_t codes[byte_code_count];
    Index count = 0;
    const bool has_missing = (occupied[0] & 1) != 0;
    for (int word = 0; word < std::ssize(occupied); ++word) {
      for (std::uint64_t& bits = occupied[word]; bits != 0; bits &= bits - 1) {
        codes[count++] = static_cast<std::uint8_t>(64 * word + std::countr_zero(bits));
      }
    }
    const BinnedColumn& column = data_->bins[j];
    const std::span<const std::uint8_t> present(codes + (has_missing ? 1 : 0), codes + count);
    const auto hides_splits = [&](Index code) {
      return (count == 1 || cells[code * scanner.width()] > 4.5) &&
             column.lowest[code] < column.highest[code];
    };
    if (!has_bins(j) || (count <= 4 && std::any_of(present.begin(), present.end(), hides_splits))) {
      search_sorted(scanner, rows, j);
    } else if (count > 1) {
      scan_bins(scanner, j, column, cells, std::ssize(present),
                [present](Index g) { return Index{present[g]}; });
    }
    for (Index b = 0; b < count; ++b)
      std::fill_n(cells + codes[b] * scanner.width(), scanner.width(), 0.0);
  }

  template <Index Width>
  void search_sorted(SplitScanner<Width>& scanner, std::span<const NodeRow> rows, Index j) {
    const Index count = std::ssize(rows);
    if (sorted_.size() < 2 * count) sorted_ = Buffer<IndexedValue>(2 * count);
    Index present = 0;
    for (Index i = 0, last = count; i < count; ++i) {
      const double value = data_->X(rows[i].row, j);
      sorted_[is_nan(value) ? --last : present++] = {value, i};
    }
    sort_by_value({sorted_.data(), sorted_.data() + present}, sorted_.data() + count);
    starts_.clear();
    for (Index i = 0; i < present; ++i) {
      if (i == 0 || sorted_[i].value != sorted_[i - 1].value) starts_.push_back(i);
    }
    starts_.push_back(present);
    const ValueGroups<Width> groups{rows.data(), sorted_.data(), starts_, count};
    data_->bins[j].is_category ? scanner.scan_subsets(j, groups)
                               : scanner.scan_thresholds(j, groups);
  }

  const TreeData<>* data_;
  bool exact_;
  std::vector<double> cells_;
  std::array<OccupancyMask, max_batch_size> occupied_{};
  Buffer<IndexedValue> sorted_;
  std::vector<Index> starts_;
};

}  // namespace statlearn::detail
