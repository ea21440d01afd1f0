#pragma once

#include <optional>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/effective_sample.hpp>
#include <statlearn/smooth/spline_model.hpp>

namespace statlearn::detail {

inline constexpr Index min_spline_knots = 4;

template <class E>
void check_knots(const E& options, std::string_view caller_name, Index count) {
  const double min_count =
      std::max<double>(min_spline_knots, std::ceil(options.degrees_of_freedom.value_or(0)));
  if (static_cast<double>(count) < min_count)
    fail<InvalidInput>(
        {caller_name, ": x must have at least ", min_count, " distinct values, got ", count});
}

template <class E>
double choose_flexibility(const E& options, const SplineSmoother<>& smoother,
                          const Distinct& distinct, const Vector& within,
                          const EffectiveSample& sample) {
  if (options.lambda) return smoother.convert_log_scale(std::log(*options.lambda));
  if (options.degrees_of_freedom) return smoother.solve_for_trace(*options.degrees_of_freedom);
  const bool by_gcv = options.selection == Selection::gcv;
  const double within_rss = within.sum();
  const double count = sample.count;
  // Near interpolation either score depends on the few closest rows, and is often lowest by chance.
  const auto score = [&](double rss_term, double trace) {
    if (trace > 0.9 * count) return infinity;
    return std::max(by_gcv ? (within_rss + rss_term) / square(1 - trace / count) : rss_term, 1e-26);
  };
  if (by_gcv) return smoother.minimize_score(score);
  const Vector rows = distinct.sums([&](Index i) { return sample.get_row_count(i); });
  const Vector remaining_weight =
      smoother.weight_fractions().array() * (1 - 1 / rows.array()).max(0);
  return smoother.minimize_score(score, within.data(), remaining_weight.data());
}

template <class E>
SplineFit fit_knots(const E& options, const SampleView& X, const Vector& y,
                    const Distinct& distinct, const EffectiveSample& sample) {
  const Vector weights = distinct.weights(X);
  const Vector means = distinct.means(X, y, weights);
  if (!is_finite(means.cwiseAbs().sum()))
    fail<InvalidInput>({estimator_name<E>, ": the sum of y overflows; change its units"});
  const SplineSmoother<> smoother(distinct.values, weights, means);
  const Vector within = distinct.sums([&](Index i) {
    return X.weight(i) / smoother.total() *
           square((y[i] - means[distinct.of_row[i]]) / smoother.y_unit());
  });
  const double count = sample.count;
  const double flexibility = choose_flexibility(options, smoother, distinct, within, sample);
  const PaddedMatrix fitted = smoother.fit(flexibility);
  const Eigen::Map<const Vector> residuals(fitted.col(SplineFitKernel::residuals), fitted.rows);
  const double spread =
      smoother.y_unit() *
      std::sqrt(within.sum() + smoother.weight_fractions().dot(residuals.cwiseAbs2()));
  const double trace = smoother.trace(fitted);
  return {smoother.curve(fitted),
          smoother.weight_fractions(),
          flexibility,
          options.lambda.value_or(std::exp(smoother.convert_log_scale(flexibility))),
          trace,
          smoother.total() * square(spread),
          count,
          count - trace > 1e-6 ? spread / std::sqrt(count - trace) : infinity};
}

template <class E>
SplineModel fit_smoothing_spline(const E& options, const SampleView& X, const Vector& y) {
  check_one_column(estimator_name<E>, X);
  const Distinct distinct = find_distinct_rows(estimator_name<E>, X);
  check_knots(options, estimator_name<E>, distinct.size());
  const bool has_copies = distinct.size() < X.rows() || X.weights != nullptr;
  const EffectiveSample sample = has_copies ? find_effective_sample(estimator_name<E>, X, y)
                                            : EffectiveSample{static_cast<double>(X.rows())};
  SplineFit fit = fit_knots(options, sample.reweight(X), y, distinct, sample);
  if (sample.weights.size() == 0) return SplineModel(std::move(fit));

  // The copies count in the curve, at the degrees of freedom that were chosen without them.
  E fixed = options;
  if (!options.lambda && !options.degrees_of_freedom)
    fixed.degrees_of_freedom = is_infinite(fit.flexibility) ? 2 : fit.trace;
  SplineFit with_copies = fit_knots(fixed, X, y, distinct, sample);
  // The posterior is that without copies, whose variance averages error_of_mean^2 times the
  // trace. The mean squared distance of the curve from the posterior mean adds to that.
  const Vector distances = (with_copies.curve.parts.row(0) - fit.curve.parts.row(0)).transpose();
  const double distance =
      Vector(distances.cwiseProduct(fit.weight_fractions.cwiseSqrt())).stableNorm();
  with_copies.error_of_mean = std::hypot(fit.error_of_mean, distance / std::sqrt(fit.trace));
  with_copies.weight_fractions = std::move(fit.weight_fractions);
  with_copies.flexibility = fit.flexibility;
  return SplineModel(std::move(with_copies));
}

/// Leave-one-out by leverages, which equals refitting only where lambda is given.
template <class E>
bool predict_spline_left_out(const Candidates<E>& candidates,
                             const CrossValidationTask<Vector>& task,
                             PredictionSink<Vector>& sink) {
  const SampleView& X = task.features;
  if (!task.splits.is_leave_one_out() || X.cols() != 1) return false;
  const Distinct distinct = find_distinct_rows(task.context.caller_name, X);
  const Vector weights = distinct.weights(X);
  if ((weights.array() > 0).count() <= min_spline_knots) return false;
  const Vector means = distinct.means(X, task.response, weights);
  const SplineSmoother<> smoother(distinct.values, weights, means);
  const std::vector<Index> rows = make_sequence(0, X.rows());
  const LeftOutView left_out(X, task.splits);
  sink.for_each_task(std::ssize(candidates), [&](Index c, PredictionSink<Vector>& part) {
    const std::optional<double> lambda = candidates[c].estimator.lambda;
    if (!lambda) return refit_each(Candidates<E>{candidates[c]}, task, part);
    using Kernel = SplineFitKernel;
    const PaddedMatrix fit = smoother.fit(smoother.convert_log_scale(std::log(*lambda)));
    Vector predictions(X.rows());
    for (Index i = 0; i < X.rows(); ++i) {
      const Index k = distinct.of_row[i];
      const double remaining_weight = weights[k] - left_out.weight(i);
      const double leverage_complement =
          fit(k, Kernel::leverage_complements) +
          remaining_weight / smoother.total() * fit(k, Kernel::variances);
      const double from_mean =
          remaining_weight > 0 || left_out.weight(i) == 0 ? task.response[i] - means[k] : 0;
      predictions[i] =
          task.response[i] -
          (from_mean + smoother.y_unit() * fit(k, Kernel::residuals)) / leverage_complement;
    }
    part.add({candidates[c].id, -1, rows, predictions.data()});
  });
  return true;
}

}  // namespace statlearn::detail
