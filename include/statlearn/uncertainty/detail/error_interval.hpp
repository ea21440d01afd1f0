#pragma once

#include <numbers>

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/uncertainty/error_interval_result.hpp>

// Bates, Hastie and Tibshirani (2024), "Cross-validation: what does it estimate and how well does
// it do it?". Inside each outer fold's training rows, cross-validation is run again, and is held
// against the error on the outer fold. That shows how far cross-validation tends to be from the
// truth.

namespace statlearn::detail {

/// Sums over outer folds.
struct NestedSums {
  LossMoments inner;
  LossMoments outer;
  double squared_differences =
      0;                       ///< (inner error - outer error)^2, less the latter's own variance.
  double naive_variances = 0;  ///< One term for each repeat.
  bool has_negative_loss = false;  ///< Among the losses.
};

/// One repeat. The fit without folds j and k serves as an inner fit for both.
template <class Y>
NestedSums run_nested_repeat(const ToolInput<Y>& input, const RowLoss<Y>& loss,
                             const Partition& folds, Index repeat, Executor& executor) {
  const Index count = folds.size();
  std::vector<LossMoments> inner(count);
  std::vector<LossMoments> outer(count);
  NestedSums sums;
  for (int k = 0; k < count; ++k) {
    for (int j = 0; j <= k; ++j) {
      Split split;
      for (Index i = 0; i < input.y.size(); ++i) {
        const int fold = folds.fold_of_row()[i];
        (fold == j || fold == k ? split.test : split.train).push_back(i);
      }
      const Vector losses = compute_split_losses(input, split, {"repeat", repeat}, loss, executor);
      for (Index i = 0; i < losses.size(); ++i) {
        const Index row = split.test[i];
        sums.has_negative_loss = sums.has_negative_loss || losses[i] < 0;
        (j == k ? outer[k] : inner[j + k - folds.fold_of_row()[row]])
            .add(losses[i], loss.weight(row));
      }
    }
  }
  for (Index k = 0; k < count; ++k) {
    if (outer[k].units < 2)
      fail<InvalidInput>({input.caller_name, ": a fold has fewer than 2 rows with weight"});
    sums.squared_differences +=
        square(inner[k].mean() - outer[k].mean()) - square(outer[k].standard_error());
    sums.inner.merge(inner[k]);
    sums.outer.merge(outer[k]);
  }
  sums.naive_variances = square(sums.outer.standard_error());
  return sums;
}

/// `rows` is the effective number of rows if the loss is 0-1, and otherwise 0.
template <class = void>
ErrorInterval make_error_interval(std::string_view caller_name, const NestedSums& sums,
                                  const ErrorIntervalOptions& options, double rows) {
  const auto K = static_cast<double>(options.folds);
  const auto repeats = static_cast<double>(options.repeats);
  ErrorInterval result;
  result.level = options.level;
  result.cross_validation_error = compute_checked_mean(caller_name, sums.outer, {"any row"});
  const double nested = compute_checked_mean(caller_name, sums.inner, {"any row"});
  result.error = nested - (1 + (K - 2) / K) * (nested - result.cross_validation_error);
  result.naive_standard_error = std::sqrt(sums.naive_variances / repeats);
  // The inner runs have (K - 1) / K of the rows. The limits are those of independent rows, and of
  // folds that are as good as one.
  const double variance = (K - 1) / K * sums.squared_differences / (K * repeats);
  const double naive = square(result.naive_standard_error);
  const double inflation = naive > 0 ? std::sqrt(std::clamp<double>(variance / naive, 1, K)) : 1;
  result.standard_error = inflation * result.naive_standard_error;
  const double z = -normal_quantile((1 - options.level) / 2);
  result.lower = result.error - z * result.standard_error;
  result.upper = result.error + z * result.standard_error;
  if (rows == 0 && !sums.has_negative_loss) {
    if (result.error < result.cross_validation_error / 2) {
      fail<FitError>(
          {caller_name, ": the error rises from ", result.cross_validation_error, " to ", nested,
           " when one more fold is left out, too steeply to extrapolate to all the rows; ",
           "use more folds, or a more stable estimator"});
    }
    result.lower = std::max(result.lower, 0.0);
  }
  if (rows > 0) {  // On the arcsine scale a rate has variance 1 / 4n, even at an error of 0.
    result.error = std::clamp(result.error, 0.0, 1.0);
    const double angle = std::asin(std::sqrt(result.error));
    const double margin = z * inflation / std::sqrt(4 * rows);
    result.lower = square(std::sin(std::max<double>(angle - margin, 0)));
    result.upper = square(std::sin(std::min<double>(angle + margin, std::numbers::pi / 2)));
  }
  return result;
}

/// `is_rate` says that the loss is 0-1.
template <class Y>
ErrorInterval compute_error_interval(const ToolInput<Y>& input, const RowLoss<Y>& loss,
                                     bool is_rate, const ErrorIntervalOptions& options,
                                     const Run& run) {
  const std::string_view caller_name = input.caller_name;
  check_level(caller_name, options.level);
  check_at_least(caller_name, "folds", options.folds, 3);
  check_at_least(caller_name, "repeats", options.repeats, 1);
  if (options.folds > input.y.size() / 2) {
    fail<InvalidInput>({caller_name, ": each of the ", options.folds,
                        " folds needs 2 rows, but there are ", input.y.size()});
  }

  Executor executor(caller_name, run, options.repeats);
  NestedSums total;
  parallel_reduce(
      options.repeats,
      [&](Index r) {
        const KFold splitter{options.folds, Random(options.seed, first_tool_stream + r).bits()};
        return run_nested_repeat(input, loss, splitter.split(input.y), r, executor);
      },
      [&](const NestedSums& part) {
        total.inner.merge(part.inner);
        total.outer.merge(part.outer);
        total.squared_differences += part.squared_differences;
        total.has_negative_loss = total.has_negative_loss || part.has_negative_loss;
        total.naive_variances += part.naive_variances;
        executor.advance(1);
      });

  const double rows = square(total.outer.weight) / total.outer.by_squared_weight.count /
                      static_cast<double>(options.repeats);
  return make_error_interval(caller_name, total, options, is_rate ? rows : 0);
}

STATLEARN_PRECOMPILED(ErrorInterval compute_error_interval<Vector>(const ToolInput<Vector>&,
                                                                   const RowLoss<Vector>&, bool,
                                                                   const ErrorIntervalOptions&,
                                                                   const Run&));
STATLEARN_PRECOMPILED(ErrorInterval compute_error_interval<Labels>(const ToolInput<Labels>&,
                                                                   const RowLoss<Labels>&, bool,
                                                                   const ErrorIntervalOptions&,
                                                                   const Run&));

}  // namespace statlearn::detail
