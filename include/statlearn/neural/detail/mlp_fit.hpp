#pragma once

#include <statlearn/neural/detail/descent.hpp>
#include <statlearn/neural/mlp_model.hpp>
#include <statlearn/numerics/early_stopping.hpp>
#include <statlearn/protocol/fit_estimator.hpp>

namespace statlearn::detail {

inline constexpr Index first_network_stream = Index{1} << 53;
inline constexpr double max_network_weights = 1e8;

template <class E>
void check_mlp_options(std::string_view caller_name, const E& options) {
  for (const Index units : options.hidden)
    check_at_least(caller_name, "each hidden layer", units, 1);
  check_at_least(caller_name, "epochs", options.epochs, 1);
  check_at_least(caller_name, "batch_size", options.batch_size.value_or(1), 1);
  check_positive(caller_name, "learning_rate", options.learning_rate);
  check_non_negative(caller_name, "weight_decay", options.weight_decay);
  check_proportion(caller_name, "learning_rate times weight_decay",
                   options.learning_rate * options.weight_decay);
  if (options.dropout != 0) check_fraction(caller_name, "dropout", options.dropout, false);
  check_at_least(caller_name, "patience", options.patience.value_or(1), 1);
  check_fraction(caller_name, "validation_fraction", options.validation_fraction, false);
}

/// Uniform weights of variance 2 / (inputs + units) (Glorot and Bengio 2010). The hidden units'
/// biases are drawn alike, so that their nonlinear regions differ.
template <class E>
Network initialize_network(const E& options, Index inputs, Index outputs, bool is_classifier,
                           Random& random) {
  std::vector<Index> sizes{inputs};
  sizes.insert(sizes.end(), options.hidden.begin(), options.hidden.end());
  sizes.push_back(outputs);
  double count = 0;
  for (std::size_t l = 1; l < sizes.size(); ++l)
    count += static_cast<double>(sizes[l]) * (static_cast<double>(sizes[l - 1]) + 1);
  if (count > max_network_weights)
    fail<InvalidInput>({estimator_name<E>, ": a network may have at most ", max_network_weights,
                        " weights, got ", count});
  Network network{{}, options.activation, is_classifier};
  for (std::size_t l = 1; l < sizes.size(); ++l) {
    const PaddedMatrix& weights =
        network.weights.emplace_back(PaddedMatrix::zero(sizes[l], sizes[l - 1] + 1));
    const double limit = std::sqrt(6 / static_cast<double>(sizes[l] + sizes[l - 1]));
    for (Index j = 0; j < weights.cols - (l + 1 == sizes.size() ? 1 : 0); ++j) {
      for (Index i = 0; i < weights.rows; ++i) weights(i, j) = limit * (2 * random.uniform() - 1);
    }
  }
  return network;
}

/// Moves to the training rows any held-out row that lies far outside their range, since its loss
/// alone would decide when to stop. If more than a quarter do, none is moved.
template <class = void>
void move_outliers_to_training(const TrainingSet& training_set, Split& rows) {
  using Values = Eigen::ArrayXd;
  const auto get_row_values = [&](Index row) {
    Values selected = Values::Map(training_set.inputs.col(row), training_set.inputs.rows);
    selected[selected.size() - 1] = training_set.targets[row];  // In place of the 1.
    return selected;
  };
  Values lowest = get_row_values(rows.train[0]);
  Values highest = lowest;
  for (const Index row : rows.train) {
    const Values row_values = get_row_values(row);
    lowest = lowest.min(row_values);
    highest = highest.max(row_values);
  }
  Split moved{rows.train};
  for (const Index row : rows.test) {
    const bool is_near =
        ((2 * get_row_values(row) - lowest - highest).abs() <= 3 * (highest - lowest)).all();
    (is_near ? moved.test : moved.train).push_back(row);
  }
  if (4 * moved.test.size() >= 3 * rows.test.size()) rows = std::move(moved);
}

/// Trains a network in place.
template <class E>
LossCurves train_network(const E& options, Network& network, const TrainingSet& training_set,
                         Split rows, Random& random, const FitContext& context) {
  Executor executor(estimator_name<E>, options.run, options.epochs);
  context.start_progress(options.epochs);
  const Index n = std::ssize(rows.train);
  const Index batch_size =
      std::min(options.batch_size.value_or(std::clamp<Index>(n / 16, 4, 200)), n);
  Index units = 0;
  for (const PaddedMatrix& weights : network.weights) units += weights.rows;
  check_memory(estimator_name<E>, "the values, slopes and errors of a batch's units", batch_size,
               units, 3 * sizeof(double));
  BatchLoss<> loss(network, training_set, batch_size);
  Adam<> adam(network, options.learning_rate, options.weight_decay);
  const auto run_epoch = [&](Rows selected, bool is_training) {
    double sum = 0;
    double weight = 0;
    for (Index first = 0; first < std::ssize(selected); first += batch_size) {
      const Rows batch =
          selected.subspan(first, std::min(batch_size, std::ssize(selected) - first));
      sum += is_training ? loss.evaluate(batch, 1 / static_cast<double>(batch_size),
                                         options.dropout, random.bits())
                         : loss.evaluate(batch);
      if (is_training) adam.step(loss);
      for (const Index row : batch) weight += training_set.weights[row];
    }
    return sum / weight;
  };
  const auto fail_diverged = [] {
    fail<FitError>({estimator_name<E>, ": the training diverged; lower learning_rate"});
  };

  LossHistory training;
  LossHistory validation;
  Network best;
  const double initial_loss = run_epoch(Rows(rows.train).first(std::min(n, 8 * batch_size)), false);
  for (Index epoch = 0;
       epoch < options.epochs && validation.steps_since_best() < options.patience.value_or(1);
       ++epoch) {
    random.shuffle(rows.train);
    training.add(run_epoch(rows.train, true));
    if (!is_finite(training.losses.back())) fail_diverged();
    if (!rows.test.empty()) validation.add(run_epoch(rows.test, false));
    if (validation.steps_since_best() == 0) best = network;
    executor.advance(1);
    context.advance_progress(1);
  }
  if (const Index skipped = options.epochs - std::ssize(training.losses); skipped > 0)
    context.advance_progress(skipped);
  if (!rows.test.empty()) network = best;
  if (!(run_epoch(Rows(rows.train).first(std::min(n, 8 * batch_size)), false) <=
        1e3 * (initial_loss + 1)))
    fail_diverged();
  const auto to_vector = [](const std::vector<double>& losses) -> Vector {
    return Vector::Map(losses.data(), std::ssize(losses));
  };
  return {to_vector(training.losses), to_vector(validation.losses),
          rows.test.empty() ? options.epochs : validation.best + 1};
}

template <class E, class Y>
MlpModel<Y> fit_mlp(const E& options, const SampleView& X, const Y& y, const FitContext& context) {
  const ThreadScope threads(options.run.threads);
  const Index n = X.rows();
  const Rescaling rescaling = compute_spread(estimator_name<E>, X).make_standardizer();
  TrainingSet training_set{PaddedMatrix(X.cols() + 1, n), {}, Vector::Ones(n)};
  for_each_block(X, [&](Index first, const SampleView& block) {
    set_inputs(rescaling.apply(block), training_set.inputs.columns(first, block.rows()));
  });
  for (Index i = 0; i < n; ++i)
    training_set.weights[i] = X.weight(i) * static_cast<double>(n) / rescaling.mean.count;

  Labels classes;
  double level = 0;
  double scale = 1;
  if constexpr (std::same_as<Y, Labels>) {
    const ClassCoding coding = encode_classes(y);
    classes = coding.classes;
    training_set.targets = coding.codes.template cast<double>();
  } else {
    const Spread spread = compute_response_spread(estimator_name<E>, X, y);
    level = spread.mean.origin[0];
    scale = spread.deviations[0];
    training_set.targets = (y.array() - level) * spread.make_standardizer().factors[0];
  }

  // Fewer than ten rows give too noisy a validation loss.
  Random random(options.seed, first_network_stream);
  const bool holds_out =
      options.patience && (options.validation_splitter.is_set() ||
                           options.validation_fraction * static_cast<double>(n) >= 10);
  Split rows = holds_out
                   ? make_validation_split(estimator_name<E>, X, y, options.validation_splitter,
                                           options.validation_fraction, Random(random.bits()))
                   : Split{make_sequence(0, n)};
  if (holds_out) move_outliers_to_training(training_set, rows);
  Network network = initialize_network(options, X.cols(), std::max<Index>(classes.size(), 1),
                                       std::same_as<Y, Labels>, random);
  LossCurves history =
      train_network(options, network, training_set, std::move(rows), random, context);
  history.training *= square(scale);
  history.validation *= square(scale);
  return {rescaling, network.copy_weights(), options.activation, classes, level,
          scale,     std::move(history)};
}

template <class E, class Y>
struct MlpTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities{.weights = true};

  static void validate_options(const E& options, const FitContext& context) {
    check_mlp_options(context.caller_name, options);
    check_validation_splitter(context.caller_name, options);
  }

  static MlpModel<Y> fit(const E& options, const DatasetView<Y>& dataset,
                         const FitContext& context) {
    return fit_mlp(options, dataset.features, dataset.response, context);
  }
};

}  // namespace statlearn::detail
