#pragma once

#include <statlearn/dataset/detail/model_rows.hpp>
#include <statlearn/inspect/importance.hpp>
#include <statlearn/inspect/partial_dependence.hpp>

// The tools of inspect/, with results that are named by a table's columns. A TableModel takes any
// table with its columns, or a dataset that is encoded as its training dataset was.

namespace statlearn {

namespace detail {

template <class Y, class Data, class... Extras>
Importance compute_table_importance(const TableModel& model, const Data& data,
                                    [[maybe_unused]] const ImportanceOptions& options,
                                    [[maybe_unused]] const Extras&... extras) {
  constexpr std::string_view caller_name = "permutation_importance";
  using L = SelectedLoss<Y, Extras...>;
  if constexpr (LossOf<L, Y>) {
    const Y y = read_response<Y>(caller_name, model, data);
    return with_predictors(caller_name, model, data, [&](SampleView X) {
      const auto tool = [&](const SampleView& /*features*/, const auto& /*response*/,
                            const auto&... loss_and_run) {
        X.weights = nullptr;  // They are in the loss.
        return permutation_importance(get_any_model<Y>(model), X, y, options, loss_and_run...);
      };
      if constexpr (std::same_as<Data, Dataset<Y>>) {
        return call_tool(data, tool, extras...);
      } else {
        return tool(X, y, extras...);
      }
    });
  } else {
    fail<InvalidInput>({caller_name, ": the loss does not apply to the model, which is a ",
                        model.is_classifier() ? "classifier" : "regressor"});
  }
}

}  // namespace detail

/// A category is shuffled as one column. A loss, a Run or both may follow.
template <class E, ResponseType Y, class S, class... Extras>
  requires(!std::same_as<E, TableModel>)
[[nodiscard]] Importance permutation_importance(const E& estimator, const Dataset<Y>& data,
                                                const S& splitter,
                                                const ImportanceOptions& options = {},
                                                const Extras&... extras) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return permutation_importance(detail::adapt_estimators(estimator, data), X, y,
                                  detail::adapt_splitter(splitter, data), options, loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

/// The same for a fitted model, on rows that it has not seen.
template <detail::TableOrDataset Data, class... Extras>
[[nodiscard]] Importance permutation_importance(const TableModel& model, const Data& data,
                                                const ImportanceOptions& options = {},
                                                const Extras&... extras) {
  return model.is_classifier()
             ? detail::compute_table_importance<Labels>(model, data, options, extras...)
             : detail::compute_table_importance<Vector>(model, data, options, extras...);
}

/// A category is set to each of its training levels. A dataset's weights apply to the mean.
template <detail::TableOrDataset Data>
[[nodiscard]] PartialDependence partial_dependence(const TableModel& model, const Data& data,
                                                   std::string_view column,
                                                   const DependenceOptions& options = {},
                                                   const Run& run = {}) {
  constexpr std::string_view caller_name = "partial_dependence";
  const Index j = detail::find_name(caller_name, "column", column, model.predictor_names());
  PartialDependence result =
      detail::with_predictors(caller_name, model, data, [&](const SampleView& X) {
        return model.is_classifier() ? partial_dependence(model.classifier(), X, j, options, run)
                                     : partial_dependence(model.regressor(), X, j, options, run);
      });
  result.class_names = detail::list_class_names(model.get_schema(), result.classes);
  return result;
}

}  // namespace statlearn
