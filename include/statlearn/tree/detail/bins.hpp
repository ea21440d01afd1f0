#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/tree/detail/tree.hpp>

namespace statlearn::detail {

/// The number of codes that a byte holds. Code 0 is for missing values.
inline constexpr Index byte_code_count = 256;

/// The bins of one column, by code. Each level of a category has its own, however many there are.
struct BinnedColumn {
  std::vector<double> lowest = {std::numeric_limits<double>::quiet_NaN()};
  std::vector<double> highest = lowest;
  bool is_category = false;
  bool is_exact = true;              ///< Every bin holds one value.
  std::vector<int> wide_codes = {};  ///< For each row, if a byte is too small.

  [[nodiscard]] Index size() const { return std::ssize(lowest); }
  [[nodiscard]] bool is_wide() const { return size() > byte_code_count; }

  /// Encodes training values of the column, by interleaved branchless binary searches.
  void encode(const double* values, Index count, int* codes) const {
    std::fill_n(codes, count, 0);
    for (auto span = static_cast<int>(size()); span > 1; span -= span / 2) {
      const double* middle = lowest.data() + span / 2;
      for (Index i = 0; i < count; ++i)
        codes[i] += span / 2 * static_cast<int>(middle[codes[i]] <= values[i]);
    }
  }
};

/// Partitions sorted values into bins that each weigh at most `limit`, or hold one value.
/// cumulative[v] is the weight before value v. Returns the ends of the bins, and stops once they
/// are too many for a byte.
template <class = void>
std::vector<Index> find_bin_ends(const std::vector<double>& cumulative, double limit) {
  std::vector<Index> ends;
  for (Index first = 0; first < std::ssize(cumulative) - 1 && std::ssize(ends) < byte_code_count;
       first = ends.back()) {
    const auto bin_end =
        std::upper_bound(cumulative.begin() + first, cumulative.end(), cumulative[first] + limit);
    ends.push_back(std::max(bin_end - cumulative.begin() - 1, first + 1));
  }
  return ends;
}

/// Bins of about equal weight, by bisection on the limit. A heavier value gets its own bin.
template <class = void>
std::vector<Index> find_equal_weight_bins(const std::vector<double>& cumulative) {
  double lower = 0;
  double upper = cumulative.back() / 126;  // Adjacent bins together exceed the limit.
  for (int iteration = 0; iteration < 12; ++iteration) {
    const double limit = (lower + upper) / 2;
    (std::ssize(find_bin_ends(cumulative, limit)) < byte_code_count ? upper : lower) = limit;
  }
  return find_bin_ends(cumulative, upper);
}

/// X at a byte for each value, row by row.
template <class = void>
class Bins {
 public:
  Bins(std::string_view caller_name, const SampleView& X, const std::vector<Index>& categories)
      : columns_(X.cols()), stride_(choose_stride(X.cols())), codes_(X.rows() * stride_) {
    for (Index j = 0; j < X.cols(); ++j) columns_[j].is_category = X.is_category(j);
    for (const Index j : categories) {
      check_column(caller_name, j, X.cols());
      columns_[j].is_category = true;
    }
    std::vector<Buffer<IndexedValue>> scratch(get_max_workers(X.cols()));
    run_tasks(X.cols(), std::ssize(scratch), [&](Index j, Index worker) {
      if (scratch[worker].size() == 0) scratch[worker] = Buffer<IndexedValue>(2 * X.rows());
      find_bins(caller_name, X, j, scratch[worker].data());
    });
    for_each_range(X.rows(), block_size,
                   [&](Index first, Index count) { encode(X, first, count); });
  }

  const BinnedColumn& operator[](Index j) const { return columns_[j]; }
  [[nodiscard]] Index columns() const { return std::ssize(columns_); }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] const std::uint8_t* codes() const { return codes_.data(); }

 private:
  static constexpr Index block_size = 256;

  /// Rows are padded so that they do not straddle cache lines, where that adds at most an eighth.
  static Index choose_stride(Index columns) {
    const Index padded =
        std::min<Index>(std::bit_ceil<std::size_t>(columns), round_up(columns, 64));
    return 8 * padded <= 9 * columns ? padded : columns;
  }

  void find_bins(std::string_view caller_name, const SampleView& X, Index j, IndexedValue* items) {
    Index present_count = 0;
    for (Index i = 0; i < X.rows(); ++i) {
      items[present_count] = {X(i, j), i};
      if (is_infinite(items[present_count].value)) check_not_infinite(caller_name, X);
      present_count += is_nan(items[present_count].value) ? 0 : 1;
    }
    sort_by_value({items, items + present_count}, items + present_count);
    std::vector<double> cumulative{0};
    cumulative.reserve(present_count + 1);
    Index distinct_count = 0;
    for (Index i = 0; i < present_count; ++i) {
      if (i == 0 || items[i].value != items[distinct_count - 1].value) {
        items[distinct_count++].value = items[i].value;
        cumulative.push_back(cumulative.back());
      }
      cumulative.back() += X.weight(items[i].row);
    }
    BinnedColumn& column = columns_[j];
    // An identifier gets no bins. A split on it would fit any response, and predict nothing.
    if (X.is_category(j) &&
        is_identifier_column(distinct_count, static_cast<double>(present_count)))
      return;
    column.is_exact = column.is_category || distinct_count < byte_code_count;
    Index first = 0;
    for (const Index end :
         column.is_exact ? make_sequence(1, distinct_count) : find_equal_weight_bins(cumulative)) {
      column.lowest.push_back(items[first].value);
      column.highest.push_back(items[end - 1].value);
      first = end;
    }
    if (column.is_wide()) column.wide_codes.resize(X.rows());
  }

  void encode(const SampleView& X, Index first, Index count) {
    double values[block_size];
    int codes[block_size];
    for (Index j = 0; j < X.cols(); ++j) {
      BinnedColumn& column = columns_[j];
      for (Index i = 0; i < count; ++i) values[i] = X(first + i, j);
      column.encode(values, count, codes);
      if (column.is_wide()) std::copy_n(codes, count, column.wide_codes.data() + first);
      std::uint8_t* output = codes_.data() + first * stride_ + j;
      for (Index i = 0, stride = stride_; i < count; ++i)
        output[i * stride] = static_cast<std::uint8_t>(codes[i]);
    }
  }

  std::vector<BinnedColumn> columns_;
  Index stride_;
  Buffer<std::uint8_t> codes_;
};

}  // namespace statlearn::detail
