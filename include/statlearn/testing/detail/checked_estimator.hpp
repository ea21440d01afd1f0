#pragma once

#include <memory>
#include <utility>

#include <statlearn/assess/scores.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/compose/weighted.hpp>

// Type erasure, so that the checks are compiled once for each type of response.

namespace statlearn::detail {

/// A member of a model that takes X. For a transformer, `values` is transform and not predict.
enum class ModelOutput : char { values, probabilities };

class CheckedModel {
 public:
  virtual ~CheckedModel() = default;
  [[nodiscard]] virtual Matrix compute(ModelOutput output, const Matrix& X) const = 0;

  /// Empty for a model without probabilities.
  [[nodiscard]] virtual Labels get_classes() const = 0;
};

/// A stride in each direction covers row-major storage, blocks and maps with one instantiation.
using StridedFloats =
    Eigen::Map<const Eigen::MatrixXf, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

struct EstimatorProperties {
  bool is_transformer = false;
  bool uses_response = true;
  bool gives_probabilities = false;
  bool takes_weights = false;
  bool uses_views = false;
};

struct HeldOutResult {
  Matrix outputs;
  double error;
  double standard_error;
  Index refit_count;
};

/// `weights` is null for an unweighted fit.
template <class Y>
class CheckedEstimator {
 public:
  virtual ~CheckedEstimator() = default;
  [[nodiscard]] virtual EstimatorProperties get_properties() const = 0;
  [[nodiscard]] virtual std::unique_ptr<CheckedModel> fit(const Matrix& X, const Y& y,
                                                          const Vector* weights) const = 0;

  /// The outputs on X of a fit to X. Only if it uses views.
  [[nodiscard]] virtual Matrix compute_from_floats(ModelOutput output, const StridedFloats& X,
                                                   const Y& y) const = 0;

  /// Not for a transformer.
  [[nodiscard]] virtual HeldOutResult compute_held_out(ModelOutput output, const Matrix& X,
                                                       const Y& y, const Vector* weights,
                                                       const KFold& splitter) const = 0;
};

template <class Model, bool is_transformer>
class ModelAdapter final : public CheckedModel {
 public:
  explicit ModelAdapter(Model model) : model_(std::move(model)) {}

  [[nodiscard]] Matrix compute(ModelOutput output, const Matrix& X) const override {
    return compute_on(output, X);
  }

  [[nodiscard]] Labels get_classes() const override {
    if constexpr (gives_probabilities) {
      return model_.classes().template cast<int>();
    } else {
      return {};
    }
  }

  [[nodiscard]] Matrix compute_on([[maybe_unused]] ModelOutput output,
                                  const Features auto& X) const {
    if constexpr (gives_probabilities) {
      if (output == ModelOutput::probabilities) {
        Matrix probabilities = model_.probabilities(X).template cast<double>();
        check_probabilities(probabilities, X.rows(), model_.classes().size());
        return probabilities;
      }
    }
    Matrix values;
    if constexpr (is_transformer) {
      values = model_.transform(X).template cast<double>();
    } else {
      values = model_.predict(X).template cast<double>();
    }
    check_count(is_transformer ? "transform" : "predict", values.rows(), X.rows());
    return values;
  }

 private:
  static constexpr bool gives_probabilities = !is_transformer && GivesProbabilities<Model>;
  Model model_;
};

/// All of the suite that is compiled for each type of estimator.
template <class E, class Y>
class EstimatorAdapter final : public CheckedEstimator<Y> {
 public:
  explicit EstimatorAdapter(const E& estimator) : estimator_(&estimator) {}

  [[nodiscard]] EstimatorProperties get_properties() const override {
    return {is_transformer, !Unsupervised<E>, gives_probabilities, FitsWeighted<E, Y>,
            UsesViews<E>};
  }

  [[nodiscard]] std::unique_ptr<CheckedModel> fit(
      const Matrix& X, const Y& y, [[maybe_unused]] const Vector* weights) const override {
    if constexpr (FitsWeighted<E, Y>) {
      if (weights != nullptr) return adapt_model(estimator_->fit(X, y, *weights));
    }
    return fit_unweighted(X, y);
  }

  [[nodiscard]] Matrix compute_from_floats([[maybe_unused]] ModelOutput output,
                                           [[maybe_unused]] const StridedFloats& X,
                                           [[maybe_unused]] const Y& y) const override {
    if constexpr (UsesViews<E>) {
      return fit_unweighted(X, y)->compute_on(output, X);
    } else {
      return {};
    }
  }

  [[nodiscard]] HeldOutResult compute_held_out(
      [[maybe_unused]] ModelOutput output, [[maybe_unused]] const Matrix& X,
      [[maybe_unused]] const Y& y, [[maybe_unused]] const Vector* weights,
      [[maybe_unused]] const KFold& splitter) const override {
    if constexpr (is_transformer) {
      return {};
    } else {
      if constexpr (FitsWeighted<E, Y>) {
        if (weights != nullptr) {
          return run_tool(weighted(*estimator_, *weights), output, X, y, splitter);
        }
      }
      return run_tool(*estimator_, output, X, y, splitter);
    }
  }

 private:
  static constexpr bool is_transformer = Unsupervised<E> || !EstimatorOf<E, Y>;
  static constexpr bool gives_probabilities =
      !is_transformer && std::same_as<Y, Labels> && ProbabilisticClassifier<E>;

  template <class Model>
  static auto adapt_model(Model model) {
    return std::make_unique<ModelAdapter<Model, is_transformer>>(std::move(model));
  }

  [[nodiscard]] auto fit_unweighted(const Features auto& X, [[maybe_unused]] const Y& y) const {
    if constexpr (Unsupervised<E>) {
      return adapt_model(estimator_->fit(X));
    } else {
      return adapt_model(estimator_->fit(X, y));
    }
  }

  static HeldOutResult run_tool(const auto& estimator, [[maybe_unused]] ModelOutput output,
                                const Matrix& X, const Y& y, const KFold& splitter) {
    if constexpr (gives_probabilities) {
      if (output == ModelOutput::probabilities) {
        const HeldOutProbabilities result = held_out_probabilities(estimator, X, y, splitter);
        return {result.probabilities, result.error, result.standard_error, result.refit_count};
      }
    }
    const CrossValidation<Y> result = statlearn::cross_validate(estimator, X, y, splitter);
    return {result.predictions.template cast<double>(), result.error, result.standard_error,
            result.refit_count};
  }

  const E* estimator_;
};

}  // namespace statlearn::detail
