// Shortcuts equal refitting, over random combinations of awkward data, weights and splits.
// STATLEARN_PROPERTY_CASES sets the number of cases, for a longer search.
#include "support/support.hpp"

namespace shortcut_property_test {

struct ListedSplits {
  std::vector<Split> splits;
  [[nodiscard]] const std::vector<Split>& split(const Response auto& /*y*/) const { return splits; }
};

struct Case {
  Matrix X = {};
  Vector y = {};
  Labels classes = {};
  Vector weights = {};
  FixedFolds folds = {};
  ListedSplits listed = {};  ///< If not empty, these are used and not the folds.
  std::string description = {};
};

void perturb_columns(Case& data, Random& random) {
  Matrix& X = data.X;
  const Index n = X.rows();
  const Index last = X.cols() - 1;
  const auto maybe = [&](const char* name) {
    const bool chosen = random.below(5) == 0;
    if (chosen) data.description += name;
    return chosen;
  };
  if (maybe("binary ")) X.col(0) = (X.col(0).array() > 0.5).cast<double>();
  if (maybe("dependent ")) X.col(last) = X.col(0) + 2 * X.col(1);
  if (maybe("indicators ")) {
    X.col(0) = (X.col(1).array() > 0).cast<double>();
    X.col(1) = 1 - X.col(0).array();
    X(0, 0) = X(0, 1) = 0;
  }
  if (maybe("constant ")) X.col(random.below(X.cols())).setConstant(0.1);
  if (maybe("singleton ")) X.col(last) = Vector::Unit(n, random.below(3));
  if (maybe("flat in a class ")) X.col(1).array() *= data.classes.array().min(1).cast<double>();
  if (maybe("outlier ")) {
    const Index j = random.below(2) == 0 ? last : 0;
    const Index i = random.below(3);
    X(i, j) = std::pow(10.0, 4 + random.below(6)) - 1;
  }
  if (maybe("repeated x ")) X.row(3) = X.row(4);
  if (maybe("offset ")) X.col(random.below(X.cols())).array() += 1e6;
  if (maybe("units ")) X.col(random.below(X.cols())) *= 1e-3;
  if (maybe("rare class ")) data.classes.head(1 + random.below(2)).setConstant(7);
}

Case draw_case(Index index) {
  Random random(15, index);
  const Index n = 24 + random.below(20);
  Case data{.X = random.normal(n, 3 + index % 4 / 2)};
  data.y = data.X.col(0) + random.normal(n, 1);
  data.classes = (data.y.array() > 0).cast<int>();
  perturb_columns(data, random);

  data.weights = (4 * random.uniform(n, 1)).array().floor();
  if (random.below(2) == 0) data.weights.array() *= random.uniform(n, 1).array() * 0.1;
  data.weights.head(random.below(4)).setZero();

  const Index kind = random.below(5);
  data.description += detail::join({"splits ", kind});
  const Seed seed = random.bits();
  const Labels groups = (12 * random.uniform(n, 1)).cast<int>();
  const auto list_splits = [&](const auto& splitter) {
    for (const Split& split : splitter.split(data.y)) data.listed.splits.push_back(split);
  };
  if (kind == 0) data.folds = {KFold{5, seed}.split(data.y).fold_of_row()};
  if (kind == 1) data.folds = {LeaveOneOut{}.split(data.y).fold_of_row()};
  if (kind == 2) data.folds = {GroupKFold{groups, 4, seed}.split(data.y).fold_of_row()};
  if (kind == 3) list_splits(repeated(Holdout{.seed = seed}, 2));
  if (kind == 4) list_splits(TimeSeriesSplit{.folds = 2, .test_size = 4});
  return data;
}

/// A loss that tells every prediction apart, and that an extrapolation cannot dominate.
struct CompressedPrediction {
  double operator()(double /*truth*/, double predicted) const { return std::asinh(predicted); }
};

template <class Y>
using ProbeLoss =
    std::conditional_t<std::same_as<Y, Labels>, TrueProbability, CompressedPrediction>;

/// The mean of that loss on each split, from public fits to copies of the training rows.
template <class E, class Y>
Vector compute_by_refitting(const E& estimator, const Matrix& X, const Y& y,
                            const std::vector<Split>& splits) {
  Vector means = Vector::Zero(std::ssize(splits));
  for (Index s = 0; s < means.size(); ++s) {
    const auto& [train, test] = splits[s];
    const auto model = detail::select_rows(estimator, train)
                           .fit(take_rows(X, train), detail::select_entries(y, train));
    const Matrix outputs = compute_output(model, take_rows(X, test));
    for (Index i = 0; i < outputs.rows(); ++i) {
      if constexpr (std::same_as<Y, Labels>) {
        const Index k = detail::find_class_index(model.classes(), y[test[i]]);
        means[s] += k < 0 ? 0 : outputs(i, k);
      } else {
        means[s] += std::asinh(outputs(i, 0));
      }
    }
    means[s] /= static_cast<double>(outputs.rows());
  }
  return means;
}

/// For each estimator, the number of cases that had an answer and needed no refit.
using ShortcutCounts = std::map<std::string, Index>;

template <class E, class Y>
void check_case(const char* name, const E& estimator, const Case& data, const Y& y,
                ShortcutCounts& counts) {
  std::vector<Split> splits = data.listed.splits;
  if (splits.empty()) {
    for (const Split& split : data.folds.split(y)) splits.push_back(split);
  }
  Vector expected;
  CrossValidation<Y> actual;
  const std::string expected_error =
      capture_error([&] { expected = compute_by_refitting(estimator, data.X, y, splits); });
  const std::string actual_error = capture_error([&] {
    actual = data.listed.splits.empty()
                 ? cross_validate(estimator, data.X, y, data.folds, ProbeLoss<Y>{})
                 : cross_validate(estimator, data.X, y, data.listed, ProbeLoss<Y>{});
  });
  CAPTURE(name, expected_error, actual_error);
  CHECK((expected_error == "nothing") == (actual_error == "nothing"));
  if (expected_error != "nothing" || actual_error != "nothing") return;
  CHECK((actual.fold_errors - expected).cwiseAbs().maxCoeff() < 1e-6);
  counts[name] += actual.refit_count == 0 ? 1 : 0;
}

TEST_CASE("Shortcuts equal refitting on random awkward cases", "[assess][long]") {
  const char* requested = std::getenv("STATLEARN_PROPERTY_CASES");
  const Index case_count = requested != nullptr ? std::stol(requested) : 150;
  ShortcutCounts counts;
  ShortcutCounts outer_counts;  // These refit on the outside, and take shortcuts inside.
  for (Index index = 0; index < case_count; ++index) {
    const Case data = draw_case(index);
    CAPTURE(index, data.description);
    const auto check_regressor = [&](const char* name, const auto& estimator) {
      check_case(name, estimator, data, data.y, counts);
    };
    const auto check_classifier = [&](const char* name, const auto& estimator) {
      check_case(name, estimator, data, data.classes, counts);
    };
    const Vector& w = data.weights;
    const Ridge ridge{index % 3 == 0 ? 2.0 : 0.0};
    const Polynomial powers{.degree = 2 + index % 2};
    check_regressor("Ridge", ridge);
    check_regressor("weighted Ridge", weighted(ridge, w));
    check_regressor("Standardize, Ridge", pipeline(Standardize{}, ridge));
    check_regressor("weighted (Standardize, Ridge)", weighted(pipeline(Standardize{}, ridge), w));
    check_regressor("Standardize, weighted Ridge", pipeline(Standardize{}, weighted(ridge, w)));
    check_regressor("Polynomial, Ridge", pipeline(powers, ridge));
    check_regressor("weighted (Polynomial, Ridge)", weighted(pipeline(powers, ridge), w));
    check_regressor("weighted (Standardize, ElasticNet)",
                    weighted(pipeline(Standardize{}, ElasticNet{0.1}), w));
    check_regressor("KnnRegressor", KnnRegressor{3});
    const double shrinkage = index % 3 == 0 ? 0.3 : 0;
    check_classifier("Standardize, Lda", pipeline(Standardize{}, Lda{shrinkage}));
    check_classifier("weighted Lda", weighted(Lda{shrinkage}, w));
    check_classifier("weighted Qda", weighted(Qda{shrinkage}, w));
    check_classifier("NaiveBayes", NaiveBayes{});
    check_classifier("weighted NaiveBayes", weighted(NaiveBayes{}, w));
    if (index % 5 != 0) continue;
    const std::vector<Ridge> candidates{{0.1}, {100}};
    check_case("tuned", weighted(tuned(candidates, LeaveOneOut{}), w), data, data.y, outer_counts);
    check_case("calibrated", weighted(calibrated(NaiveBayes{}), w), data, data.classes,
               outer_counts);
  }
  for (const auto& [name, count] : counts) {
    CAPTURE(name);
    CHECK(count > case_count / 20);
  }
  CHECK(outer_counts.size() == 2);
}

TEST_CASE("A shortcut refines slopes of least norm that cancel", "[assess]") {
  // A column with the values 0, 1 and 1e8 has dependent powers, whose slopes are about 1e7.
  const Case data = draw_case(18119);
  ShortcutCounts counts;
  check_case("Polynomial, Ridge", pipeline(Polynomial{.degree = 3}, Ridge{0}), data, data.y,
             counts);
  CHECK(counts.size() == 1);
}

}  // namespace shortcut_property_test
