#pragma once

#include <utility>

#include <statlearn/bayes/detail/gaussian_fit.hpp>
#include <statlearn/core/concepts.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>

namespace statlearn {

/// Bayes' theorem with a Gaussian density for each class.
class GaussianModel {
 public:
  explicit GaussianModel(detail::GaussianFit fit) : fit_(std::move(fit)) {}

  /// The most probable class; of tied classes, the smallest.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::predict_gaussian_classes(fit_, detail::make_view(X));
  }

  /// The posterior probabilities, a column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::predict_gaussian_probabilities(fit_, detail::make_view(X));
  }

  [[nodiscard]] const Labels& classes() const { return fit_.classes; }
  [[nodiscard]] const Vector& priors() const { return fit_.priors; }

  /// A row for each class.
  [[nodiscard]] Matrix means() const {
    Matrix result(classes().size(), fit_.columns());
    for (Index k = 0; k < result.rows(); ++k) {
      for (Index j = 0; j < result.cols(); ++j) result(k, j) = fit_.means[k][j];
    }
    return result;
  }

  [[nodiscard]] GaussianModel translated(const detail::Shift& shift) const {
    return GaussianModel(detail::translate_fit(fit_, shift));
  }

  static constexpr const char* saved_name = "GaussianModel";
  static auto fields(auto visit) { return visit("fit", &GaussianModel::fit_); }

 protected:
  [[nodiscard]] const detail::GaussianFit& fitted() const { return fit_; }

 private:
  friend class RowEvaluator<GaussianModel>;

  detail::GaussianFit fit_;
};

template <std::same_as<GaussianModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : fit_(&model.fit_),
        workspace_(*fit_, 1, !fit_->linear),
        probabilities_(fit_->classes.size()) {}

  [[nodiscard]] Index get_input_count() const { return fit_->columns(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(fit_->classes, evaluate("GaussianModel::predict", row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    return evaluate("GaussianModel::probabilities", row);
  }

 private:
  RowSpan evaluate(std::string_view caller_name, RowSpan row) {
    detail::compute_posteriors(*fit_, detail::view_row(row), workspace_, probabilities_);
    return probabilities_.gather_checked(caller_name, row);
  }

  const detail::GaussianFit* fit_;
  detail::GaussianWorkspace workspace_;
  detail::RowBlock probabilities_;
};

}  // namespace statlearn
