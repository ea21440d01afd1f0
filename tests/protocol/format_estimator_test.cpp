#include "support/support.hpp"

namespace format_estimator_test {

using detail::format_estimator;

TEST_CASE("An estimator prints the options that differ from their defaults", "[format]") {
  CHECK(format_estimator(KnnClassifier{.k = 5}) == "KnnClassifier{}");
  CHECK(format_estimator(KnnClassifier{.k = 7, .distance = Distance::manhattan}) ==
        "KnnClassifier{.k = 7, .distance = Distance::manhattan}");
  CHECK(format_estimator(Ridge{0.1, false}) == "Ridge{.lambda = 0.1, .intercept = false}");
  CHECK(format_estimator(Ridge{0.1 + 0.2}) == "Ridge{.lambda = 0.30000000000000004}");
  CHECK(format_estimator(KFold{.seed = ~std::uint64_t{0}}) ==
        "KFold{.seed = 18446744073709551615}");
  CHECK(format_estimator(MlpRegressor{.hidden = {8, 4}, .patience = {}}) ==
        "MlpRegressor{.hidden = {8, 4}, .patience = std::nullopt}");
  CHECK(format_estimator(Additive{{Loess{}, Category{}}}) ==
        "Additive{.smoothers = {Loess{}, Category{}}}");
  CHECK(format_estimator(Impute{static_cast<Average>(9)}) == "Impute{.average = Average(9)}");
}

TEST_CASE("Long lists, matrices and functions are abbreviated", "[format]") {
  CHECK(format_estimator(Lda{.priors = vec({0.25, 0.75})}) == "Lda{.priors = {0.25, 0.75}}");
  CHECK(format_estimator(FixedFolds{Labels::Zero(9)}) == "FixedFolds{.fold_of_row = {9 values}}");
  CHECK(format_estimator(KMeans{.start = Matrix::Zero(2, 3)}) == "KMeans{.start = {2 x 3 matrix}}");
  const auto kernel = [](const KernelRow& x, const KernelRow& z) { return x[0] * z[0]; };
  CHECK(format_estimator(SvmClassifier{.kernel = kernel, .class_weights = {{1, 2.5}}}) ==
        "SvmClassifier{.kernel = <function>, .class_weights = {{1, 2.5}}}");
}

TEST_CASE("A wrapper prints as the call that makes it", "[format]") {
  CHECK(format_estimator(pipeline(Impute{}, Standardize{}, Logistic{.lambda = 1})) ==
        "pipeline(Impute{}, Standardize{}, Logistic{.lambda = 1})");
  CHECK(format_estimator(tuned(std::vector<Ridge>(20), KFold{.folds = 5})) ==
        "tuned(20 candidates, KFold{.folds = 5})");
  const auto loss = [](double truth, double predicted) { return truth - predicted; };
  CHECK(format_estimator(tuned(std::vector<Ridge>(1), KFold{}, loss)) ==
        "tuned(1 candidate, KFold{}, <function>)");
  CHECK(format_estimator(calibrated(SvmClassifier{})) == "calibrated(SvmClassifier{})");
  CHECK(format_estimator(weighted(Ridge{}, vec({1, 2}))) == "weighted(Ridge{}, {1, 2})");
  CHECK(format_estimator(weighted(ZeroOne{}, vec({1, 2}))) == "weighted(ZeroOne{}, {1, 2})");
  CHECK(format_estimator(self_training(Lda{}, Matrix(Matrix::Zero(4, 2)), {.rounds = 3})) ==
        "self_training(Lda{}, {4 x 2 matrix}, {.rounds = 3})");
}

struct Unlisted {
  double width = 1;
};

struct Listed {
  double width = 1;
  std::string label = "a";

  static constexpr auto list_options(auto visit) {
    return visit("width", &Listed::width, "label", &Listed::label);
  }
};

struct Streamed : Listed {
  friend std::ostream& operator<<(std::ostream& out, const Streamed& value) {
    return out << "width " << value.width;
  }
};

TEST_CASE("A user's type prints by its operator, its list or its name", "[format]") {
  CHECK(format_estimator(Streamed{{2}}) == "width 2");
  CHECK(format_estimator(Listed{.label = "b"}) == R"(Listed{.label = "b"})");
  CHECK(format_estimator(Unlisted{2}) == "Unlisted");
}

TEST_CASE("A tuning prints the candidates' names last, aligned left", "[format]") {
  std::ostringstream out;
  out << Tuning{.errors = vec({1.5, 2, 10}),
                .standard_errors = vec({1, 1, 1}),
                .within_one_se = {0, 1},
                .names = {"Ridge{}", "pipeline(Standardize{}, Lasso{})", "Loess{}"}};
  CHECK(out.str() ==
        "candidate  error  standard error               estimator\n"
        "0            1.5               1         best  Ridge{}\n"
        "1              2               1  within 1 SE  pipeline(Standardize{}, Lasso{})\n"
        "2             10               1               Loess{}\n");
}

}  // namespace format_estimator_test
