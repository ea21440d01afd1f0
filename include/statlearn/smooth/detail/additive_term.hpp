#pragma once

#include <statlearn/numerics/distinct.hpp>
#include <statlearn/smooth/detail/term_basis.hpp>

// A term of an additive model while it is fitted.

namespace statlearn::detail {

/// If set, a term may choose its smoothness, to minimise this.
using TermScore = FunctionRef<double(double rss, double degrees_of_freedom)>;

/// Pools the levels of a column into narrow runs, with about `part_count` of the levels or of the
/// range at most in each. Returns each row's distance from the middle of its run.
template <class = void>
Vector pool_levels(Distinct& levels, Index part_count) {
  const Index n = levels.size();
  const double* x = levels.values.data();
  const double width = (x[n - 1] - x[0]) / static_cast<double>(part_count);
  std::vector<int> run_of_level(n);
  std::vector<double> middles;
  for (Index first = 0, end = 0; first < n; first = end) {
    double sum = 0;
    for (; end < n && end - first <= n / part_count && x[end] - x[first] <= width; ++end) {
      run_of_level[end] = static_cast<int>(middles.size());
      sum += x[end] - x[first];
    }
    middles.push_back(x[first] + sum / static_cast<double>(end - first));
  }
  Vector offsets(levels.of_row.size());
  for (Index i = 0; i < offsets.size(); ++i) {
    const int level = std::exchange(levels.of_row[i], run_of_level[levels.of_row[i]]);
    offsets[i] = x[level] - middles[run_of_level[level]];
  }
  levels.values = Eigen::Map<const Vector>(middles.data(), std::ssize(middles));
  return offsets;
}

/// A function of one column. Its state is its value at each level and then, if levels are pooled,
/// its slope there.
template <class Model>
class AdditiveTerm {
 public:
  /// The data that `values` refers to must outlive the term.
  AdditiveTerm(const SampleView& values, Distinct distinct)
      : levels(std::move(distinct)),
        column(values),
        range{levels.values(0, 0), levels.values(levels.size() - 1, 0)} {}
  AdditiveTerm(const AdditiveTerm&) = delete;
  AdditiveTerm& operator=(const AdditiveTerm&) = delete;
  virtual ~AdditiveTerm() = default;

  Distinct levels;
  SampleView column;
  Interval range;
  Vector offsets;  ///< Of the rows from their levels, in units of the range; empty unless pooled.
  Vector weights;  ///< At each level.
  double degrees_of_freedom = 1;  ///< Besides the constant.

  [[nodiscard]] Index state_size() const { return levels.size() * (offsets.size() > 0 ? 2 : 1); }

  /// Sets the rows' weights. Returns the weight of each entry of the state.
  Vector set_weights(const double* row_weights) {
    column.weights = row_weights;
    sum_coefficients_ = weights = levels.weights(column);
    if (offsets.size() == 0) return weights;
    const auto stack_sums = [&](const auto& term) {
      return (Vector(state_size()) << weights, levels.sums(term)).finished();
    };
    sum_coefficients_ = stack_sums([&](Index i) { return column.weight(i) * offsets[i]; });
    return stack_sums([&](Index i) { return column.weight(i) * square(offsets[i]); });
  }

  /// Subtracts the mean over the rows, and returns it.
  [[nodiscard]] double centre(auto&& state) const {
    const double mean = state.dot(sum_coefficients_) / weights.sum();
    state.head(levels.size()).array() -= mean;
    return mean;
  }

  /// The state of the centred column, in units of its range.
  [[nodiscard]] Vector make_linear_state() const {
    Vector state = Vector::Ones(state_size());
    for (Index k = 0; k < levels.size(); ++k)
      state[k] = (levels.values(k, 0) - range.lower) / (range.upper - range.lower);
    static_cast<void>(centre(state));
    return state;
  }

  /// rows += the function that has this state.
  void add_to(Vector& rows, const Vector& state) const {
    const int* level = levels.of_row.data();
    const double* slopes = state.data() + levels.size();
    if (offsets.size() == 0) {
      for (Index i = 0; i < rows.size(); ++i) rows[i] += state[level[i]];
    } else {
      for (Index i = 0; i < rows.size(); ++i)
        rows[i] += state[level[i]] + slopes[level[i]] * offsets[i];
    }
  }

  /// Whether it has an unpenalised linear part.
  [[nodiscard]] virtual bool has_linear_part() const { return false; }

  [[nodiscard]] virtual bool accepts_weights() const { return true; }

  /// From now on it chooses no smoothness, but keeps its present degrees of freedom.
  virtual void fix_degrees_of_freedom() {}

  /// The state of the smooth of the residuals plus the present function.
  virtual Vector smooth(const Vector& residuals, const Vector& state, TermScore score) = 0;

  /// The last smooth.
  virtual Model finish() = 0;

  /// Where its curve is reported.
  [[nodiscard]] virtual Vector grid() const {
    constexpr Index points = 101;
    Vector x(points);
    for (Index k = 0; k < points; ++k)
      x[k] = std::lerp(range.lower, range.upper, static_cast<double>(k) / (points - 1));
    return x;
  }

  /// The variance there, for noise of variance 1, of what it adds to its mean and to any line that
  /// it holds.
  virtual Vector compute_variances(const Vector& queries) = 0;

  /// At most `max_size` functions that about span it. With none, the other terms take it as known.
  [[nodiscard]] virtual TermBasis make_basis(Index /*max_size*/) const {
    return {true, levels.values(levels.size() / 2, 0), range.upper - range.lower};
  }

 protected:
  void pool(Index part_count) {
    offsets = pool_levels(levels, part_count) / (range.upper - range.lower);
  }

 private:
  Vector sum_coefficients_;  ///< The sum of the function over the rows is its state times these.
};

}  // namespace statlearn::detail
