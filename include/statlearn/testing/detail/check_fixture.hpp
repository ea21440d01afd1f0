#pragma once

#include <memory>
#include <vector>

#include <statlearn/testing/detail/check_report.hpp>
#include <statlearn/testing/detail/checked_estimator.hpp>
#include <statlearn/testing/detail/samples.hpp>

namespace statlearn::detail {

/// What the checks share: the estimator, its data and the report.
template <class Y>
struct CheckFixture {
  static constexpr Index row_count = 80;

  CheckFixture(const CheckedEstimator<Y>& subject, const CheckOptions& given_options)
      : estimator(subject),
        options(given_options),
        properties(subject.get_properties()),
        sample(make_sample(row_count)) {}

  const CheckedEstimator<Y>& estimator;
  const CheckOptions& options;
  EstimatorProperties properties;
  Sample<Y> sample;
  CheckReport report;

  [[nodiscard]] Sample<Y> make_sample(Index count) const {
    SampleShape shape{.row_count = count, .column_count = options.column_count};
    Sample<Y> result;
    if constexpr (std::same_as<Y, Labels>) {
      shape.class_count = static_cast<int>(options.classes.size());
      result = make_class_sample(shape);
      // Class k has the label 5 k - 3 there.
      for (int& label : result.y) label = options.classes[(label + 3) / 5];
    } else {
      result = make_linear_sample(shape);
    }
    if (!properties.uses_response) {  // Clusters, for a method that looks for them.
      result.X = make_class_sample(shape).X;
      result.X.topRows(30).array() += 3;
    }
    // These values are exact in float, and after a large shift.
    if (count == row_count) result.X = (result.X * 4096).array().round() / 4096;
    return result;
  }

  [[nodiscard]] std::vector<ModelOutput> list_outputs() const {
    if (!properties.gives_probabilities) return {ModelOutput::values};
    return {ModelOutput::values, ModelOutput::probabilities};
  }

  /// The probabilities if there are any, since they show smaller differences than labels do.
  [[nodiscard]] ModelOutput get_main_output() const { return list_outputs().back(); }

  [[nodiscard]] const char* get_name(ModelOutput output) const {
    if (output == ModelOutput::probabilities) return "probabilities";
    return properties.is_transformer ? "transform" : "predict";
  }

  [[nodiscard]] std::unique_ptr<CheckedModel> fit_sample() const {
    return estimator.fit(sample.X, sample.y, nullptr);
  }

  /// The main output on `queries` of a fit to X and y.
  [[nodiscard]] Matrix fit_and_compute(const Matrix& X, const Y& y, const Matrix& queries,
                                       const Vector* weights = nullptr) const {
    return estimator.fit(X, y, weights)->compute(get_main_output(), queries);
  }
};

}  // namespace statlearn::detail
