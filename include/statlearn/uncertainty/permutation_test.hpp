#pragma once

#include <statlearn/uncertainty/detail/permutation_test.hpp>
#include <statlearn/uncertainty/permutation_test_result.hpp>

namespace statlearn {

/// Tests whether X tells anything about y, by cross-validating again with y shuffled (Ojala and
/// Garriga 2010). A splitter for dependent rows says how to shuffle. A loss, a Run or both may
/// follow.
template <class E, Response R, class S, class... Extras>
[[nodiscard]] PermutationTest permutation_test(const E& estimator, const Features auto& X,
                                               const R& y, const S& splitter,
                                               const PermutationOptions& options = {},
                                               const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  PermutationTest test;
  if constexpr (require_assessable<E, Y, S, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "permutation_test";
    const OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const auto& loss = select_loss<Y>(extras...);
    const RowLoss<Y> row_loss(caller_name, loss, input.y);
    const auto estimate_error = [&](std::string_view name, const Y& permuted,
                                    const std::vector<Index>& weight_rows, Executor& executor) {
      const auto assess = [&](const E& candidate, const auto& permuted_loss) {
        const Candidates<E> candidates{{0, candidate}};
        return assess_splitter<Y>({name, candidates, input.X, permuted}, splitter,
                                  {.run = {}, .outer_executor = &executor}, permuted_loss)[0]
            .error;
      };
      return weight_rows.empty()
                 ? assess(estimator, loss)
                 : assess(select_rows(estimator, weight_rows), select_rows(loss, weight_rows));
    };
    PermutationProblem<Y> problem{
        caller_name,   input.y, row_loss, find_fit_weights(estimator), get_row_dependence(splitter),
        estimate_error};
    if constexpr (HasPermutation<S, Y>) {
      const auto draw_permutation = [&](Random& random) {
        return splitter.permutation(input.y, random);
      };
      problem.draw_permutation = draw_permutation;
      test = run_permutation_test(problem, options, select_run(extras...));
    } else {
      test = run_permutation_test(problem, options, select_run(extras...));
    }
  }
  return test;
}

}  // namespace statlearn
