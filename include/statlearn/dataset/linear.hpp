#pragma once

#include <statlearn/dataset/detail/summary_design.hpp>
#include <statlearn/linear/lasso_path.hpp>
#include <statlearn/linear/summary.hpp>

// The tools of linear/, with a Dataset in place of X and y.

namespace statlearn {

namespace detail {

/// Returns use(estimator), with the dataset's weights if it has any.
template <class E, class Y, class Use>
auto with_dataset_weights(const E& estimator, const Dataset<Y>& data, const Use& use) {
  if (data.weights().size() == 0) return use(estimator);
  return use(weighted(estimator, PartialWeights(data.weights())));
}

}  // namespace detail

/// Categories become R's treatment contrasts, named "column=level". Unless `options` has clusters,
/// they are the dataset's groups, or else blocks of its times. A Glm's offset_column is the index
/// of a predictor.
template <class E, ResponseType Y>
[[nodiscard]] Summary summary(const E& estimator, const Dataset<Y>& data,
                              const SummaryOptions& options = {}) {
  if constexpr (detail::HasSummary<E>) {
    std::optional<Index> offset_column;
    if constexpr (std::same_as<E, Glm>) offset_column = estimator.offset_column;
    const detail::SummaryDesign design =
        detail::make_summary_design(data, options, estimator.intercept, offset_column);
    E adapted = estimator;
    if constexpr (std::same_as<E, Glm>) adapted.offset_column = design.offset_column;
    Summary result = detail::with_dataset_weights(adapted, data, [&](const auto& fitted) {
      return summary(fitted, design.X, data.response(), design.options);
    });
    if constexpr (std::same_as<Y, Labels>) detail::name_term_classes(data, result);
    result.notes.insert(result.notes.end(), design.notes.begin(), design.notes.end());
    return result;
  } else {
    static_assert(detail::HasSummary<E>,
                  "summary of a dataset takes LeastSquares, Glm or Logistic, and the weights of "
                  "the dataset; for another estimator use fit_model(...).coefficients()");
    return {};
  }
}

/// The columns are those that fit_model gives the estimator, with each category's adjacent.
template <detail::LassoFamily E, ResponseType Y>
[[nodiscard]] LassoPath lasso_path(const E& estimator, const Dataset<Y>& data,
                                   const PathOptions& options = {}) {
  const detail::StepOutput encoded = detail::encode_all_rows(data, OneHotEncoder{});
  LassoPath path = detail::with_dataset_weights(estimator, data, [&](const auto& fitted) {
    return lasso_path(fitted, encoded.values, data.response(), options);
  });
  path.names = detail::list_names(encoded.columns);
  return path;
}

}  // namespace statlearn
