#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/linear/detail/left_out_step.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn::detail {

/// From the log odds of each class against the first, the probabilities of all. Log odds that are
/// not finite give NaN.
template <class = void>
void compute_class_probabilities(const Block& log_odds, const Block& scores) {
  for (Index i = 0; i < scores.rows; ++i) scores(i, 0) = 0 * log_odds(i, 0);
  for (Index k = 1; k < scores.cols; ++k)
    std::copy_n(log_odds.col(k - 1), scores.rows, scores.col(k));
  dispatch(SoftmaxKernel{scores});
}

template <class = void>
PaddedMatrix compute_class_probabilities(const Block& log_odds, Index classes) {
  PaddedMatrix scores(log_odds.rows, classes);
  compute_class_probabilities(log_odds, scores);
  return scores;
}

template <class = void>
Likelihood<> make_class_likelihood(const ClassCoding& coding, const SampleView& X,
                                   Communicator* communicator = nullptr) {
  Likelihood<> model{Family::binomial, Link::logit, Vector(X.rows()), X.weights};
  std::copy_n(coding.codes.data(), X.rows(), model.y.data());
  model.outputs = std::max<Index>(coding.classes.size() - 1, 1);
  set_null_model(model, communicator);
  return model;
}

template <class = void>
Predictions<Labels> make_class_predictions(const Labels& classes, const Matrix& log_odds) {
  Predictions<Labels> result{
      {},
      classes,
      to_matrix(compute_class_probabilities(to_padded_matrix(log_odds), classes.size()))};
  result.values = find_most_probable(classes, result.probabilities);
  return result;
}

template <class = void>
GlmFit fit_logistic(const DesignOptions& options, const SampleView& X, const ClassCoding& coding) {
  if (coding.classes.size() > 1) {
    return fit_glm(options, X, make_class_likelihood(coding, X, options.communicator));
  }
  const DesignMatrix<> design(options, X);
  return {design.map(to_matrix(PaddedMatrix::zero(design.size(), 1)))};
}

template <class = void>
Matrix predict_logistic_probabilities(const Affine& map, Index class_count, const SampleView& X) {
  constexpr std::string_view caller_name = "LogisticModel::probabilities";
  check_columns(caller_name, X, map.origin.size());
  Matrix result = allocate_matrix(caller_name, "the result", X.rows(), class_count);
  map_rows(caller_name, X, result, [&](const SampleView& block) {
    return compute_class_probabilities(apply(map, block), class_count);
  });
  return result;
}

template <class = void>
Labels predict_logistic_classes(const Affine& map, const Labels& classes, const SampleView& X) {
  return find_most_probable(classes, predict_logistic_probabilities(map, classes.size(), X));
}

STATLEARN_PRECOMPILED(void compute_class_probabilities<>(const Block&, const Block&));
STATLEARN_PRECOMPILED(PaddedMatrix compute_class_probabilities<>(const Block&, Index));
STATLEARN_PRECOMPILED(Likelihood<> make_class_likelihood<>(const ClassCoding&, const SampleView&,
                                                           Communicator*));
STATLEARN_PRECOMPILED(Predictions<Labels> make_class_predictions<>(const Labels&, const Matrix&));
STATLEARN_PRECOMPILED(GlmFit fit_logistic<>(const DesignOptions&, const SampleView&,
                                            const ClassCoding&));
STATLEARN_PRECOMPILED(Matrix predict_logistic_probabilities<>(const Affine&, Index,
                                                              const SampleView&));
STATLEARN_PRECOMPILED(Labels predict_logistic_classes<>(const Affine&, const Labels&,
                                                        const SampleView&));

}  // namespace statlearn::detail
