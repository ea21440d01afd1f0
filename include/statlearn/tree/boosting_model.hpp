#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/early_stopping.hpp>
#include <statlearn/tree/detail/ensemble_model.hpp>

namespace statlearn {

/// The model of a BoostingRegressor or a BoostingClassifier.
template <class Y>
class BoostingModel : public detail::EnsembleModel<Y> {
 public:
  BoostingModel(detail::Ensemble ensemble, Vector validation_losses)
      : detail::EnsembleModel<Y>(std::move(ensemble)),
        validation_losses_(std::move(validation_losses)) {}

  /// The number of rounds that the model retains.
  [[nodiscard]] Index rounds() const {
    return std::ssize(this->ensemble().trees) / trees_per_round();
  }

  /// With early stopping: the mean loss of the held-out rows after 0, 1, 2 and more rounds. Their
  /// minimum is optimistically biased, because it was selected.
  [[nodiscard]] const Vector& validation_losses() const { return validation_losses_; }

  /// How many of its trees a fit of at most `max_rounds` rounds would have kept.
  [[nodiscard]] Index count_trees_within(Index max_rounds) const {
    if (validation_losses_.size() == 0) return std::min(max_rounds, rounds()) * trees_per_round();
    detail::LossHistory history;
    for (Index r = 0; r <= max_rounds && r < validation_losses_.size(); ++r)
      history.add(validation_losses_[r]);
    return history.best * trees_per_round();
  }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "BoostingClassifierModel" : "BoostingRegressorModel";
  static auto fields(auto visit) {
    return visit("ensemble", &BoostingModel::ensemble, "validation_losses",
                 detail::require_not_nan(&BoostingModel::validation_losses_));
  }

 private:
  [[nodiscard]] Index trees_per_round() const {
    const Index classes = this->ensemble().classes.size();
    return classes > 2 ? classes : 1;
  }

  Vector validation_losses_;
};

template <class Y>
class RowEvaluator<BoostingModel<Y>> : public detail::EnsembleEvaluator<Y> {
 public:
  using detail::EnsembleEvaluator<Y>::EnsembleEvaluator;
};

using BoostingRegressorModel = BoostingModel<Vector>;
using BoostingClassifierModel = BoostingModel<Labels>;

}  // namespace statlearn
