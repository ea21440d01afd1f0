#include <sstream>

#include "support/support.hpp"

namespace metrics_test {

TEST_CASE("Losses have their textbook values", "[metrics]") {
  const Vector y = vec({1, 2, 6});
  const Vector predicted = vec({2, 2, 3});
  CHECK(max_relative_error(mean_squared_error(y, predicted), 10.0 / 3) < 1e-15);
  CHECK(max_relative_error(mean_loss(y, predicted, AbsoluteError{}), 4.0 / 3) < 1e-15);
  CHECK(max_relative_error(mean_loss(y, predicted, Pinball{.quantile = 0.9}), (0.1 + 2.7) / 3) <
        1e-15);
  CHECK(mean_loss(y, predicted, [](double truth, double guess) { return truth * guess; }) == 8);

  const Labels truth = labels({4, 4, 9, 9});
  CHECK(misclassification_rate(truth, labels({4, 9, 9, 9})) == 0.25);
  CHECK(mean_loss(truth, labels({4, 9, 9, 9}),
                  LossMatrix{Matrix{{0, 10}, {1, 0}}, labels({4, 9})}) == 2.5);
  const Matrix probabilities{{1, 0}, {0.5, 0.5}, {0.25, 0.75}, {1, 0}};
  CHECK(mean_loss(truth, probabilities, labels({4, 9}), Brier{}) == (0 + 0.5 + 0.125 + 2) / 4);
  CHECK(max_relative_error(mean_loss(truth, probabilities, labels({4, 9}), LogLoss{}),
                           -std::log(0.5 * 0.75 * 1e-15) / 4) < 1e-15);
}

TEST_CASE("Scores refuse bad input", "[metrics]") {
  CHECK_ERROR(InvalidInput, "2 rows but there are 1 predictions",
              mean_squared_error(vec({1, 2}), vec({1})));
  CHECK_ERROR(InvalidInput, "no rows", mean_squared_error(Vector(), Vector()));
  CHECK_ERROR(InvalidInput, "predicted must be finite, got NaN at row 1",
              mean_squared_error(vec({1, 2}), vec({1, not_a_number})));
  CHECK_ERROR(FitError, "the loss at row 0 is infinite",
              mean_squared_error(vec({1e200}), vec({0})));
  CHECK_ERROR(InvalidInput, "quantile must be between", mean_loss(vec({1}), vec({1}), Pinball{2}));
  CHECK_ERROR(InvalidInput, "label 2 is not one",
              mean_loss(labels({2}), labels({0}), LossMatrix{Matrix::Ones(2, 2)}));
  CHECK_ERROR(InvalidInput, "must name each",
              mean_loss(labels({2}), Matrix{{1, 0}}, labels({2}), Brier{}));
}

TEST_CASE("The confusion matrix has the truth in rows", "[metrics]") {
  std::ostringstream out;
  out << confusion_matrix(labels({4, 4, 4, 10}), labels({4, 10, -1, 10}));
  CHECK(out.str() ==
        "true \\ predicted  -1  4  10\n"
        "-1                 0  0   0\n"
        "4                  1  1   1\n"
        "10                 0  0   1\n");
}

}  // namespace metrics_test
