#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/tree/detail/node_split.hpp>

namespace statlearn::detail {

/// For a row or a sum of rows: the second derivative of the loss, and minus the first. As a weight
/// and a weighted response they make Newton's step a least-squares fit.
using DerivativePair = Eigen::Array2d;

/// The offsets of some columns' bins in a histogram.
struct HistogramLayout {
  std::vector<Index> columns = {};
  std::vector<Index> starts = {0};

  [[nodiscard]] Index size() const { return std::ssize(columns); }

  /// The padded size of a column with nearly 256 bins, so that adjacent ones are evenly spaced. A
  /// power of two would put every column's commonest bin in one cache set.
  static constexpr Index uniform_stride = byte_code_count + 4;

  static Index get_padded_size(const BinnedColumn& column) {
    return column.size() > byte_code_count * 7 / 8 ? std::max(column.size(), uniform_stride)
                                                   : column.size();
  }
};

/// Adds some rows to the bins of columns first..first + count of a layout.
template <class = void>
struct HistogramKernel {
  const Bins<>& bins;
  const HistogramLayout& layout;
  const DerivativePair* derivatives;
  DerivativePair* histogram;

  void add(std::span<const std::uint32_t> rows, Index first, Index count) const {
    for (Index offset = 0; offset < std::ssize(rows); offset += block_size) {
      const auto block_rows = rows.subspan(offset, std::min(block_size, std::ssize(rows) - offset));
      for (Index c = first; c < first + count;) {
        Index run_length = 0;
        while (run_length < group_size && c + run_length < first + count &&
               !bins[layout.columns[c + run_length]].is_wide())
          ++run_length;
        if (run_length == 0) {
          add_wide(block_rows, c);
        } else if (layout.columns[c + run_length - 1] - layout.columns[c] != run_length - 1) {
          add_group<Spacing::scattered>(block_rows, c, run_length);
        } else if (layout.starts[c + run_length] - layout.starts[c] !=
                   run_length * HistogramLayout::uniform_stride) {
          add_group<Spacing::adjacent>(block_rows, c, run_length);
        } else {
          add_group<Spacing::even>(block_rows, c, run_length);
        }
        c += std::max<Index>(run_length, 1);
      }
    }
  }

 private:
  // The bins of a group of columns stay in cache together with a block of rows.
  static constexpr Index group_size = 32;
  static constexpr Index block_size = 4096;

  /// Of a group's columns among the codes; and if even, of their bins too.
  enum class Spacing : char { scattered, adjacent, even };

  template <Spacing Layout>
  [[gnu::noinline]] void add_group(std::span<const std::uint32_t> rows, Index first,
                                   Index count) const {
    constexpr bool adjacent = Layout != Spacing::scattered;
    DerivativePair* cells[group_size];
    for (Index c = 0; c < count; ++c) cells[c] = histogram + layout.starts[first + c];
    const Index* columns = &layout.columns[first];
    const std::uint8_t* codes = bins.codes() + (adjacent ? columns[0] : 0);
    const Index stride = bins.stride();
    const DerivativePair* values = derivatives;
    DerivativePair* start = cells[0];
    for (const std::uint32_t& row : rows) {
      const Index prefetch_row = (&row)[prefetch_distance / 4];
      prefetch(codes + prefetch_row * stride + (adjacent ? 0 : columns[0]));
      prefetch(codes + prefetch_row * stride + (adjacent ? count - 1 : columns[count - 1]));
      prefetch(values + prefetch_row);
      const std::uint8_t* row_codes = codes + row * stride;
      const DerivativePair value = values[row];
      const auto add = [&](Index c) {
        (Layout == Spacing::even ? start + c * HistogramLayout::uniform_stride
                                 : cells[c])[row_codes[adjacent ? c : columns[c]]] += value;
      };
      // Two loops that unroll completely make each offset a constant.
      STATLEARN_UNROLL
      for (Index c = 0; c < group_size / 2; ++c) {
        if (c >= count) break;
        add(c);
      }
      STATLEARN_UNROLL
      for (Index c = group_size / 2; c < group_size; ++c) {
        if (c >= count) break;
        add(c);
      }
    }
  }

  void add_wide(std::span<const std::uint32_t> rows, Index c) const {
    const int* codes = bins[layout.columns[c]].wide_codes.data();
    DerivativePair* cells = histogram + layout.starts[c];
    for (const std::uint32_t row : rows) cells[codes[row]] += derivatives[row];
  }
};

using Histogram = Buffer<DerivativePair>;

/// Reuses histograms of one size.
template <class = void>
class HistogramPool {
 public:
  explicit HistogramPool(Index bin_count) : bin_count_(bin_count) {}

  /// Its values are unspecified.
  Histogram acquire() {
    if (free_list_.empty()) {
      ++allocated_count_;
      return Histogram(bin_count_);
    }
    Histogram histogram = std::move(free_list_.back());
    free_list_.pop_back();
    return histogram;
  }

  /// Leaves `histogram` empty.
  void release(Histogram& histogram) {
    if (histogram.size() > 0) free_list_.push_back(std::move(histogram));
  }

  [[nodiscard]] Index count_allocated_bins() const { return allocated_count_ * bin_count_; }
  [[nodiscard]] Index count_used_bins() const {
    return (allocated_count_ - std::ssize(free_list_)) * bin_count_;
  }

 private:
  Index bin_count_;
  Index allocated_count_ = 0;
  std::vector<Histogram> free_list_;
};

}  // namespace statlearn::detail
