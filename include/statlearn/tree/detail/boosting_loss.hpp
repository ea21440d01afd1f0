#pragma once

#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/tree/detail/ensemble.hpp>
#include <statlearn/tree/detail/histogram_search.hpp>
#include <statlearn/tree/options.hpp>

// The losses of boosting (ESL, 2nd ed., table 10.2), each with the current fit to the training
// rows. A loss provides the initial scores, the derivatives for each output, and the step of a
// leaf.

namespace statlearn::detail {

inline constexpr Index derivative_block_size = 16384;

/// Squared error, or the check loss of a quantile. It keeps the residuals, so an offset of y loses
/// no precision.
template <class = void>
class RealLoss {
 public:
  static constexpr Combination combination = Combination::sum;
  static constexpr double min_hessian = 0;

  template <class E>
  RealLoss(const E& options, const TreeData<>& data)
      : X_(data.X),
        grid_(data.total_weight),
        learning_rate_(options.learning_rate),
        lambda_(options.lambda),
        is_squared_(options.loss == BoostingLoss::squared),
        is_exact_(is_squared_ && options.row_fraction == 1 && has_whole_weights(X_)),
        quantile_(options.loss == BoostingLoss::quantile ? options.quantile : 0.5),
        loss_factor_(options.loss == BoostingLoss::absolute ? 2 : 1),
        residuals_(data.response) {
    std::vector<std::uint32_t> all(is_squared_ ? 0 : X_.rows());
    for (std::uint32_t i = 0; i < all.size(); ++i) all[i] = i;
    start_ = is_squared_ ? residuals_[0] : compute_quantile({all});
    double deviation_sum = 0;
    for (Index i = 0; is_squared_ && i < X_.rows(); ++i)
      deviation_sum += X_.weight(i) * (residuals_[i] - start_);
    start_ += deviation_sum / data.total_weight;
    residuals_.array() -= start_;
    if (!is_exact_) return;
    // No round adds to the sum of squares, and that bounds the sum of absolute values.
    double squares = 0;
    for (Index i = 0; i < X_.rows(); ++i) squares += X_.weight(i) * square(residuals_[i]);
    grid_ = ExactGrid(1.01 * std::sqrt(squares * data.total_weight));
    for (double& residual : residuals_) residual = grid_.round_to_grid(residual);
  }

  /// Whether a step subtracts exactly step * weight from the derivative of each row in its leaf.
  [[nodiscard]] bool has_exact_updates() const { return is_exact_; }

  [[nodiscard]] Vector get_initial_scores() const { return Vector::Constant(1, start_); }
  [[nodiscard]] static Index first_output() { return 0; }

  void begin_round() {
    if (!is_squared_ || is_exact_) return;
    std::vector<double> block_sums(divide_up(X_.rows(), derivative_block_size));
    for_each_range(X_.rows(), derivative_block_size, [&](Index first, Index count) {
      const auto magnitudes = residuals_.segment(first, count).cwiseAbs();
      block_sums[first / derivative_block_size] =
          X_.weights == nullptr ? magnitudes.sum()
                                : magnitudes.dot(Vector::Map(X_.weights + first, count));
    });
    grid_ = ExactGrid(Vector::Map(block_sums.data(), std::ssize(block_sums)).sum());
  }

  void compute_derivatives(Index /*output*/, Index first, Index count,
                           DerivativePair* derivatives) const {
    const ExactGrid grid = grid_;
    const SampleView X = X_;
    for (Index i = first; i < first + count; ++i) {
      double negative_gradient = residuals_[i];
      if (!is_squared_)
        negative_gradient = static_cast<double>(negative_gradient > 0) * quantile_ -
                            static_cast<double>(negative_gradient < 0) * (1 - quantile_);
      derivatives[i] = {X.weight(i), grid.round_to_grid(X.weight(i) * negative_gradient)};
    }
  }

  /// The learning rate times the optimal constant for the leaf's residuals.
  [[nodiscard]] double compute_step(const DerivativePair& sums,
                                    const std::vector<RowList>& rows) const {
    const double step = learning_rate_ *
                        (is_squared_ ? sums[1] : compute_quantile(rows) * sums[0]) /
                        (sums[0] + lambda_);
    return is_exact_ ? grid_.round_to_grid(step) : step;
  }

  void apply_step(Index /*output*/, Index row, double step) { residuals_[row] -= step; }

  [[nodiscard]] double compute_loss(double truth, const PaddedMatrix& outputs, Index i) const {
    const double residual = truth - outputs(i, 0);
    return is_squared_ ? square(residual)
                       : loss_factor_ * std::max(quantile_ * residual, (quantile_ - 1) * residual);
  }

 private:
  [[nodiscard]] double compute_quantile(const std::vector<RowList>& lists) const {
    Index count = 0;
    for (const RowList rows : lists) count += std::ssize(rows);
    Buffer<WeightedValue> values(count);
    WeightedValue* next = values.data();
    for (const RowList rows : lists) {
      for (const std::uint32_t row : rows) *next++ = {residuals_[row], X_.weight(row)};
    }
    return weighted_quantile(std::span(values.data(), count), quantile_);
  }

  SampleView X_;
  ExactGrid grid_;
  double learning_rate_;
  double lambda_;
  bool is_squared_;
  bool is_exact_;
  double quantile_;
  double loss_factor_;
  Vector residuals_;
  double start_ = 0;
};

/// Minus the log of the true class's probability, which is the softmax of a score for each class.
/// Of two classes the first keeps its starting score.
template <class = void>
class ClassLoss {
 public:
  static constexpr Combination combination = Combination::softmax;
  static constexpr double min_hessian = 1e-3;

  template <class E>
  ClassLoss(const E& options, const TreeData<>& data)
      : data_(&data),
        grid_(data.total_weight),
        learning_rate_(options.learning_rate),
        lambda_(options.lambda),
        start_(Vector::Zero(data.class_count())),
        scores_(data.X.rows(), data.class_count()),
        probabilities_(scores_.rows, scores_.cols) {
    for (Index i = 0; i < scores_.rows; ++i) start_[data.coding.codes[i]] += data.X.weight(i);
    for (Index k = 0; k < scores_.cols; ++k) {
      start_[k] = std::log(start_[k] / data.total_weight);
      std::fill_n(scores_.col(k), scores_.rows, start_[k]);
    }
  }

  [[nodiscard]] static bool has_exact_updates() { return false; }
  [[nodiscard]] Vector get_initial_scores() const { return start_; }
  [[nodiscard]] Index first_output() const { return scores_.cols > 2 ? 0 : 1; }

  void begin_round() {
    for_each_range(scores_.rows, round_up(derivative_block_size / scores_.cols + 1, 64),
                   [&](Index first, Index count) {
                     const Block block = probabilities_.part(first, 0, count, scores_.cols);
                     for (Index k = 0; k < block.cols; ++k)
                       std::copy_n(scores_.col(k) + first, round_up(count, max_width),
                                   block.col(k));
                     dispatch(SoftmaxKernel{block});
                   });
  }

  void compute_derivatives(Index k, Index first, Index count, DerivativePair* derivatives) const {
    const ExactGrid grid = grid_;
    const SampleView X = data_->X;
    const double* p = probabilities_.col(k);
    const int* codes = data_->coding.codes.data();
    for (Index i = first; i < first + count; ++i) {
      derivatives[i] = {
          grid.round_to_positive(X.weight(i) * p[i] * (1 - p[i])),
          grid.round_to_grid(X.weight(i) * (static_cast<double>(codes[i] == k) - p[i]))};
    }
  }

  /// Newton's step, shortened by (K - 1) / K where all K scores move (Friedman 2001, algorithm 6).
  /// It is bounded, because the loss is almost flat for a row that is confidently wrong.
  [[nodiscard]] double compute_step(const DerivativePair& sums,
                                    const std::vector<RowList>& /*rows*/) const {
    const auto classes = static_cast<double>(scores_.cols);
    return std::clamp(
        learning_rate_ * (classes > 2 ? 1 - 1 / classes : 1) * sums[1] / (sums[0] + lambda_), -2.0,
        2.0);
  }

  void apply_step(Index k, Index row, double step) { scores_(row, k) += step; }

  [[nodiscard]] double compute_loss(int truth, const PaddedMatrix& outputs, Index i) const {
    return -std::log(std::max(outputs(i, find_class_index(data_->coding.classes, truth)), 1e-300));
  }

 private:
  const TreeData<>* data_;
  ExactGrid grid_;
  double learning_rate_;
  double lambda_;
  Vector start_;
  PaddedMatrix scores_;
  PaddedMatrix probabilities_;
};

}  // namespace statlearn::detail
