#pragma once

#include <map>

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/uncertainty/detail/stationarity.hpp>
#include <statlearn/uncertainty/permutation_test_result.hpp>

namespace statlearn::detail {

template <class S, class Y>
concept HasPermutation =
    requires(const S& splitter, const Y& y, Random& random) { splitter.permutation(y, random); };

/// The constraints that the weights of the fit and of the loss put on a permutation.
template <class Y>
class PermutationConstraints {
 public:
  PermutationConstraints(const Y& y, const double* fit_weights, const RowLoss<Y>& loss,
                         std::optional<bool> weights_follow_response)
      : patterns_(y.size()) {
    bool has_class_weights = std::same_as<Y, Labels>;
    bool is_unweighted = true;
    std::map<typename Y::Scalar, std::pair<double, double>> class_weights;
    for (Index i = 0; i < y.size(); ++i) {
      const std::pair weights(fit_weights != nullptr ? fit_weights[i] : 1, loss.weight(i));
      patterns_[i] = static_cast<char>((weights.first > 0 ? 2 : 0) + (weights.second > 0 ? 1 : 0));
      is_unweighted = is_unweighted && weights == std::pair(1.0, 1.0);
      has_class_weights =
          has_class_weights &&
          (patterns_[i] != 3 || class_weights.try_emplace(y[i], weights).first->second == weights);
    }
    moves_weights_ = weights_follow_response.value_or(has_class_weights && !is_unweighted);
  }

  [[nodiscard]] bool moves_weights() const { return moves_weights_; }

  /// A response of weight 0 may be anything, so it must not reach a row of positive weight. Each
  /// row iterates the permutation until it reaches a row with the same pattern of zero weights.
  [[nodiscard]] std::vector<Index> apply(const std::vector<Index>& source) const {
    std::vector<Index> result = source;
    for (Index i = 0; i < std::ssize(source); ++i) {
      for (std::size_t steps = 0; patterns_[result[i]] != patterns_[i]; ++steps) {
        result[i] = steps < source.size() ? source[result[i]] : i;
      }
    }
    return result;
  }

 private:
  std::vector<char> patterns_;
  bool moves_weights_;
};

/// What a permutation test needs of the estimator, the splitter and the loss, with their types
/// erased.
template <class Y>
struct PermutationProblem {
  std::string_view caller_name;
  const Y& y;
  const RowLoss<Y>& loss;
  const double* fit_weights;
  RowDependence dependence;

  /// The cross-validated error with response `y`. Unless `weight_rows` is empty, row i gets the
  /// weights of row weight_rows[i].
  FunctionRef<double(std::string_view caller_name, const Y& y,
                     const std::vector<Index>& weight_rows, Executor&)>
      estimate_error;

  /// The splitter's permutation. If it is not set, every permutation is allowed.
  FunctionRef<std::vector<Index>(Random&)> draw_permutation = {};
};

template <class Y>
PermutationTest run_permutation_test(const PermutationProblem<Y>& problem,
                                     const PermutationOptions& options, const Run& run) {
  const std::string_view caller_name = problem.caller_name;
  const Y& y = problem.y;
  check_at_least(caller_name, "permutations", options.permutations, 1);
  check_memory(caller_name, "the errors of the permutations", options.permutations, 1);
  Executor executor(caller_name, run, options.permutations);
  PermutationTest test{.error = problem.estimate_error(caller_name, y, {}, executor),
                       .null_errors = Vector(options.permutations)};
  if (problem.dependence.is_time_series())
    check_stationary(caller_name, *problem.dependence.times, y);
  const PermutationConstraints<Y> constraints(y, problem.fit_weights, problem.loss,
                                              options.weights_follow_response);
  const auto draw_permutation = [&](Random& random) {
    if (problem.draw_permutation) return problem.draw_permutation(random);
    std::vector<Index> source = make_sequence(0, y.size());
    random.shuffle(source);
    return source;
  };
  parallel_for(options.permutations, [&](Index p) {
    Random random(options.seed, first_tool_stream + p);
    const std::vector<Index> source = constraints.apply(draw_permutation(random));
    test.null_errors[p] = problem.estimate_error(
        join({caller_name, ", permutation ", p}), select_entries(y, source),
        constraints.moves_weights() ? source : std::vector<Index>(), executor);
    executor.advance(1);
  });
  const double threshold = test.error + tie_tolerance * std::abs(test.error);
  double extreme_count = 1;
  for (Index p = 0; p < options.permutations; ++p)
    extreme_count += test.null_errors[p] <= threshold ? 1 : 0;
  test.p_value = extreme_count / static_cast<double>(options.permutations + 1);
  return test;
}

STATLEARN_PRECOMPILED(PermutationTest run_permutation_test<Vector>(
    const PermutationProblem<Vector>&, const PermutationOptions&, const Run&));
STATLEARN_PRECOMPILED(PermutationTest run_permutation_test<Labels>(
    const PermutationProblem<Labels>&, const PermutationOptions&, const Run&));

}  // namespace statlearn::detail
