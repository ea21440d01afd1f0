#pragma once

#include <utility>

#include <statlearn/protocol/out_of_fold.hpp>

// Fitting and applying one step of a pipeline.

namespace statlearn::detail {

/// The response type that a step of a pipeline is fitted with.
template <class Step, class Y>
using StepResponse = std::conditional_t<AcceptsResponse<Step, Y>, Y, NoResponse>;

template <class Step, class Y>
concept FitsAsStep = AcceptsResponse<Step, StepResponse<Step, Y>>;

template <class Step, class Y>
using StepModel = FittedModel<Step, StepResponse<Step, Y>>;

template <class Step, class Y>
DatasetView<StepResponse<Step, Y>> to_step_dataset(const DatasetView<Y>& dataset) {
  if constexpr (AcceptsResponse<Step, Y>) {
    return dataset;
  } else {
    return {dataset.features, empty_response};
  }
}

template <class Step, class Y>
StepModel<Step, Y> fit_step(const Step& step, const DatasetView<Y>& dataset,
                            const FitContext& context) {
  return fit_dataset(step, to_step_dataset<Step>(dataset), context);
}

template <class Step, class Model, Features T>
Matrix apply_step(const Model& model, const T& X) {
  Matrix result = model.transform(to_model_input<Step>(X));
  check_count("transform", result.rows(), get_row_count(X));
  return result;
}

template <class Step, class Model>
Vector get_removed_offsets([[maybe_unused]] const Model& model,
                           [[maybe_unused]] const SampleView& input) {
  if constexpr (capabilities_of<Step>.removed_offsets) {
    return model.removed_offsets(input);
  } else {
    return {};
  }
}

/// What a step made. If it centred the columns, the later steps are told how far: the rounding of
/// the uncentred values is still in them, and must not pass for a real direction.
struct StepOutput {
  Matrix values = {};
  Vector removed_offsets = {};
  Columns columns = {};  ///< Empty unless the input has metadata.

  /// With the metadata of the rows that it was made from.
  [[nodiscard]] SampleView get_view(const SampleView& input) const {
    SampleView result = input.with_columns(make_view(values));
    if (removed_offsets.size() > 0) result.removed_offsets = removed_offsets.data();
    if (!columns.empty()) result.column_metadata = columns.data();
    return result;
  }
};

/// `values` are what `model` made of `input`.
template <class Step, class Model>
StepOutput make_step_output(const Model& model, const SampleView& input, Matrix values) {
  StepOutput output{std::move(values), get_removed_offsets<Step>(model, input)};
  if (input.column_metadata == nullptr) return output;
  output.columns = describe_columns(model, input.get_columns());
  if (std::ssize(output.columns) != output.values.cols())
    output.columns = make_numbered_columns("x", output.values.cols());
  return output;
}

/// FitContext::apply_earlier_steps for the steps after this one.
template <class Step, class Model>
auto chain_steps(const Model& model, const FitContext& context) {
  return [&model, earlier = context.apply_earlier_steps](const SampleView& X) {
    const OwningSampleView input = earlier ? OwningSampleView(earlier(X)) : make_view(X);
    return apply_step<Step>(model, input);
  };
}

/// A step whose output on its training rows is not their transform by its model, as that of a
/// cross-fitted encoder is not. Its traits have fit_transform(step, dataset, context), which
/// returns a pair of the model and that output.
template <class Step, class Y>
concept CrossFits =
    requires(const Step& step, const DatasetView<Y>& dataset, const FitContext& context) {
      EstimatorTraits<Step>::fit_transform(step, dataset, context);
    };

/// A step's model, and what the next step is to be trained on.
template <class Step, class Y>
std::pair<StepModel<Step, Y>, Matrix> fit_and_apply_step(const Step& step,
                                                         const DatasetView<Y>& dataset,
                                                         const FitContext& context) {
  if constexpr (CrossFits<Step, Y>) {
    return EstimatorTraits<Step>::fit_transform(step, dataset, context);
  } else {
    const MaterializedDataset<Step, Y> input(dataset);
    auto model = fit_step<Step, Y>(step, input, context);
    Matrix values = apply_step<Step>(model, input.get_model_input());
    return {std::move(model), std::move(values)};
  }
}

template <class T>
concept DeferrableStep = requires(const T& step, const SampleView& X, const SplitRange& splits) {
  EstimatorTraits<T>::defer_step(step, X, splits, PendingTransform::none);
};

/// Fits a step, and returns use(its model, the dataset that it makes).
template <class Step, class Y, class Use>
auto with_step_output(const Step& step, const DatasetView<Y>& dataset, const FitContext& context,
                      const Use& use) {
  if constexpr (DeferrableStep<Step>) {
    // A step that would leave X as it is needs no copy of it.
    const auto deferred =
        EstimatorTraits<Step>::defer_step(step, dataset.features, {}, PendingTransform::none);
    if (deferred && deferred->is_identity) {
      auto model = fit_step(step, dataset, context);
      return use(model, dataset);
    }
  }
  const MaterializedDataset<Step, Y> input(dataset);  // A user's model may refer to it.

  auto [model, values] = fit_and_apply_step<Step, Y>(step, input, context);
  const StepOutput output = make_step_output<Step>(model, dataset.features, std::move(values));
  return use(model,
             DatasetView<Y>{output.get_view(dataset.features), dataset.response, &output.values});
}

}  // namespace statlearn::detail
