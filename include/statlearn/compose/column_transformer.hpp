#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <statlearn/compose/any_estimator.hpp>
#include <statlearn/compose/detail/column_routing.hpp>
#include <statlearn/compose/detail/pipeline_shortcut.hpp>
#include <statlearn/compose/detail/steps.hpp>
#include <statlearn/compose/target_encoder.hpp>

namespace statlearn {
namespace detail {

/// Whether a step is an Encoder that names no columns, or holds one.
template <class Encoder, class Step>
bool is_encoder_of_all([[maybe_unused]] const Step& step) {
  const Encoder* encoder = nullptr;
  if constexpr (std::same_as<Step, Encoder>) {
    encoder = &step;
  } else if constexpr (is_specialization_of<Step, AnyEstimator>) {
    encoder = step.template get_if<Encoder>();
  }
  return encoder != nullptr && encoder->columns.keys.empty();
}

}  // namespace detail

template <class Step, class Model>
class ColumnTransformerModel {
 public:
  ColumnTransformerModel(Model model, detail::ColumnRouting routing)
      : model_(std::move(model)), routing_(std::move(routing)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    constexpr std::string_view caller_name = detail::ColumnRouting::caller_name;
    const OwningSampleView view = detail::make_view(X);
    detail::check_columns(caller_name, view, routing_.get_input_count());
    const detail::StepOutput input = detail::copy_columns(view, routing_.get_columns());
    return routing_.merge(view, detail::with_column_context(caller_name, [&] {
                            return detail::apply_step<Step>(model_, input.get_view(view));
                          }));
  }

  /// The model of the step. It works on the chosen columns.
  [[nodiscard]] const Model& step() const { return model_; }

  [[nodiscard]] const detail::ColumnRouting& get_routing() const { return routing_; }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, routing_.get_input_count());
    Columns chosen;
    for (const Index j : routing_.get_columns()) chosen.push_back(input[j]);
    return routing_.merge_metadata(input, detail::describe_columns(model_, chosen));
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    const SampleView no_rows = X.middle_rows(0, 0);
    const detail::StepOutput input = detail::copy_columns(no_rows, routing_.get_columns());
    return routing_.merge_offsets(
        X, detail::get_removed_offsets<Step>(model_, input.get_view(no_rows)));
  }

  static constexpr const char* saved_name = "ColumnTransformerModel";
  static auto fields(auto visit) {
    return visit("step", &ColumnTransformerModel::model_, "routing",
                 &ColumnTransformerModel::routing_);
  }

 private:
  Model model_;
  detail::ColumnRouting routing_;
};

template <class Step, class Model>
class RowEvaluator<ColumnTransformerModel<Step, Model>> {
 public:
  explicit RowEvaluator(const ColumnTransformerModel<Step, Model>& model)
      : routing_(&model.get_routing()),
        step_(model.step()),
        input_(routing_->get_columns().size()),
        output_(routing_->get_output_count()) {
    detail::check_row_length(detail::ColumnRouting::caller_name, std::ssize(input_),
                             step_.get_input_count());
  }

  [[nodiscard]] Index get_input_count() const { return routing_->get_input_count(); }
  [[nodiscard]] Index get_output_count() const { return std::ssize(output_); }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    for (std::size_t c = 0; c < input_.size(); ++c) input_[c] = row[routing_->get_columns()[c]];
    const RowSpan made = detail::with_column_context(detail::ColumnRouting::caller_name,
                                                     [&] { return step_.transform(input_); });
    routing_->merge(detail::view_row(row), detail::view_row(made),
                    {output_.data(), 1, get_output_count(), 1});
    return output_;
  }

 private:
  const detail::ColumnRouting* routing_;
  RowEvaluator<Model> step_;
  std::vector<double> input_;
  std::vector<double> output_;
};

/// Applies a step to some columns, and passes the others through. The step gets its columns in the
/// order given, and its outputs take their positions in that order. Any further outputs go last.
template <class Step>
struct ColumnTransformer {
  static_assert(Transformer<Step>,
                "the step needs a const member fit(X) or fit(X, y) whose model has transform(X)");

  Step step;
  ColumnSelection columns = {};

  /// Takes what the step's fit does.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<ColumnTransformer, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const ColumnTransformer& other) const
    requires std::equality_comparable<Step> || std::is_empty_v<Step>
  {
    return columns == other.columns && detail::are_same_step(step, other.step);
  }
};

template <class Step>
ColumnTransformer(Step, ColumnSelection) -> ColumnTransformer<Step>;

template <class Step>
struct EstimatorTraits<ColumnTransformer<Step>> : ViewEstimatorTraits<> {
  using Estimator = ColumnTransformer<Step>;

  template <class Y>
  using Model = ColumnTransformerModel<Step, detail::StepModel<Step, Y>>;

  static constexpr std::string_view name = "ColumnTransformer::fit";
  static constexpr Capabilities capabilities{.weights = detail::capabilities_of<Step>.weights,
                                             .removed_offsets = true,
                                             .missing_values = true,
                                             .categories = true};

  template <class Y>
  static constexpr bool accepts_response = detail::AcceptsResponse<Step, Y>;

  static void visit_children(auto& wrapper, auto visitor) { visitor(wrapper.step); }

  static auto map_estimators(const Estimator& wrapper, auto map) {
    return ColumnTransformer<decltype(map(wrapper.step))>{map(wrapper.step), wrapper.columns};
  }

  template <class Y>
  static Model<Y> fit(const Estimator& wrapper, const DatasetView<Y>& dataset,
                      const FitContext& context) {
    return with_step_input(
        wrapper, dataset, [&](const DatasetView<Y>& input, detail::Rows columns) {
          auto model = detail::fit_step(wrapper.step, input, context);
          const Index count =
              detail::apply_step<Step>(model, input.features.middle_rows(0, 1)).cols();
          return Model<Y>(std::move(model), detail::ColumnRouting::from_columns(
                                                dataset.features.cols(), columns, count));
        });
  }

  template <class Y>
    requires detail::CrossFits<Step, Y>
  static std::pair<Model<Y>, Matrix> fit_transform(const Estimator& wrapper,
                                                   const DatasetView<Y>& dataset,
                                                   const FitContext& context) {
    return with_step_input(
        wrapper, dataset, [&](const DatasetView<Y>& input, detail::Rows columns) {
          auto [model, made] = detail::fit_and_apply_step(wrapper.step, input, context);
          const auto routing =
              detail::ColumnRouting::from_columns(dataset.features.cols(), columns, made.cols());
          return std::pair(Model<Y>(std::move(model), routing),
                           routing.merge(dataset.features, made));
        });
  }

  /// As the step, unless that would be left pending: it would then apply to all the columns.
  static std::optional<detail::DeferredStep> defer_step(const Estimator& wrapper,
                                                        const SampleView& X,
                                                        const SplitRange& splits,
                                                        PendingTransform earlier)
    requires detail::DeferrableStep<Step>
  {
    if (earlier != PendingTransform::none || splits.fold_of_row == nullptr) return std::nullopt;
    const detail::StepOutput input =
        copy_step_input(wrapper.step, X, find_step_columns(wrapper, X));
    auto deferred =
        EstimatorTraits<Step>::defer_step(wrapper.step, input.get_view(X), splits, earlier);
    if (deferred && !deferred->is_applied && !deferred->is_identity) return std::nullopt;
    return deferred;
  }

  static std::string format_with(const Estimator& wrapper, auto format) {
    return detail::join(
        {"ColumnTransformer{", format(wrapper.step), ", ", format(wrapper.columns), "}"});
  }

 private:
  static std::vector<Index> find_step_columns(const Estimator& wrapper, const SampleView& X) {
    detail::check_at_least(name, "the number of columns", std::ssize(wrapper.columns.keys), 1);
    return detail::find_columns(name, wrapper.columns, X);
  }

  /// An encoder that names no columns of its own encodes all that it gets here, numbers too, as it
  /// does those of a matrix without metadata.
  static detail::StepOutput copy_step_input(const Step& step, const SampleView& X,
                                            const std::vector<Index>& columns) {
    detail::StepOutput input = detail::copy_columns(X, columns);
    if (detail::is_encoder_of_all<OneHotEncoder>(step) ||
        detail::is_encoder_of_all<TargetEncoder>(step))
      input.columns.clear();
    return input;
  }

  /// Returns use(the dataset of the chosen columns, their indices).
  template <class Y, class Use>
  static auto with_step_input(const Estimator& wrapper, const DatasetView<Y>& dataset,
                              const Use& use) {
    const std::vector<Index> columns = find_step_columns(wrapper, dataset.features);
    const detail::StepOutput input = copy_step_input(wrapper.step, dataset.features, columns);
    return detail::with_column_context(name, [&] {
      return use(DatasetView<Y>{input.get_view(dataset.features), dataset.response, &input.values},
                 columns);
    });
  }
};

}  // namespace statlearn
