#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/effective_sample.hpp>
#include <statlearn/smooth/detail/kernel_averages.hpp>

namespace statlearn::detail {

/// Half the columns' typical standard deviation, times n^(-1 / (p + 4)), as the standard deviation
/// of the kernel. Copies of a row count once.
template <class E>
double choose_bandwidth(const E& options, const Distinct& distinct, const SampleView& X,
                        const Vector& y) {
  constexpr std::array variances{1.0, 1.0 / 5, 35.0 / 243, 1.0 / 6, 1.0 / 3};
  const EffectiveSample sample = find_effective_sample(estimator_name<E>, X, y);
  const Vector weights = distinct.weights(sample.reweight(X));
  const auto p = static_cast<double>(X.cols());
  const double spread =
      Vector(compute_column_deviations(distinct.values, weights)).stableNorm() / std::sqrt(p);
  const double n = sample.count;
  return spread > 0 ? spread / 2 * std::pow(n, -1 / (p + 4)) /
                          std::sqrt(variances.at(static_cast<std::size_t>(options.kernel)))
                    : 1;
}

template <class E>
KernelFit fit_kernel_smoother(const E& options, const Distinct& distinct, const SampleView& X,
                              const Vector& y) {
  const Vector weights = distinct.weights(X);
  const double level = compute_response_level(estimator_name<E>, y);
  const double unit =
      options.bandwidth ? *options.bandwidth : choose_bandwidth(options, distinct, X, y);
  const Coordinates coordinates{get_middle_row(distinct.values), Vector::Constant(X.cols(), unit)};
  return {coordinates,
          {coordinates.transform(estimator_name<E>, make_view(distinct.values)), weights,
           distinct.means(X, y.array() - level, weights), level},
          options.kernel};
}

/// Leave-one-out from one fit, where the bandwidth does not depend on the rows.
template <class E>
bool predict_kernel_left_out(const Candidates<E>& candidates,
                             const CrossValidationTask<Vector>& task,
                             PredictionSink<Vector>& sink) {
  const SampleView& X = task.features;
  if (!task.splits.is_leave_one_out()) return false;
  const std::vector<Index> rows = make_sequence(0, X.rows());
  const Distinct distinct = find_distinct_rows(task.context.caller_name, X);
  if (distinct.size() < 2 || find_positive_weight_rows(X) != rows) return false;
  const LeftOutView left_out(X, task.splits);
  for (const auto& candidate : candidates) {
    if (!candidate.estimator.bandwidth) {
      refit_each(Candidates<E>{candidate}, task, sink);
      continue;
    }
    const KernelAverages<> averages(
        fit_kernel_smoother(candidate.estimator, distinct, X, task.response));
    const Vector predictions = averages.evaluate(
        task.context.caller_name, X, [&](Index i) -> KernelAverages<>::ExcludedRow {
          return {distinct.of_row[i], left_out.weight(i),
                  task.response[i] - averages.fit().points.level};
        });
    sink.add({candidate.id, -1, rows, predictions.data()});
    sink.report_progress();
  }
  return true;
}

}  // namespace statlearn::detail
