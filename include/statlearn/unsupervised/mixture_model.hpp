#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/simulate/mixture_population.hpp>
#include <statlearn/unsupervised/detail/mixture_density.hpp>

namespace statlearn {

enum class CovarianceForm : char { full, diagonal };
constexpr const char* list_enumerators(CovarianceForm /*tag*/) { return "full diagonal"; }

/// A mixture of Gaussians. It is also a population whose classes are its components.
class GaussianMixtureModel {
 public:
  GaussianMixtureModel(detail::FactorizedMixture<> mixture, double log_likelihood, Index rows,
                       bool converged)
      : mixture_(std::move(mixture)),
        log_likelihood_(log_likelihood),
        rows_(rows),
        converged_(converged) {}

  /// The most probable component.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::find_most_probable(classes(), probabilities(X));
  }

  /// A column for each component.
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::evaluate_mixture("GaussianMixtureModel::probabilities", mixture_.densities,
                                    detail::make_view(X))
        .leftCols(classes().size());
  }

  /// The same, for a pipeline.
  [[nodiscard]] Matrix transform(const Features auto& X) const { return probabilities(X); }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> /*input*/) const {
    return detail::make_numbered_columns("probability_of_component_", weights().size());
  }

  [[nodiscard]] Vector log_density(const Features auto& X) const {
    return detail::evaluate_mixture("GaussianMixtureModel::log_density", mixture_.densities,
                                    detail::make_view(X))
        .rightCols(1);
  }

  /// 0, 1, 2 and so on.
  [[nodiscard]] const Labels& classes() const { return mixture_.densities.classes; }
  [[nodiscard]] const Vector& weights() const { return mixture_.parameters.weights; }

  /// A row for each component.
  [[nodiscard]] Matrix means() const {
    Matrix result(classes().size(), mixture_.densities.columns());
    for (Index k = 0; k < result.rows(); ++k)
      result.row(k) = mixture_.parameters.means[k].origin.transpose();
    return result;
  }

  [[nodiscard]] Matrix covariance(Index component) const {
    if (component < 0 || component >= classes().size())
      detail::fail<InvalidInput>(
          {"GaussianMixtureModel::covariance: there is no component ", component});
    const Matrix& stored = mixture_.parameters.covariances[component];
    return stored.cols() == 1 ? Matrix(stored.col(0).asDiagonal()) : stored;
  }

  /// Of the training rows.
  [[nodiscard]] double log_likelihood() const { return log_likelihood_; }
  [[nodiscard]] bool converged() const { return converged_; }

  [[nodiscard]] double parameter_count() const {
    const Matrix& stored = mixture_.parameters.covariances[0];
    const Index spread = stored.rows() * (stored.cols() + 1) / 2;
    return static_cast<double>(classes().size() * (1 + stored.rows() + spread) - 1);
  }

  /// -2 log-likelihood + log(n) parameters: smaller is better.
  [[nodiscard]] double bic() const {
    return -2 * log_likelihood_ + std::log(rows_) * parameter_count();
  }

  /// The same Gaussians. Set its labels to join components into classes.
  [[nodiscard]] MixturePopulation population() const {
    MixturePopulation result{means(), classes(), 1, weights()};
    for (const int k : classes()) result.covariances.push_back(covariance(k));
    return result;
  }

  [[nodiscard]] Sample<Labels> sample(Index n, Random& random) const {
    return population().sample(n, random);
  }

  static constexpr const char* saved_name = "GaussianMixtureModel";
  static auto fields(auto visit) {
    return visit("parameters", &GaussianMixtureModel::get_parameters, "log_likelihood",
                 detail::require_not_nan(&GaussianMixtureModel::log_likelihood_), "rows",
                 detail::require_positive(&GaussianMixtureModel::rows_), "converged",
                 &GaussianMixtureModel::converged_);
  }

 private:
  friend class RowEvaluator<GaussianMixtureModel>;

  [[nodiscard]] const detail::MixtureParameters& get_parameters() const {
    return mixture_.parameters;
  }

  detail::FactorizedMixture<> mixture_;
  double log_likelihood_;
  Index rows_;
  bool converged_;
};

template <std::same_as<GaussianMixtureModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : fit_(&model.mixture_.densities),
        workspace_(*fit_, 1, true),
        distances_(1, fit_->classes.size()),
        responsibilities_(fit_->classes.size() + 1) {}

  [[nodiscard]] Index get_input_count() const { return fit_->columns(); }
  [[nodiscard]] Index get_output_count() const { return fit_->classes.size(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(fit_->classes, compute_probabilities(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    detail::compute_squared_distances(*fit_, detail::view_row(row), workspace_, distances_);
    detail::convert_to_responsibilities(*fit_, distances_, responsibilities_);
    return responsibilities_.gather_checked("GaussianMixtureModel::probabilities", row)
        .first(get_output_count());
  }

  [[nodiscard]] RowSpan transform(RowSpan row) { return compute_probabilities(row); }

 private:
  const detail::GaussianFit* fit_;
  detail::GaussianWorkspace workspace_;
  detail::PaddedMatrix distances_;
  detail::RowBlock responsibilities_;
};

}  // namespace statlearn
