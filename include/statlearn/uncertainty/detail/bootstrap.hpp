#pragma once

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/uncertainty/bootstrap_result.hpp>

namespace statlearn::detail {

template <class T>
concept StatisticValue = std::convertible_to<T, double> || Response<std::remove_cvref_t<T>>;

template <class F, class... Arguments>
concept Statistic = StatisticValue<std::invoke_result_t<const F&, const Arguments&...>>;

template <StatisticValue T>
Vector flatten_statistic(const T& value) {
  if constexpr (Response<T>) {
    const Matrix plain = as_column(value).template cast<double>();
    return plain.reshaped();
  } else {
    return Vector::Constant(1, static_cast<double>(value));
  }
}

/// a = sum of u^3 / (6 (sum of u^2)^1.5), with u the mean of the jackknife values less each.
template <class = void>
double compute_acceleration(const Vector& jackknife) {
  const RunningMoments moments = compute_running_moments(jackknife);
  const double length = std::sqrt(moments.scatter);
  if (length <= 16 * epsilon * std::abs(moments.mean()) * std::sqrt(moments.count)) return 0;
  double cubes = 0;
  for (const double value : jackknife) cubes += std::pow((moments.mean() - value) / length, 3);
  return cubes / 6;
}

template <class = void>
Bootstrap run_bootstrap(FunctionRef<Vector(const std::vector<Index>&)> statistic, Index n,
                        const BootstrapOptions& options, const Run& run) {
  constexpr std::string_view caller_name = "bootstrap";
  check_at_least(caller_name, "replicates", options.replicates, 2);
  check_at_least(caller_name, "the number of rows", n, 2);
  check_memory(caller_name, "the rows of a resample", n, 3);
  Labels unit_of_row;
  Index units = n;
  if (options.groups.size() > 0) {
    check_entry_count(caller_name, "groups", options.groups.size(), n);
    const ClassCoding coding = encode_classes(options.groups);
    unit_of_row = coding.codes;
    check_at_least(caller_name, "the number of groups", units = coding.classes.size(), 2);
  }
  // With more units than replicates, the jackknife leaves out random sets of them. The noise that
  // this adds to an interval is below that of the replicates.
  const Index B = options.replicates;
  const Index deletions = units <= std::max<Index>(B, 200) ? units : std::max<Index>(B / 4, 200);
  std::vector<Index> unit_order = make_sequence(0, units);
  Random(options.seed, first_tool_stream - 1).shuffle(unit_order);

  Executor executor(caller_name, run, B + deletions);
  Bootstrap result;
  const auto expand_to_rows = [&](const std::vector<Index>& counts) {
    std::vector<Index> row_counts(n);
    for (Index i = 0; i < n; ++i) row_counts[i] = counts[unit_of_row[i]];
    return row_counts;
  };
  const auto evaluate = [&](const std::vector<Index>& counts, MessageParts name) {
    const std::vector<Index> rows = repeat_rows(units < n ? expand_to_rows(counts) : counts);
    try {
      Vector values;
      try {
        values = statistic(rows);
      } catch (...) {
        SampleView resample({.row_count = std::ssize(rows)});
        if (name.size() > 0) resample.source_row_indices = rows.data();
        rethrow_for_copied_rows(resample);
      }
      const Index expected_size =
          result.estimates.size() > 0 ? result.estimates.size() : std::max<Index>(values.size(), 1);
      if (values.size() != expected_size)
        fail<FitError>({"the statistic has ", values.size(), " entries, not ", expected_size});
      if (!all_finite(values.data(), expected_size))
        fail<FitError>({"the statistic is not finite"});
      return values;
    } catch (...) {
      rethrow_with_context(join({caller_name, join(name), ": "}));
    }
  };
  result.estimates = evaluate(std::vector<Index>(units, 1), {});
  check_memory(caller_name, "the replicates", B, result.estimates.size(), 2 * sizeof(double));
  Matrix values(B + deletions, result.estimates.size());
  const auto run_task = [&](Index task) {
    if (task < B) {
      Random random(options.seed, first_tool_stream + task);
      values.row(task) = evaluate(draw_counts(units, random), {", replicate ", task});
    } else {
      std::vector<Index> counts(units, 1);
      for (Index u = task - B; u < units; u += deletions) counts[unit_order[u]] = 0;
      values.row(task) = evaluate(counts, {", jackknife sample ", task - B});
    }
    executor.advance(1);
  };
  executor.distribute_tasks(values.rows(), run_task, [&](Index task, BinaryArchive& archive) {
    for (Index j = 0; j < values.cols(); ++j) archive.transfer(&values(task, j));
  });
  result.replicates = values.topRows(B);
  result.bias = result.standard_errors = result.acceleration = result.estimates;
  for (Index j = 0; j < values.cols(); ++j) {
    const RunningMoments moments =
        compute_running_moments(values.col(j).head(B).array() - result.estimates[j]);
    if (!is_finite(moments.scatter))
      fail<FitError>({caller_name, ": the statistic is too large to square"});
    result.bias[j] = moments.mean();
    result.standard_errors[j] = std::sqrt(moments.scatter / (moments.count - 1));
    result.acceleration[j] = compute_acceleration(values.col(j).tail(deletions));
  }
  return result;
}

STATLEARN_PRECOMPILED(Bootstrap run_bootstrap<>(FunctionRef<Vector(const std::vector<Index>&)>,
                                                Index, const BootstrapOptions&, const Run&));

}  // namespace statlearn::detail
