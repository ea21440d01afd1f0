#pragma once

#include <optional>

#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/protocol/fit_estimator.hpp>
#include <statlearn/svm/detail/linear_svm_solver.hpp>
#include <statlearn/svm/detail/working_sets.hpp>
#include <statlearn/svm/svm_model.hpp>

namespace statlearn::detail {

/// Pairs of classes grow as the square of this.
inline constexpr Index max_svm_classes = 1000;

template <class E>
void check_svm_options(std::string_view caller_name, const E& options) {
  check_positive(caller_name, "cost", std::optional(options.cost).value_or(1));
  check_positive(caller_name, "gamma", options.gamma.value_or(1));
  check_at_least(caller_name, "degree", options.degree, 1);
  check_non_negative(caller_name, "offset", options.offset);
  check_positive(caller_name, "tolerance", options.tolerance);
  check_at_least(caller_name, "max_iterations", options.max_iterations.value_or(1), 1);
  check_non_negative(caller_name, "cache_megabytes", options.cache_megabytes);
  if (options.degree > 100)
    fail<InvalidInput>({caller_name, ": degree must be at most 100, got ", options.degree});
  if (const auto* user_kernel = std::get_if<KernelFunction>(&options.kernel);
      user_kernel != nullptr && !*user_kernel) {
    fail<InvalidInput>({caller_name, ": kernel is an empty function"});
  }
}

/// Solves SVMs on the rows of X, and collects them into a model.
template <class E>
class SvmTrainer {
 public:
  /// The support vectors of one SVM.
  struct Solution {
    std::vector<Index> rows;
    std::vector<double> values;
  };

  SvmTrainer(const E& options, const SampleView& X, Index svm_count, const FitContext& context)
      : options_(&options), context_(&context), X_(X), solutions_(svm_count) {
    context.start_progress(svm_count * SolverProgress::total);
    const Spread spread = compute_spread(estimator_name<E>, X);
    const double variance = Vector(spread.deviations).squaredNorm();
    parameters_.gamma = options.gamma.value_or(variance > 0 ? 1 / variance : 1);
    const auto* user_kernel = std::get_if<KernelFunction>(&options.kernel);
    if (user_kernel != nullptr) {
      kernel_.user_kernel = *user_kernel;
    } else {
      kernel_.kind = std::get<SvmKernel>(options.kernel);
    }
    kernel_.degree = options.degree;
    kernel_.offset = options.offset;
    kernel_.rescaling = {
        spread.mean,
        Vector::Constant(X.cols(), kernel_.is_linear() ? 1 : std::sqrt(parameters_.gamma))};
    points_ = kernel_.make_points(estimator_name<E>, X);
    parameters_.intercepts.resize(svm_count);
    if (kernel_.is_linear()) parameters_.slopes.resize(X.cols(), svm_count);
  }

  /// `scale` is the typical magnitude of a residual, and `level` is added to the intercept.
  void solve(Index svm_index, DualProblem problem, Rows rows, double scale = 1, double level = 0) {
    const Index n = problem.size();
    const KernelPoints subset_points =
        n < X_.rows() ? kernel_.subset(points_, rows) : KernelPoints();
    const KernelPoints& points = n < X_.rows() ? subset_points : points_;
    SolverProgress progress(*context_, options_->tolerance * scale);
    const SolverLimits limits{
        estimator_name<E>, options_->tolerance * scale,
        options_->max_iterations.value_or(std::max<Index>(10'000'000, 100 * n)),
        options_->cache_megabytes * 1e6, &progress};
    if (kernel_.is_linear() && std::min(X_.cols(), n) <= 1000) {
      parameters_.slopes.col(svm_index) = solve_linear_svm(problem, points.x, limits, scale);
    } else {
      WorkingSetSolver<>(kernel_, limits).solve(problem, points);
      if (kernel_.is_linear()) {
        const PaddedMatrix values(n, 1);
        for (Index i = 0; i < n; ++i) values(i, 0) = problem.variables[i].value;
        dispatch(ColumnDotsKernel{points.x, values.data, &parameters_.slopes(0, svm_index)});
      }
    }
    progress.finish();
    parameters_.intercepts[svm_index] = level + problem.intercept();
    for (Index i = 0; i < n; ++i) {
      if (problem.variables[i].value == 0) continue;
      solutions_[svm_index].rows.push_back(rows[i]);
      solutions_[svm_index].values.push_back(problem.variables[i].value);
    }
  }

  /// A regression has no classes, and codes that are all 0.
  template <class Y>
  SvmModel<Y> finish(const ClassCoding& coding) {
    const Index count = std::max<Index>(coding.classes.size(), 1);
    std::vector<Index> position(X_.rows(), -1);
    for (const Solution& solution : solutions_) {
      for (const Index row : solution.rows) position[row] = 0;
    }
    const Groups by_class(coding.codes, count);
    parameters_.starts = {0};
    for (Index k = 0; k < count; ++k) {
      for (const Index row : by_class[k]) {
        if (position[row] < 0) continue;
        position[row] = std::ssize(parameters_.support);
        parameters_.support.push_back(row);
      }
      parameters_.starts.push_back(std::ssize(parameters_.support));
    }
    parameters_.coefficients.setZero(std::ssize(parameters_.support),
                                     coding.classes.size() > 0 ? count - 1 : 1);
    for (Index b = 1, svm_index = 0; svm_index < std::ssize(solutions_); ++b) {
      for (Index a = 0; a < b; ++a, ++svm_index) {
        const auto& [rows, values] = solutions_[svm_index];
        for (std::size_t s = 0; s < rows.size(); ++s)
          parameters_.coefficients(position[rows[s]], coding.codes[rows[s]] == a ? b - 1 : a) =
              values[s];
      }
    }
    parameters_.vectors = to_matrix(OwningSampleView(X_, parameters_.support));
    for (Index& row : parameters_.support) row = X_.source_row(row);
    parameters_.classes = coding.classes;
    parameters_.rescaling = kernel_.rescaling;
    parameters_.kind = kernel_.kind;
    parameters_.degree = kernel_.degree;
    parameters_.offset = kernel_.offset;
    return SvmModel<Y>(std::move(parameters_), kernel_.user_kernel);
  }

 private:
  const E* options_;
  const FitContext* context_;
  SampleView X_;
  KernelMatrix<> kernel_;
  KernelPoints points_;
  SvmParameters parameters_;
  std::vector<Solution> solutions_;
};

/// The standard deviation, or if that is less, what the quartiles make it for a normal y (as in
/// Silverman's rule).
template <class = void>
double compute_robust_scale(const SampleView& X, const Vector& y, double deviation) {
  std::vector<WeightedValue> values(y.size());
  for (Index i = 0; i < y.size(); ++i) values[i] = {y[i], X.weight(i)};
  const double by_quartiles =
      (weighted_quantile(std::span(values), 0.75) - weighted_quantile(std::span(values), 0.25)) /
      1.349;
  if (deviation == 0) return 1;
  return by_quartiles > 1e-9 * deviation ? std::min(deviation, by_quartiles) : deviation;
}

template <class E>
SvmModel<Vector> fit_svm(const E& options, const SampleView& X, const Vector& y,
                         const FitContext& context) {
  SvmTrainer<E> trainer(options, X, 1, context);
  const Spread spread = compute_response_spread(estimator_name<E>, X, y);
  const double scale = compute_robust_scale(X, y, spread.deviations[0]);
  DualProblem problem{.epsilon = options.epsilon.value_or(scale / 10)};
  for (Index i = 0; i < y.size(); ++i) {
    const double cost = options.cost.value_or(scale) * X.weight(i);
    problem.variables.push_back({-cost, cost, y[i] - spread.mean.origin[0]});
  }
  trainer.solve(0, std::move(problem), make_sequence(0, y.size()), scale, spread.mean.origin[0]);
  return trainer.template finish<Vector>({{}, Labels::Zero(y.size())});
}

/// What a row of each class costs on the wrong side of the margin.
template <class E>
std::vector<double> compute_class_costs(const E& options, const SampleView& X,
                                        const ClassCoding& coding) {
  std::vector<double> sizes(coding.classes.size(), 0.0);
  double mean_size = 0;
  for (Index i = 0; i < X.rows(); ++i) sizes[coding.codes[i]] += X.weight(i);
  for (const double size : sizes) mean_size += size / static_cast<double>(sizes.size());
  std::vector<double> costs;
  for (Index k = 0; k < coding.classes.size(); ++k) {
    const auto class_weight = options.class_weights.find(coding.classes[k]);
    costs.push_back(options.cost *
                    (class_weight != options.class_weights.end() ? class_weight->second : 1) *
                    (options.balanced ? mean_size / sizes[k] : 1));
  }
  return costs;
}

template <class E>
SvmModel<Labels> fit_svm(const E& options, const SampleView& X, const Labels& y,
                         const FitContext& context) {
  const ClassCoding coding = encode_classes(y);
  const Index count = coding.classes.size();
  if (count > max_svm_classes)
    fail<InvalidInput>(
        {estimator_name<E>, ": y may have at most ", max_svm_classes, " classes, got ", count});
  SvmTrainer<E> trainer(options, X, get_pair_index(0, count), context);
  const std::vector<double> costs = compute_class_costs(options, X, coding);
  const Groups by_class(coding.codes, count);
  parallel_for(get_pair_index(0, count), [&](Index svm_index) {
    Index b = 1;
    while (get_pair_index(0, b + 1) <= svm_index) ++b;
    const Index a = svm_index - get_pair_index(0, b);
    std::vector<Index> rows(by_class[a].size() + by_class[b].size());
    std::merge(by_class[a].begin(), by_class[a].end(), by_class[b].begin(), by_class[b].end(),
               rows.begin());
    DualProblem problem;
    for (const Index row : rows) {
      const double cost = costs[coding.codes[row]] * X.weight(row);
      problem.variables.push_back(coding.codes[row] == b ? DualVariable{0, cost, 1}
                                                         : DualVariable{-cost, 0, -1});
    }
    trainer.solve(svm_index, std::move(problem), rows);
  });
  return trainer.template finish<Labels>(coding);
}

template <class E, class Y>
struct SvmTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities{.weights = true};

  static void validate_options(const E& options, const FitContext& context) {
    check_svm_options(context.caller_name, options);
    if constexpr (std::same_as<Y, Labels>) {
      for (const auto& [label, weight] : options.class_weights) {
        check_positive(context.caller_name, "each class weight", weight);
      }
    } else {
      check_non_negative(context.caller_name, "epsilon", options.epsilon.value_or(0));
    }
  }

  static SvmModel<Y> fit(const E& options, const DatasetView<Y>& dataset,
                         const FitContext& context) {
    return fit_svm(options, dataset.features, dataset.response, context);
  }
};

}  // namespace statlearn::detail
