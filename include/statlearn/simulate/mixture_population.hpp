#pragma once

#include <statlearn/core/random.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/simulate/detail/mixture_components.hpp>
#include <statlearn/simulate/sample.hpp>

namespace statlearn {

/// Classes that are each a mixture of Gaussians (ESL, 2nd ed., section 2.3.3).
struct MixturePopulation {
  Matrix centres = {};  ///< A row for each Gaussian.
  Labels labels = {};   ///< The class of each.
  double sd = 1;        ///< Their spread in every direction, unless covariances are given.
  Vector weights = {};  ///< Their relative frequencies over all classes. Empty makes them equal.
  std::vector<Matrix> covariances = {};  ///< One for each Gaussian, or none.

  [[nodiscard]] Labels classes() const { return detail::encode_classes(labels).classes; }

  [[nodiscard]] Sample<Labels> sample(Index n, Random& random) const {
    return detail::sample_mixture(get_view(), n, random);
  }

  /// The true probabilities, a column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::compute_class_posteriors(get_view(), detail::make_view(X));
  }

  static constexpr std::string_view name = "MixturePopulation";

  static constexpr const char* saved_name = "MixturePopulation";
  static auto fields(auto visit) {
    return visit("centres", &MixturePopulation::centres, "labels", &MixturePopulation::labels, "sd",
                 &MixturePopulation::sd, "weights", &MixturePopulation::weights, "covariances",
                 &MixturePopulation::covariances);
  }

  [[nodiscard]] bool is_consistent() const {
    // It throws for an invalid field.
    return centres.size() == 0 || !detail::make_components(get_view()).empty();
  }

 private:
  friend class RowEvaluator<MixturePopulation>;

  [[nodiscard]] detail::MixtureView get_view() const {
    return {name, centres, labels, sd, weights, covariances};
  }
};

template <std::same_as<MixturePopulation> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& population)
      : densities_(detail::make_densities(population.get_view())),
        workspace_(densities_, 1),
        probabilities_(densities_.coding.classes.size()) {}

  [[nodiscard]] Index get_input_count() const { return densities_.get_column_count(); }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    detail::sum_class_posteriors(densities_, detail::view_row(row), workspace_, probabilities_);
    return probabilities_.gather_checked(Model::name, row);
  }

 private:
  detail::MixtureDensities densities_;
  detail::MixtureWorkspace workspace_;
  detail::RowBlock probabilities_;
};

}  // namespace statlearn
