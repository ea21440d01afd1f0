#pragma once

#include <ostream>
#include <vector>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct BiasVarianceOptions {
  Index sample_size = 100;  ///< Rows in each training sample.
  Index replicates = 500;   ///< Training samples, at least 2.
  Index test_size = 1000;   ///< Points at which the fits are compared with the truth.
  Seed seed = 0;
  Matrix test_inputs = {};  ///< Those points, if they are not to be drawn.
};

/// Expected squared error = bias^2 + variance + noise (ESL, 2nd ed., eq. 7.9), averaged over test
/// points. Each part is an unbiased estimate, so a bias_squared near zero can come out negative.
struct BiasVariance {
  double bias_squared = 0;
  double variance = 0;
  double noise = 0;  ///< The irreducible part.
  double error = 0;
  double reducible = 0;  ///< bias_squared + variance.

  /// From the finite numbers of replicates and of drawn test points. They are infinite with only
  /// two replicates, or one drawn point.
  struct StandardErrors {
    double bias_squared = 0;
    double variance = 0;
    double error = 0;
  } standard_errors = {};

  /// An entry for each test point.
  struct Points {
    Matrix X = {};
    Vector truth = {};
    Vector mean_prediction = {};
    Vector bias_squared = {};
    Vector variance = {};
    Vector noise = {};
  } points = {};
};

/// The U-curve, a row for each estimator.
inline std::ostream& operator<<(std::ostream& out, const std::vector<BiasVariance>& curve) {
  TextTable table({"candidate", "bias^2", "variance", "noise", "error", "standard error"});
  for (std::size_t c = 0; c < curve.size(); ++c) {
    const BiasVariance& result = curve[c];
    table.row({c, result.bias_squared, result.variance, result.noise, result.error,
               result.standard_errors.error});
  }
  return out << table;
}

inline std::ostream& operator<<(std::ostream& out, const BiasVariance& result) {
  return out << TextTable({"", "estimate", "standard error"})
                    .row({"bias^2", result.bias_squared, result.standard_errors.bias_squared})
                    .row({"variance", result.variance, result.standard_errors.variance})
                    .row({"noise", result.noise})
                    .row({"error", result.error, result.standard_errors.error});
}

/// Expected 0-1 loss = noise + bias_effect + variance_effect (James 2003), averaged over test
/// points. A point's main class is the one that the fits predict most often there.
struct ClassBiasVariance {
  double error = 0;
  double noise = 0;        ///< The Bayes error.
  double bias_effect = 0;  ///< What always predicting the main class would add to that.

  /// What deviations from the main class add. Where that class is wrong they reduce the error, so
  /// this can be negative.
  double variance_effect = 0;

  double bias = 0;      ///< The fraction of points whose main class is not a most probable one.
  double variance = 0;  ///< The fraction of predictions that are not the main class.
  double standard_error = 0;  ///< Of `error`, from the finite replicates and drawn points.
};

inline std::ostream& operator<<(std::ostream& out, const std::vector<ClassBiasVariance>& curve) {
  TextTable table;
  table.row({"candidate", "bias", "variance", "bias effect", "variance effect", "noise", "error",
             "standard error"});
  for (Index c = 0; c < std::ssize(curve); ++c) {
    const ClassBiasVariance& result = curve[c];
    table.row({c, result.bias, result.variance, result.bias_effect, result.variance_effect,
               result.noise, result.error, result.standard_error});
  }
  return out << table;
}

inline std::ostream& operator<<(std::ostream& out, const ClassBiasVariance& result) {
  return out << std::vector<ClassBiasVariance>{result};
}

struct ResampledBiasVarianceOptions {
  Index replicates = 100;
  double test_fraction = 0.2;
  Seed seed = 0;
};

/// Expected squared error, or 0-1 loss, = bias_and_noise + variance, for fits on sample_size rows.
struct ResampledBiasVariance {
  double error = 0;
  double variance = 0;
  double bias_and_noise = 0;  ///< Without the truth, these two cannot be told apart.
  Index sample_size = 0;
};

inline std::ostream& operator<<(std::ostream& out,
                                const std::vector<ResampledBiasVariance>& curve) {
  TextTable table;
  table.row({"candidate", "rows fitted on", "bias^2 + noise", "variance", "error"});
  for (Index c = 0; c < std::ssize(curve); ++c) {
    table.row(
        {c, curve[c].sample_size, curve[c].bias_and_noise, curve[c].variance, curve[c].error});
  }
  return out << table << "Bias and noise cannot be told apart, since the truth is unknown.\n";
}

inline std::ostream& operator<<(std::ostream& out, const ResampledBiasVariance& result) {
  return out << std::vector<ResampledBiasVariance>{result};
}

/// How well cross-validation estimates the true error of the model fitted on the same sample (ESL,
/// 2nd ed., section 7.12), by squared error or 0-1 loss.
struct ValidationAccuracy {
  double true_error = 0;               ///< Its mean over the samples.
  double bias = 0;                     ///< The mean of estimate - true error.
  double variance = 0;                 ///< Of the estimate, from one sample to the next.
  double root_mean_squared_error = 0;  ///< Of estimate - true error.
  double bias_standard_error = 0;  ///< From the finite numbers of replicates and of drawn points.
  Vector estimates = {};           ///< For each sample.
  Vector true_errors = {};

  friend std::ostream& operator<<(std::ostream& out, const ValidationAccuracy& result) {
    return out << TextTable({"true error", "bias", "its standard error", "variance", "root MSE"})
                      .row({result.true_error, result.bias, result.bias_standard_error,
                            result.variance, result.root_mean_squared_error});
  }
};

}  // namespace statlearn
