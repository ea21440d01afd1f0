#pragma once

#include <optional>

#include <statlearn/neural/detail/mlp_fit.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// A feed-forward network with a softmax output, trained on the log loss by Adam (ESL, 2nd ed.,
/// chapter 11). It standardises the columns itself.
struct MlpClassifier {
  std::vector<Index> hidden = {100};  ///< The units in each hidden layer.
  Activation activation = Activation::relu;
  Index epochs = 200;                    ///< Passes over the rows, at most.
  std::optional<Index> batch_size = {};  ///< By default 200, or n / 16 if that is less.
  double learning_rate = 0.003;
  double weight_decay = 0.5;  ///< Each step shrinks the weights by learning_rate times this.
  double dropout = 0;         ///< The probability that a hidden unit is left out for one row.

  /// It stops when the loss of held-out rows has not fallen for this many epochs, and keeps the
  /// best. With std::nullopt, or where they would be fewer than ten, no rows are held out.
  std::optional<Index> patience = 20;
  double validation_fraction = 0.1;  ///< The fraction held out.
  Seed seed = 0;
  Run run = {};  ///< Its progress counts epochs.

  /// If set, it chooses the rows that are held out, in place of validation_fraction.
  ValidationSplitter validation_splitter = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<MlpClassifier, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<MlpClassifier> : detail::MlpTraits<MlpClassifier, Labels> {
  static constexpr std::string_view name = "MlpClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("hidden", &MlpClassifier::hidden, "activation", &MlpClassifier::activation,
                 "epochs", &MlpClassifier::epochs, "batch_size", &MlpClassifier::batch_size,
                 "learning_rate", &MlpClassifier::learning_rate, "weight_decay",
                 &MlpClassifier::weight_decay, "dropout", &MlpClassifier::dropout, "patience",
                 &MlpClassifier::patience, "validation_fraction",
                 &MlpClassifier::validation_fraction, "seed", &MlpClassifier::seed, "run",
                 &MlpClassifier::run, "validation_splitter", &MlpClassifier::validation_splitter);
  }
};

/// The same with a linear output, trained on the squared error. It also standardises the response.
struct MlpRegressor {
  std::vector<Index> hidden = {100};
  Activation activation = Activation::relu;
  Index epochs = 200;
  std::optional<Index> batch_size = {};
  double learning_rate = 0.003;
  double weight_decay = 0.1;
  double dropout = 0;
  std::optional<Index> patience = 20;
  double validation_fraction = 0.1;
  Seed seed = 0;
  Run run = {};
  ValidationSplitter validation_splitter = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<MlpRegressor, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<MlpRegressor> : detail::MlpTraits<MlpRegressor, Vector> {
  static constexpr std::string_view name = "MlpRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("hidden", &MlpRegressor::hidden, "activation", &MlpRegressor::activation, "epochs",
                 &MlpRegressor::epochs, "batch_size", &MlpRegressor::batch_size, "learning_rate",
                 &MlpRegressor::learning_rate, "weight_decay", &MlpRegressor::weight_decay,
                 "dropout", &MlpRegressor::dropout, "patience", &MlpRegressor::patience,
                 "validation_fraction", &MlpRegressor::validation_fraction, "seed",
                 &MlpRegressor::seed, "run", &MlpRegressor::run, "validation_splitter",
                 &MlpRegressor::validation_splitter);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(MlpRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(MlpClassifier, Labels);

}  // namespace statlearn
