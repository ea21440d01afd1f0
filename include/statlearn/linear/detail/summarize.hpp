#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/inference.hpp>
#include <statlearn/linear/glm.hpp>
#include <statlearn/linear/least_squares.hpp>
#include <statlearn/linear/logistic.hpp>

namespace statlearn::detail {

template <class E>
concept HasSummary =
    std::same_as<E, LeastSquares> || std::same_as<E, Glm> || std::same_as<E, Logistic>;

template <class E>
using SummaryResponse = std::conditional_t<std::same_as<E, Logistic>, Labels, Vector>;

template <HasSummary E>
Specification make_specification(const E& estimator, const SampleView& X,
                                 const SummaryResponse<E>& y) {
  constexpr std::string_view caller_name = "summary";
  if constexpr (!std::same_as<E, LeastSquares>) {
    if (estimator.lambda != 0) {
      fail<InvalidInput>({caller_name,
                          ": a penalty biases the estimates, so these tests do not hold; set "
                          "lambda to 0, or use bootstrap"});
    }
  }
  if constexpr (std::same_as<E, Glm>) {
    auto likelihood = make_glm_likelihood(estimator_name<Glm>, estimator.family, estimator.link,
                                          estimator.offset_column,
                                          {X, copy_training_response<Vector>(caller_name, X, y)});
    return {std::move(likelihood), estimator.intercept,
            list_free_columns(X.cols(), estimator.offset_column), estimator.offset_column};
  } else if constexpr (std::same_as<E, Logistic>) {
    const ClassCoding coding = encode_classes(copy_training_response<Labels>(caller_name, X, y));
    check_at_least(caller_name, "the number of classes", coding.classes.size(), 2);
    return {make_class_likelihood(coding, X),
            estimator.intercept,
            make_sequence(0, X.cols()),
            {},
            coding.classes};
  } else {
    Likelihood<> likelihood{.y = copy_training_response<Vector>(caller_name, X, y),
                            .weights = X.weights};
    set_null_model(likelihood, nullptr);
    return {std::move(likelihood), estimator.intercept, make_sequence(0, X.cols())};
  }
}

template <HasSummary E>
Summary summarize(const E& estimator, const SampleView& data, const SummaryResponse<E>& y,
                  const SummaryOptions& options) {
  check_summary_options(options, data.rows(), data.cols());
  // With no columns, a constant one is substituted while the response is checked.
  const double zero = 0;
  const SampleView constant =
      data.with_columns({.values = &zero, .row_count = data.rows(), .column_count = 1});
  Specification model = make_specification(estimator, data.cols() > 0 ? data : constant, y);
  if (data.cols() == 0) model = {model.likelihood, model.intercept, {}, {}, model.classes};
  model.weight_totals = sum_weights(data.weights, data.rows());
  return run_inference(model, data, options);
}

STATLEARN_PRECOMPILED(Summary summarize(const LeastSquares&, const SampleView&, const Vector&,
                                        const SummaryOptions&));
STATLEARN_PRECOMPILED(Summary summarize(const Glm&, const SampleView&, const Vector&,
                                        const SummaryOptions&));
STATLEARN_PRECOMPILED(Summary summarize(const Logistic&, const SampleView&, const Labels&,
                                        const SummaryOptions&));

}  // namespace statlearn::detail
