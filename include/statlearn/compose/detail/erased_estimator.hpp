#pragma once

#include <statlearn/compose/any_model.hpp>
#include <statlearn/compose/detail/add_encoders.hpp>
#include <statlearn/protocol/detail/format_estimator.hpp>

namespace statlearn {

template <class Y, class Output = Y>
class AnyEstimator;

}  // namespace statlearn

namespace statlearn::detail {

/// An estimator that is fitted to a response Y, and whose model has the output type Output, with
/// its type erased. `Handle` is the public type that holds it.
template <class Y, class Output>
class ErasedEstimator {
 public:
  using Handle = AnyEstimator<Y, Output>;
  using Pointer = std::shared_ptr<const ErasedEstimator>;

  ErasedEstimator() = default;
  ErasedEstimator(const ErasedEstimator&) = delete;
  ErasedEstimator& operator=(const ErasedEstimator&) = delete;
  virtual ~ErasedEstimator() = default;

  [[nodiscard]] virtual const void* get_if(const std::type_info& type) const = 0;
  [[nodiscard]] virtual const std::type_info& get_type() const = 0;
  [[nodiscard]] virtual std::string format() const = 0;
  [[nodiscard]] virtual bool takes_weights() const = 0;
  [[nodiscard]] virtual AnyModel<Output> fit(const DatasetView<Y>& dataset,
                                             const FitContext& context) const = 0;

  // These call the functions of the same names on what is held.
  [[nodiscard]] virtual Pointer add_encoders() const = 0;
  [[nodiscard]] virtual Pointer select_rows(
      const std::vector<Index>& rows) const = 0;  ///< Null if it holds none.
  virtual void check_row_count(std::string_view caller_name, Index row_count) const = 0;
  [[nodiscard]] virtual const double* find_fit_weights() const = 0;
  [[nodiscard]] virtual bool holds_unlabelled_rows() const = 0;

  /// For a predictor. The candidates all hold its type.
  virtual bool try_shortcut(const Candidates<Handle>& candidates,
                            const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) const = 0;
  [[nodiscard]] virtual std::optional<LinearFolds> fit_linear_folds(
      const AnyModel<Output>& model, const CrossValidationTask<Y>& task) const = 0;

  // For a transformer.
  [[nodiscard]] virtual bool is_same_step(const ErasedEstimator& other) const = 0;
  [[nodiscard]] virtual std::optional<DeferredStep> defer_step(const SampleView& X,
                                                               const SplitRange& splits,
                                                               PendingTransform earlier) const = 0;
  [[nodiscard]] virtual std::pair<AnyModel<Output>, Matrix> fit_transform(
      const DatasetView<Y>& dataset, const FitContext& context) const = 0;
};

/// With `HasEncoders`, E is the result of add_encoders, which would otherwise make types forever.
template <class E, class Y, class Output, bool HasEncoders = false>
class EstimatorHolder final : public ErasedEstimator<Y, Output> {
  using Base = ErasedEstimator<Y, Output>;
  using Input = typename EstimatorTraits<E>::ModelInput;
  using typename Base::Handle;
  using typename Base::Pointer;
  static constexpr bool is_transformer = std::same_as<Output, Matrix>;

 public:
  explicit EstimatorHolder(E estimator) : estimator_(std::move(estimator)) {}

  static Pointer make(E estimator) {
    return Pointer(static_cast<const Base*>(new EstimatorHolder(std::move(estimator))));
  }

  [[nodiscard]] const void* get_if(const std::type_info& type) const override {
    return type == typeid(E) ? &estimator_ : nullptr;
  }

  [[nodiscard]] const std::type_info& get_type() const override { return typeid(E); }
  [[nodiscard]] std::string format() const override { return format_estimator(estimator_); }
  [[nodiscard]] bool takes_weights() const override { return capabilities_of<E>.weights; }

  [[nodiscard]] AnyModel<Output> fit(const DatasetView<Y>& dataset,
                                     const FitContext& context) const override {
    return AnyModel<Output>(
        erase_model<Input>([&] { return fit_step(estimator_, dataset, context); }));
  }

  [[nodiscard]] Pointer add_encoders() const override {
    if constexpr (HasEncoders) {
      return make(estimator_);
    } else if constexpr (!takes_table_columns<E>) {
      // All these share one type of pipeline.
      return EstimatorHolder<Encoded<Handle>, Y, Output, true>::make(
          put_encoders_first(Handle(make(estimator_))));
    } else {
      using Result = decltype(detail::add_encoders(estimator_));
      return EstimatorHolder<Result, Y, Output, !std::same_as<Result, E>>::make(
          detail::add_encoders(estimator_));
    }
  }

  [[nodiscard]] Pointer select_rows(
      [[maybe_unused]] const std::vector<Index>& rows) const override {
    if constexpr (Wrapper<E> || HasPerRowData<E>)
      return make(detail::select_rows(estimator_, rows));
    return nullptr;
  }

  void check_row_count(std::string_view caller_name, Index row_count) const override {
    detail::check_row_count(caller_name, estimator_, row_count);
  }

  [[nodiscard]] const double* find_fit_weights() const override {
    return detail::find_fit_weights(estimator_);
  }

  [[nodiscard]] bool holds_unlabelled_rows() const override {
    return detail::holds_unlabelled_rows(estimator_);
  }

  bool try_shortcut([[maybe_unused]] const Candidates<Handle>& candidates,
                    [[maybe_unused]] const CrossValidationTask<Y>& task,
                    [[maybe_unused]] PredictionSink<Y>& sink) const override {
    if constexpr (!is_transformer) {
      Candidates<E> held;
      held.reserve(candidates.size());
      for (const auto& [id, handle] : candidates)
        held.push_back({id, *handle.template get_if<E>()});
      return detail::try_shortcut(held, task, sink);
    }
    return false;
  }

  [[nodiscard]] std::optional<LinearFolds> fit_linear_folds(
      [[maybe_unused]] const AnyModel<Output>& model,
      [[maybe_unused]] const CrossValidationTask<Y>& task) const override {
    if constexpr (std::same_as<Output, Vector>) {
      if constexpr (HasLinearFolds<E>)
        return EstimatorTraits<E>::fit_linear_folds(
            estimator_, *model.template get_if<StepModel<E, Y>>(), task);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_same_step([[maybe_unused]] const Base& other) const override {
    if constexpr (is_transformer) {
      const auto* held = static_cast<const E*>(other.get_if(typeid(E)));
      return held != nullptr && are_same_step(estimator_, *held);
    }
    return false;
  }

  [[nodiscard]] std::optional<DeferredStep> defer_step(
      [[maybe_unused]] const SampleView& X, [[maybe_unused]] const SplitRange& splits,
      [[maybe_unused]] PendingTransform earlier) const override {
    if constexpr (DeferrableStep<E>)
      return EstimatorTraits<E>::defer_step(estimator_, X, splits, earlier);
    return std::nullopt;
  }

  [[nodiscard]] std::pair<AnyModel<Output>, Matrix> fit_transform(
      [[maybe_unused]] const DatasetView<Y>& dataset,
      [[maybe_unused]] const FitContext& context) const override {
    if constexpr (is_transformer) {
      auto fitted = fit_and_apply_step(estimator_, dataset, context);
      return {AnyModel<Output>(erase_model<Input>([&] { return std::move(fitted.first); })),
              std::move(fitted.second)};
    }
    throw_missing_member("transform(X)");
  }

 private:
  E estimator_;
};

/// The one child of an AnyEstimator, which forwards to the children of what that holds.
template <class Y, class Output>
struct ErasedChild {
  typename ErasedEstimator<Y, Output>::Pointer held;

  [[nodiscard]] ErasedChild subset(const std::vector<Index>& rows) const {
    auto restricted = held->select_rows(rows);
    return {restricted != nullptr ? std::move(restricted) : held};
  }

  void check_row_count(std::string_view caller_name, Index row_count) const {
    held->check_row_count(caller_name, row_count);
  }
};

template <class Y, class Output>
const double* find_fit_weights(const ErasedChild<Y, Output>& child) {
  return child.held->find_fit_weights();
}

template <class Y, class Output>
bool holds_unlabelled_rows(const ErasedChild<Y, Output>& child) {
  return child.held->holds_unlabelled_rows();
}

}  // namespace statlearn::detail
