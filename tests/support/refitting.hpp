#pragma once

#include <source_location>

#include "support/assertions.hpp"

/// Some estimators take either kind of response.
template <class E, class Y>
constexpr bool is_probabilistic = ProbabilisticClassifier<E> && std::same_as<Y, Labels>;

/// Held-out results by the definition, in a loop that shares nothing with the tools: predictions,
/// or for a probabilistic classifier the probability of the true class.
template <class E, class Y>
Vector predict_by_refitting(const E& estimator, const Matrix& X, const Y& y,
                            const Labels& fold_of_row) {
  Vector results(y.size());
  for (const Split& split : FixedFolds{fold_of_row}.split(y)) {
    const auto model = detail::select_rows(estimator, split.train)
                           .fit(take_rows(X, split.train), Y(y(split.train)));
    const Matrix test = take_rows(X, split.test);
    if constexpr (is_probabilistic<E, Y>) {
      const Matrix probabilities = model.probabilities(test);
      for (Index i = 0; i < test.rows(); ++i) {
        const Index k = detail::find_class_index(model.classes(), y[split.test[i]]);
        results[split.test[i]] = k < 0 ? 0 : probabilities(i, k);
      }
    } else {
      results(split.test) = model.predict(test).template cast<double>();
    }
  }
  return results;
}

/// A loss that is just the true class's probability.
struct TrueProbability {
  static constexpr bool needs_probabilities = true;
  double operator()(Index truth, const Eigen::RowVectorXd& row) const { return row[truth]; }
};

inline Labels assign_folds(Index rows, Index fold_count) {
  return KFold{.folds = fold_count, .seed = 3}.split(Vector(rows)).fold_of_row();
}

/// For a comparison with refitting that is not a test of a shortcut.
inline constexpr Index any_refit_count = std::numeric_limits<Index>::max();

/// The error of cross_validate relative to refitting. With as many folds as rows it is
/// leave-one-out. It also checks that the shortcut ran, for all but `max_refits` of the folds.
template <class E, class Y>
double measure_shortcut_error(const E& estimator, const Matrix& X, const Y& y, Index fold_count,
                              Index max_refits = 0,
                              std::source_location caller = std::source_location::current()) {
  CAPTURE(caller.file_name(), caller.line());
  const FixedFolds splitter{assign_folds(y.size(), fold_count)};
  const Vector expected = predict_by_refitting(estimator, X, y, splitter.fold_of_row);
  if constexpr (is_probabilistic<E, Y>) {
    Vector fold_means(fold_count);
    for (int f = 0; f < fold_count; ++f)
      fold_means[f] = expected(find_rows(splitter.fold_of_row, f)).mean();
    const auto result = cross_validate(estimator, X, y, splitter, TrueProbability{});
    CHECK(result.refit_count <= max_refits);
    return max_relative_error(result.fold_errors, fold_means);
  } else {
    const auto result = cross_validate(estimator, X, y, splitter);
    CHECK(result.refit_count <= max_refits);
    return max_relative_error(result.predictions.template cast<double>(), expected);
  }
}

/// The error of tune's estimates relative to refitting each candidate, with the same check.
template <class E, class Y>
double measure_tuning_error(const std::vector<E>& candidates, const Matrix& X, const Y& y,
                            Index fold_count, Index max_refits = 0,
                            std::source_location caller = std::source_location::current()) {
  CAPTURE(caller.file_name(), caller.line());
  const FixedFolds splitter{assign_folds(y.size(), fold_count)};
  Vector expected(std::ssize(candidates));
  for (Index c = 0; c < expected.size(); ++c) {
    const Vector results = predict_by_refitting(candidates[c], X, y, splitter.fold_of_row);
    if constexpr (is_probabilistic<E, Y>) {
      expected[c] = results.mean();
    } else {
      expected[c] = (results - y).squaredNorm() / static_cast<double>(y.size());
    }
  }
  Tuning tuning;
  if constexpr (is_probabilistic<E, Y>) {
    tuning = tune(candidates, X, y, splitter, TrueProbability{});
  } else {
    tuning = tune(candidates, X, y, splitter);
  }
  CHECK(tuning.refit_count <= max_refits);
  return max_entrywise_error(tuning.errors, expected);
}
