#include <memory>

#include <statlearn/testing.hpp>

#include "protocol/offset_estimator.hpp"

namespace protocol_test {

enum class Defect : char {
  none,
  unrepeatable,
  refers_to_features,
  refers_to_response,
  changes_when_used,
  centres_batch,
  uses_thread_count,
  drops_prediction,
  throws,
  uses_first_row,
  ignores_weights,
  negative_probability,
  unnormalized,
  unsorted_classes,
};

/// Predicts the mean of y.
struct MeanRegressor {
  Defect defect = Defect::none;

  struct Model {
    Defect defect;
    double mean;
    const Matrix* features;
    const Vector* response;
    std::shared_ptr<int> call_count = std::make_shared<int>(0);

    [[nodiscard]] Vector predict(const Matrix& X) const {
      double value = mean;
      if (defect == Defect::refers_to_features) value += features->mean();
      if (defect == Defect::refers_to_response) value = response->mean();
      if (defect == Defect::changes_when_used) value += (*call_count)++;
      if (defect == Defect::centres_batch) value -= X.mean();
      return Vector::Constant(X.rows() - (defect == Defect::drops_prediction ? 1 : 0), value);
    }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y) const {
    return fit(X, y, Vector::Ones(y.size()));
  }

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y, const Vector& weights) const {
    static std::atomic<int> fit_count = 0;
    double mean = defect == Defect::ignores_weights ? y.mean() : y.dot(weights) / weights.sum();
    if (defect == Defect::unrepeatable) mean += ++fit_count;
    if (defect == Defect::uses_first_row) mean += X(0, 0);
    if (defect == Defect::throws) throw std::logic_error("not implemented");
#ifdef _OPENMP
    if (defect == Defect::uses_thread_count) mean += omp_get_max_threads();
#endif
    return {defect, mean, &X, &y};
  }
};

/// Gives each class the same probability.
struct UniformClassifier {
  Defect defect = Defect::none;

  struct Model {
    Defect defect;
    Labels sorted_classes;

    [[nodiscard]] Labels classes() const {
      return defect == Defect::unsorted_classes ? Labels(sorted_classes.reverse()) : sorted_classes;
    }
    [[nodiscard]] Labels predict(const Matrix& X) const {
      return Labels::Constant(X.rows(), sorted_classes[0]);
    }
    [[nodiscard]] Matrix probabilities(const Matrix& X) const {
      const Index class_count = sorted_classes.size();
      Matrix result = Matrix::Constant(X.rows(), class_count, 1.0 / class_count);
      if (defect == Defect::unnormalized) result.setConstant(0.5);
      if (defect == Defect::negative_probability) result.rowwise() = Eigen::RowVector3d(-1, 1, 1);
      return result;
    }
  };

  [[nodiscard]] Model fit(const Matrix& /*X*/, const Labels& y) const {
    return {defect, detail::encode_classes(y).classes};
  }
};

/// Subtracts the column means.
struct CentringTransformer {
  Defect defect = Defect::none;

  struct Model {
    Defect defect;
    Eigen::RowVectorXd means;
    [[nodiscard]] Matrix transform(const Matrix& X) const {
      if (defect == Defect::centres_batch) return X.rowwise() - X.colwise().mean();
      return X.rowwise() - means;
    }
  };

  [[nodiscard]] Model fit(const Matrix& X) const { return {defect, X.colwise().mean()}; }
};

/// The message of the ConformanceError, or "" if the estimator passes.
template <class E>
std::string list_failures(const E& estimator, const CheckOptions& options = {}) {
  try {
    check_estimator(estimator, options);
  } catch (const ConformanceError& error) {
    return error.what();
  }
  return "";
}

void check_failure(const std::string& failures, const std::string& line_start) {
  check_message(failures, "check_estimator: ", "\n  " + line_start);
}

TEST_CASE("check_estimator passes a user's correct estimators", "[protocol]") {
  CHECK_NOTHROW(check_estimator(UserLine{}));
  CHECK_NOTHROW(check_estimator(UniformClassifier{}));
  CHECK_NOTHROW(check_estimator(UniformClassifier{}, {.column_count = 1, .classes = {0, 1}}));
  CHECK_NOTHROW(check_estimator(CentringTransformer{}));
  CHECK_NOTHROW(check_estimator(CentringTransformer{},
                                {.invariances = {.scaling = Scaling::common, .scaling_power = 1}}));
  CHECK_NOTHROW(
      check_estimator(MeanRegressor{}, {.invariances = {true, Scaling::by_column, true, true},
                                        .weights = {.repeat_rows = true, .rescaled = true}}));
  CHECK_NOTHROW(check_estimator(
      Offset<true>{},
      {.required_shortcuts = Shortcuts::both, .weights = {.required_shortcuts = Shortcuts::both}}));
}

TEST_CASE("check_estimator finds each defect of a model by default", "[protocol]") {
  using enum Defect;
  check_failure(list_failures(MeanRegressor{unrepeatable}), "repeatability: a second fit");
  check_failure(list_failures(MeanRegressor{refers_to_features}), "data ownership: predict after");
  check_failure(list_failures(MeanRegressor{refers_to_response}), "data ownership: predict after");
  check_failure(list_failures(MeanRegressor{changes_when_used}), "immutability: predict after");
  check_failure(list_failures(MeanRegressor{centres_batch}), "row independence: predict of row 5");
  check_failure(list_failures(CentringTransformer{centres_batch}),
                "row independence: transform of row 5");
  check_failure(list_failures(MeanRegressor{drops_prediction}),
                "repeatability: unexpected exception: predict gave 79 rows for 80");
  check_failure(list_failures(MeanRegressor{throws}),
                "repeatability: unexpected exception: not implemented");
  check_failure(list_failures(UniformClassifier{negative_probability}),
                "probabilities: each must be >= 0, got -1");
  check_failure(list_failures(UniformClassifier{unsorted_classes}),
                "probabilities: classes(): got 7, expected -3");
  CHECK(list_failures(UniformClassifier{unnormalized}) ==
        "check_estimator: 1 failure\n  probabilities: the sum of a row: got 1.5, expected 1 at row "
        "0, column 0 (relative error 0.5, tolerance 1e-10)");
  if (has_threads) check_failure(list_failures(MeanRegressor{uses_thread_count}), "thread count: ");
}

TEST_CASE("check_estimator finds a shortcut that is wrong or did not run", "[protocol]") {
  const std::string wrong = list_failures(Offset<true>{.fault = Fault::wrong_values});
  check_failure(wrong, "shortcut: 5-fold predict differs from refitting");
  check_failure(wrong, "shortcut: leave-one-out predict differs from refitting");
  check_failure(wrong, "weighted shortcut: 5-fold predict differs from refitting");
  const Offset<true> declining{.fault = Fault::declines};
  CHECK_NOTHROW(check_estimator(declining));
  CHECK(list_failures(declining, {.required_shortcuts = Shortcuts::k_fold}) ==
        "check_estimator: 1 failure\n  shortcut: 5-fold predict did not use the shortcut: "
        "refit_count is 5, expected 0");
  check_failure(
      list_failures(declining, {.weights = {.required_shortcuts = Shortcuts::leave_one_out}}),
      "weighted shortcut: leave-one-out predict did not use the shortcut");
}

TEST_CASE("check_estimator makes the stricter checks only on request", "[protocol]") {
  const MeanRegressor order_dependent{Defect::uses_first_row};
  CHECK_NOTHROW(check_estimator(order_dependent));
  const std::string failures =
      list_failures(order_dependent, {.invariances = {true, Scaling::by_column, true, true}});
  for (const char* subject : {"X + 1.7e9", "X * 1e-30", "X * 1e+30", "a factor for each column",
                              "the training rows reversed", "1e6 y + 1e7"}) {
    check_failure(failures, detail::join({"invariance: ", subject}));
  }

  const MeanRegressor unweighted{Defect::ignores_weights};
  CHECK_NOTHROW(check_estimator(unweighted));
  check_failure(list_failures(unweighted, {.weights = {.repeat_rows = true}}),
                "weights: whole weights against repeated rows");
  check_failure(list_failures(UserLine{}, {.weights = {.rescaled = true}}),
                "weights: the estimator has no fit(X, y, weights)");

  const std::string unvalidated =
      list_failures(UniformClassifier{}, {.input_validation = InputValidation::finite});
  check_failure(
      unvalidated,
      "input validation: fit: expected InvalidInput with \"no columns\", got no exception");
  check_failure(unvalidated, "input validation: predict with inf in X: expected InvalidInput");
}

TEST_CASE("check_estimator validates its options", "[protocol]") {
  CHECK_ERROR(InvalidInput, "column_count must be",
              check_estimator(UserLine{}, {.column_count = 0}));
  CHECK_ERROR(InvalidInput, "classes must have 2 to 8 labels, got 1",
              check_estimator(UniformClassifier{}, {.classes = {1}}));
  CHECK_ERROR(InvalidInput, "classes must be increasing, got 0 after 1",
              check_estimator(UniformClassifier{}, {.classes = {1, 0}}));
}

}  // namespace protocol_test
