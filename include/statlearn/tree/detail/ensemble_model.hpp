#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/tree/detail/ensemble.hpp>

namespace statlearn::detail {

/// Calls use(first, outputs) for blocks of the rows of X, in parallel.
template <class = void>
void evaluate_ensemble(std::string_view caller_name, const Ensemble& ensemble, const SampleView& X,
                       FunctionRef<void(Index, const PaddedMatrix&)> use) {
  check_columns(caller_name, X, ensemble.columns());
  for_each_range(X.rows(), TreeSums<>::choose_block_size(X), [&](Index first, Index count) {
    TreeSums<> sums(caller_name, ensemble, X.middle_rows(first, count));
    use(first, sums.compute_outputs(std::ssize(ensemble.trees)));
  });
}

template <class Y>
Y predict_ensemble(const Ensemble& ensemble, const SampleView& X) {
  Y result(X.rows());
  evaluate_ensemble("predict", ensemble, X, [&](Index first, const PaddedMatrix& block) {
    if constexpr (std::same_as<Y, Labels>) {
      result.segment(first, block.rows) = find_most_probable(ensemble.classes, to_matrix(block));
    } else {
      copy_out(block, result.data(), result.rows(), first);
    }
  });
  return result;
}

STATLEARN_PRECOMPILED(Vector predict_ensemble<Vector>(const Ensemble&, const SampleView&));
STATLEARN_PRECOMPILED(Labels predict_ensemble<Labels>(const Ensemble&, const SampleView&));

template <class = void>
Matrix compute_ensemble_probabilities(const Ensemble& ensemble, const SampleView& X) {
  Matrix result = allocate_matrix("probabilities", "the result", X.rows(), ensemble.classes.size());
  evaluate_ensemble("probabilities", ensemble, X, [&](Index first, const PaddedMatrix& block) {
    copy_out(block, result.data(), result.rows(), first);
  });
  return result;
}

STATLEARN_PRECOMPILED(Matrix compute_ensemble_probabilities<>(const Ensemble&, const SampleView&));

/// The common members of the models of trees, forests and boosting. Y is Vector or Labels.
template <class Y>
class EnsembleModel {
 public:
  explicit EnsembleModel(Ensemble ensemble) : ensemble_(std::move(ensemble)) {}

  /// For classes, the most probable; of tied classes, the smallest.
  [[nodiscard]] Y predict(const Features auto& X) const {
    return predict_ensemble<Y>(ensemble_, make_view(X));
  }

  /// A column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires std::same_as<Y, Labels>
  {
    return compute_ensemble_probabilities(ensemble_, make_view(X));
  }

  [[nodiscard]] const Labels& classes() const
    requires std::same_as<Y, Labels>
  {
    return ensemble_.classes;
  }

  /// Each column's fraction of the impurity or loss that the splits removed from the training rows
  /// (ESL, 2nd ed., eq. 10.42). It favours columns with many values. All are 0 if nothing was
  /// split.
  [[nodiscard]] Vector impurity_importance() const {
    const Vector& gains = ensemble_.gains;
    return gains / (gains.sum() > 0 ? gains.sum() : 1);
  }

  [[nodiscard]] const Ensemble& ensemble() const { return ensemble_; }

  [[nodiscard]] bool is_consistent() const {
    return (ensemble_.classes.size() > 0) == std::same_as<Y, Labels>;
  }

 private:
  Ensemble ensemble_;
};

template <class = void>
void evaluate_ensemble_row(std::string_view caller_name, const Ensemble& ensemble, RowSpan row,
                           TreeSums<>& sums, const Block& outputs) {
  sums.load_rows(caller_name, view_row(row));
  sums.compute_outputs(std::ssize(ensemble.trees), outputs);
}

STATLEARN_PRECOMPILED(void evaluate_ensemble_row<>(std::string_view, const Ensemble&, RowSpan,
                                                   TreeSums<>&, const Block&));

/// The RowEvaluator of an EnsembleModel.
template <class Y>
class EnsembleEvaluator {
 public:
  explicit EnsembleEvaluator(const EnsembleModel<Y>& model)
      : ensemble_(&model.ensemble()), sums_(*ensemble_, 1), outputs_(ensemble_->start.size()) {}

  [[nodiscard]] Index get_input_count() const { return ensemble_->columns(); }

  [[nodiscard]] typename Y::Scalar predict(RowSpan row) {
    const RowSpan outputs = evaluate("predict", row);
    if constexpr (std::same_as<Y, Labels>) {
      return find_most_probable_class(ensemble_->classes, outputs);
    } else {
      return outputs[0];
    }
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    return evaluate("probabilities", row);
  }

 private:
  RowSpan evaluate(std::string_view caller_name, RowSpan row) {
    evaluate_ensemble_row(caller_name, *ensemble_, row, sums_, outputs_);
    return outputs_.gather();
  }

  const Ensemble* ensemble_;
  TreeSums<> sums_;
  RowBlock outputs_;
};

}  // namespace statlearn::detail
