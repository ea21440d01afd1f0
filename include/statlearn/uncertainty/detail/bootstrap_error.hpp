#pragma once

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/uncertainty/bootstrap_error_result.hpp>

namespace statlearn::detail {

/// The mean loss over all pairs of a response and a prediction. Past 2,048 rows it is that over 4
/// million random pairs, and at least 16 for each row.
template <class Y>
double compute_no_information_error(const Predictions<Y>& fitted, const RowLoss<Y>& loss,
                                    Seed seed) {
  const Index n = fitted.values.size();
  const std::vector<Index> order = make_row_order(n, true, seed);
  LossMoments total;
  parallel_reduce(
      std::min(n, std::max<Index>((1 << 22) / n, 16)),
      [&](Index rotation) {
        std::vector<Index> rows(n);
        std::rotate_copy(order.begin(), order.begin() + rotation, order.end(), rows.begin());
        RunningMoments pairs;
        const Vector losses = loss(fitted.batch(rows));
        for (Index i = 0; i < n; ++i) {
          const double w = loss.weight(i) * loss.weight(rows[i]);
          pairs.count += w;
          pairs.sum += w * losses[i];
        }
        return LossMoments{.weight = pairs.count, .sum = pairs.sum};
      },
      [&](const LossMoments& part) { total.merge(part); });
  return compute_checked_mean("bootstrap_error", total, {"any pair of rows"});
}

template <class Y>
double compute_out_of_bag_error(const ToolInput<Y>& input, const RowLoss<Y>& loss,
                                const BootstrapErrorOptions& options, Executor& executor) {
  std::vector<RunningMoments> by_row(input.y.size());
  parallel_reduce(
      options.replicates,
      [&](Index b) {
        Random random(options.seed, first_tool_stream + b);
        const std::vector<Index> counts = draw_counts(input.y.size(), random);
        Split split{.train = repeat_rows(counts)};
        for (Index i = 0; i < input.y.size(); ++i) {
          if (counts[i] == 0) split.test.push_back(i);
        }
        if (split.test.empty()) return std::pair(split.test, Vector());
        return std::pair(split.test,
                         compute_split_losses(input, split, {"replicate", b}, loss, executor));
      },
      [&](const auto& part) {
        const auto& [rows, losses] = part;
        for (Index i = 0; i < losses.size(); ++i) {
          by_row[rows[i]].count += 1;
          by_row[rows[i]].sum += losses[i];
        }
        executor.advance(1);
      });
  LossMoments total;
  for (Index i = 0; i < input.y.size(); ++i) {
    if (by_row[i].count > 0) total.add(by_row[i].mean(), loss.weight(i));
  }
  if (total.units == 0)
    fail<FitError>({input.caller_name, ": no row was ever left out; take more replicates"});
  return compute_checked_mean(input.caller_name, total, {"any row"});
}

/// predict_training_rows() gives the predictions of the fit to all the rows.
template <class Y>
BootstrapError estimate_bootstrap_error(const ToolInput<Y>& input, const RowLoss<Y>& loss,
                                        FunctionRef<Predictions<Y>()> predict_training_rows,
                                        const BootstrapErrorOptions& options, const Run& run) {
  check_at_least(input.caller_name, "replicates", options.replicates, 1);
  Executor executor(input.caller_name, run, options.replicates);
  const std::vector<Index> rows = make_sequence(0, input.y.size());
  const Predictions<Y> fitted = predict_training_rows();
  BootstrapError result;
  const double training = compute_checked_mean(
      input.caller_name, loss.accumulate(loss(fitted.batch(rows)), rows), {"any row"});
  result.training_error = training;
  result.no_information = compute_no_information_error(fitted, loss, options.seed);
  result.out_of_bag = compute_out_of_bag_error(input, loss, options, executor);

  const double capped = std::min(result.out_of_bag, result.no_information);
  const double R_hat =
      capped > training ? (capped - training) / (result.no_information - training) : 0;
  result.overfitting = R_hat;
  result.error_632 = 0.368 * training + 0.632 * result.out_of_bag;
  result.error_632_plus =
      result.error_632 + (capped - training) * 0.368 * 0.632 * R_hat / (1 - 0.368 * R_hat);
  return result;
}

STATLEARN_PRECOMPILED(BootstrapError estimate_bootstrap_error<Vector>(
    const ToolInput<Vector>&, const RowLoss<Vector>&, FunctionRef<Predictions<Vector>()>,
    const BootstrapErrorOptions&, const Run&));
STATLEARN_PRECOMPILED(BootstrapError estimate_bootstrap_error<Labels>(
    const ToolInput<Labels>&, const RowLoss<Labels>&, FunctionRef<Predictions<Labels>()>,
    const BootstrapErrorOptions&, const Run&));

}  // namespace statlearn::detail
