#pragma once

#include <optional>

#include <statlearn/data/classes.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/tree/detail/bins.hpp>

namespace statlearn::detail {

/// Trees draw from their own streams of a seed, so the same seed can also make the data or the
/// folds.
inline constexpr Index first_tree_stream = Index{1} << 52;

/// Rounds numbers whose magnitudes sum to at most `bound`, by 2^-51 of that, to multiples of one
/// power of two. Any sum of them is then exact, in any order.
class ExactGrid {
 public:
  explicit ExactGrid(double bound) : shift_(std::ldexp(6.0, std::ilogb(std::max(bound, 1e-280)))) {}

  [[nodiscard]] double round_to_grid(double x) const { return (x + shift_) - shift_; }
  [[nodiscard]] double round_to_positive(double x) const {
    return round_to_grid(std::max(x, shift_ * epsilon / 2));
  }

 private:
  double shift_;
};

/// The rows that trees are grown on. The weights count rows. If their median is below 1 they are
/// scaled up to that, so that limits on the size of a leaf stay meaningful.
template <class = void>
class TreeData {
 public:
  template <class Y>
  TreeData(std::string_view caller_name, const SampleView& source, const Y& y,
           const std::vector<Index>& categories)
      : weights(compute_count_weights(source)),
        X(with_weights(caller_name, source)),
        bins(caller_name, X, categories) {
    total_weight = detail::compute_total_weight(X);
    if constexpr (std::same_as<Y, Labels>) {
      coding = encode_classes(y);
    } else {
      response = y;
      check_response_range(caller_name, y);
    }
  }

  TreeData(const TreeData&) = delete;
  TreeData& operator=(const TreeData&) = delete;
  ~TreeData() = default;

  [[nodiscard]] Index class_count() const { return coding.classes.size(); }
  [[nodiscard]] Index output_count() const { return std::max<Index>(class_count(), 1); }

  /// The option if it is set. Otherwise the default size, or less where that would leave few
  /// leaves.
  [[nodiscard]] double min_leaf(std::optional<Index> option, double default_size) const {
    return option ? static_cast<double>(*option)
                  : std::clamp(std::floor(total_weight / 20), 1.0, default_size);
  }

  std::vector<double> weights;  ///< Empty if there are none.
  SampleView X;
  Bins<> bins;
  double total_weight = 0;
  Vector response;     ///< For regression.
  ClassCoding coding;  ///< For classes.

 private:
  static std::vector<double> compute_count_weights(const SampleView& source) {
    if (source.weights == nullptr) return {};
    std::vector<double> counts(source.weights, source.weights + source.rows());
    const auto middle = counts.begin() + (source.rows() - 1) / 2;
    std::nth_element(counts.begin(), middle, counts.end());
    const double total = detail::compute_total_weight(source);
    const double unit = std::max(std::min(*middle, 1.0), total / 1e12);
    const ExactGrid grid(total / unit);
    for (Index i = 0; i < source.rows(); ++i)
      counts[i] = grid.round_to_positive(source.weights[i] / unit);
    return counts;
  }

  [[nodiscard]] SampleView with_weights(std::string_view caller_name, SampleView source) const {
    if (source.cols() > max_tree_columns) {
      fail<InvalidInput>({caller_name, ": X may have at most ", max_tree_columns, " columns, got ",
                          source.cols()});
    }
    source.weights = weights.empty() ? nullptr : weights.data();
    return source;
  }
};

/// Checks the options that every method has.
template <class E>
void check_growth_options(std::string_view caller_name, const E& options) {
  check_at_least(caller_name, "min_leaf", options.min_leaf.value_or(1), 1);
  check_at_least(caller_name, "max_depth", options.max_depth.value_or(1), 1);
}

}  // namespace statlearn::detail
