#pragma once

#include <algorithm>
#include <tuple>

#include <statlearn/data/checks.hpp>

namespace statlearn::detail {

/// Where an interpolated surface makes its local fits: at the means of cells, about 24 to a span.
/// Cells are split along their widest column, first into equal counts and then, where the points
/// are sparse, until they are narrow.
template <class = void>
class CentreSelector {
 public:
  /// `neighborhood_weight` is the weight that a local fit takes.
  CentreSelector(const Matrix& x, const double* weights, double neighborhood_weight)
      : x_(&x), weights_(weights), neighborhood_weight_(neighborhood_weight) {
    std::vector<Index> light_points;
    for (Index i = 0; i < x.rows(); ++i) {
      // With so many ties a point gets its own fit.
      const bool is_heavy = 48 * weights[i] >= neighborhood_weight;
      for (Index j = 0; is_heavy && j < x.cols(); ++j) centres_.push_back(x(i, j));
      if (!is_heavy) light_points.push_back(i);
    }
    const double parts =
        std::min(std::ceil(24 * sum_weights_of(light_points) / neighborhood_weight),
                 static_cast<double>(light_points.size()));
    if (!light_points.empty())
      split_cell(light_points, static_cast<Index>(parts), sample_cell(make_sequence(0, x.rows())));
  }

  /// A column for each.
  [[nodiscard]] Matrix get_centres() const {
    return Eigen::Map<const Matrix>(centres_.data(), x_->cols(), std::ssize(centres_) / x_->cols());
  }

 private:
  /// A sample of an enclosing cell.
  struct CellSample {
    std::vector<Index> points;
    Index neighbor_count;  ///< How many of them a local fit would take.
  };

  [[nodiscard]] double sum_weights_of(Rows cell) const {
    double sum = 0;
    for (const Index i : cell) sum += weights_[i];
    return sum;
  }

  [[nodiscard]] CellSample sample_cell(Rows cell) const {
    constexpr double count = 128;
    const double total = sum_weights_of(cell);
    CellSample sample{
        {}, static_cast<Index>((count - 1) * std::min(neighborhood_weight_ / total, 1.0))};
    double cumulative_weight = 0;
    for (const Index i : cell) {
      cumulative_weight += weights_[i];
      sample.points.resize(std::lrint(count * cumulative_weight / total), i);
    }
    return sample;
  }

  /// About the radius of a local fit at x.
  [[nodiscard]] double estimate_radius(const std::vector<double>& x,
                                       const CellSample& enclosing) const {
    std::vector<double> keys(enclosing.points.size(), 0.0);
    for (std::size_t k = 0; k < keys.size(); ++k) {
      for (Index j = 0; j < x_->cols(); ++j)
        keys[k] += square((*x_)(enclosing.points[k], j) - x[j]);
    }
    std::nth_element(keys.begin(), keys.begin() + enclosing.neighbor_count, keys.end());
    return std::sqrt(keys[enclosing.neighbor_count]);
  }

  void split_cell(std::span<Index> cell, Index parts, CellSample enclosing) {
    const Index n = std::ssize(cell);
    const double* widest = nullptr;
    Interval extent{0, -1};
    std::vector<double> mean;
    for (Index j = 0; j < x_->cols(); ++j) {
      const double* column = &(*x_)(0, j);
      Interval range{infinity, -infinity};
      double sum = 0;
      for (const Index i : cell) {
        range = {std::min(range.lower, column[i]), std::max(range.upper, column[i])};
        sum += column[i];
      }
      mean.push_back(sum / static_cast<double>(n));
      if (range.upper - range.lower > extent.upper - extent.lower)
        std::tie(widest, extent) = std::pair(column, range);
    }
    const double width = extent.upper - extent.lower;
    if (sum_weights_of(cell) >= 2 * neighborhood_weight_) enclosing = sample_cell(cell);
    Index left_count = n * (parts / 2) / parts;
    if (parts > 1 && x_->cols() > 1) {  // One column is in order already.
      std::nth_element(cell.begin(), cell.begin() + left_count, cell.end(), [&](Index a, Index b) {
        return std::pair(widest[a], a) < std::pair(widest[b], b);
      });
    } else if (parts == 1 && 6 * width > estimate_radius(mean, enclosing) *
                                             static_cast<double>(std::min<Index>(x_->cols(), 4))) {
      left_count = std::partition(cell.begin(), cell.end(),
                                  [&](Index i) { return widest[i] < extent.lower + width / 2; }) -
                   cell.begin();
    }
    if (left_count == 0)
      return static_cast<void>(centres_.insert(centres_.end(), mean.begin(), mean.end()));
    split_cell(cell.first(left_count), std::max<Index>(parts / 2, 1), enclosing);
    split_cell(cell.subspan(left_count), parts - parts / 2, enclosing);
  }

  const Matrix* x_;
  const double* weights_;
  double neighborhood_weight_;
  std::vector<double> centres_;
};

}  // namespace statlearn::detail
