// Run by mpirun on any number of ranks. A check must not end a test early, or the other ranks would
// wait.
#include <statlearn/distributed.hpp>

#include "support/support.hpp"

namespace ranks_test {

const Ranks& get_world() {
  static const Ranks ranks;
  return ranks;
}

bool is_last() { return get_world().rank() + 1 == get_world().size(); }

/// This rank's rows. Of three ranks the first has none.
template <class Y>
Sample<Y> get_local_rows(const Matrix& X, const Y& y) {
  const Index nonempty_rank_count = std::min<Index>(get_world().size(), 2);
  const Index index = get_world().rank() - (get_world().size() - nonempty_rank_count);
  if (index < 0) return {};
  const Index first = index * X.rows() / 3;
  const Index count = is_last() ? X.rows() - first : X.rows() / 3;
  return {X.middleRows(first, count), y.segment(first, count)};
}

template <class E, class Y>
double measure_distributed_error(const E& estimator, const Matrix& X, const Y& y) {
  const Sample<Y> local = get_local_rows(X, y);
  return max_relative_error(compute_output(fit(get_world(), estimator, local.X, local.y), X),
                            compute_output(estimator.fit(X, y), X));
}

TEST_CASE("Fits over the ranks equal those on all the rows", "[distributed]") {
  auto [X, y] = make_linear_sample({.row_count = 600});
  X.col(0) = add_offset(X.col(0), 1.7e9);
  CHECK(measure_distributed_error(LeastSquares{}, X, y) < 1e-10);
  FoldedMoments folded(3);
  const Sample<Vector> local = get_local_rows(X, y);
  folded.add(local.X, local.y);
  CHECK(max_relative_error(LeastSquares{}.fit(all_reduce(get_world(), folded).total()).predict(X),
                           LeastSquares{}.fit(X, y).predict(X)) < 1e-10);

  const Vector counts = (y / 2).array().exp().round();
  const Glm poisson{.family = Family::poisson, .offset_column = 3};
  CHECK(measure_distributed_error(poisson, X, counts) < 1e-10);
  CHECK(measure_distributed_error(Glm{.family = Family::poisson, .offset_column = 0},
                                  Matrix(X.col(3)), counts) < 1e-10);
  CHECK(measure_distributed_error(Glm{Family::gamma, Link::log, 2, false}, Matrix(X.rightCols(3)),
                                  Vector(y.cwiseAbs())) < 1e-10);
  const Sample<Vector> part = get_local_rows(X, counts);
  CHECK(max_relative_error(
            fit(get_world(), poisson, part.X, part.y, Vector(part.y.array() + 1)).log_likelihood(),
            poisson.fit(X, counts, Vector(counts.array() + 1)).log_likelihood()) < 1e-10);
  // Relative weights are rescaled by their mean over all the ranks.
  const Glm penalized{.family = Family::poisson, .lambda = 50};
  const auto get_weights = [](const Vector& response) -> Vector {
    return (response.array() + 1) / 1000;
  };
  CHECK(
      max_relative_error(fit(get_world(), penalized, part.X, part.y, get_weights(part.y)).slopes(),
                         penalized.fit(X, counts, get_weights(counts)).slopes()) < 1e-9);

  auto classes = make_class_sample({.row_count = 600});
  classes.y.head(200).setConstant(2);  // One rank sees one class.
  classes.X = join_columns({classes.X, classes.X.col(0) - classes.X.col(1)});
  CHECK(measure_distributed_error(Logistic{}, classes.X, classes.y) < 1e-10);
  const Sample<Labels> separated = get_local_rows(X, Labels((X.col(1).array() > 0).cast<int>()));
  CHECK(fit(get_world(), Logistic{}, separated.X, separated.y).separated());
}

TEST_CASE("Fits over the ranks on the published data", "[distributed][data]") {
  const auto [X, y] = read_spam_split().train;
  CHECK(measure_distributed_error(Logistic{}, X, y) < 1e-10);
  const Table prostate = read_dataset("prostate");
  CHECK(measure_distributed_error(LeastSquares{}, prostate.matrix(prostate.names_except({"lpsa"})),
                                  prostate.vector("lpsa")) < 1e-10);
}

/// Counts its fits.
struct CountedLine {
  std::atomic<int>* fits;
  [[nodiscard]] UserLine::Model fit(const Matrix& X, const Vector& y) const {
    ++*fits;
    return UserLine{}.fit(X, y);
  }
};

TEST_CASE("The tools share their fits, and give the same bits", "[distributed]") {
  const auto [X, y] = make_linear_sample({.row_count = 3000});
  std::atomic<int> fits = 0;
  const auto shared = cross_validate(get_world(), CountedLine{&fits}, X, y, KFold{6});
  CHECK(fits == 6 / get_world().size());
  CHECK(shared.refit_count == 6);
  const auto alone = cross_validate(CountedLine{&fits}, X, y, KFold{6});
  CHECK((shared.predictions == alone.predictions && shared.fold_errors == alone.fold_errors &&
         shared.standard_error == alone.standard_error));
  for (const Index folds : {5, 3000}) {
    CHECK(cross_validate(get_world(), LeastSquares{}, X, y, KFold{folds}).predictions ==
          cross_validate(LeastSquares{}, X, y, KFold{folds}).predictions);
    CHECK(cross_validate(get_world(), LeastSquares{}, X, y, KFold{folds}).refit_count == 0);
    const std::vector<LeastSquares> both{{true}, {false}};
    CHECK(tune(get_world(), both, X, y, KFold{folds}).standard_errors ==
          tune(both, X, y, KFold{folds}).standard_errors);
  }
  const auto classes = make_class_sample();
  CHECK(cross_validate(get_world(), Logistic{}, classes.X, classes.y, KFold{2}, LogLoss{})
            .fold_errors ==
        cross_validate(Logistic{}, classes.X, classes.y, KFold{2}, LogLoss{}).fold_errors);

  const auto mean = [](const Vector& values) { return values.mean(); };
  CHECK(bootstrap(get_world(), mean, y, {.replicates = 50}).replicates ==
        bootstrap(mean, y, {.replicates = 50}).replicates);
  const RegressionPopulation curve{[](Index n, Random& random) { return random.normal(n, 1); },
                                   [](const Matrix& x) -> Vector { return x.cwiseAbs(); }};
  CHECK(bias_variance(get_world(), LeastSquares{}, curve, {.replicates = 40}).points.variance ==
        bias_variance(LeastSquares{}, curve, {.replicates = 40}).points.variance);
  const MixturePopulation mixture{column({0, 1}), labels({0, 1})};
  CHECK(bias_variance(get_world(), Logistic{}, mixture, {.replicates = 9}).standard_error ==
        bias_variance(Logistic{}, mixture, {.replicates = 9}).standard_error);
}

TEST_CASE("An error on one rank is raised on all", "[distributed]") {
  auto data = make_class_sample();
  const std::string last = detail::join({"rank ", get_world().size() - 1, ": "});
  if (is_last()) data.X(5, 1) = not_a_number;
  CHECK_ERROR(InvalidInput, last + "Logistic::fit: X must be finite, got NaN at row 5",
              fit(get_world(), Logistic{}, data.X, data.y));
  CHECK_ERROR(InvalidInput, "no rank has any rows",
              fit(get_world(), Logistic{}, Matrix(), Labels()));
  CHECK_ERROR(FitError, last + "no file", get_world().together([] {
    if (is_last()) throw std::runtime_error("no file");
  }));

  const auto sample = make_linear_sample();
  const auto throwing_statistic = [](const Vector& values) {
    if (is_last() && values[0] == values[1]) throw FitError("repeated value");
    return values[0];
  };
  CHECK_ERROR(FitError, "repeated value", bootstrap(get_world(), throwing_statistic, sample.y));
  const Run run{.on_progress = [](Progress progress) { return !is_last() || progress.done == 0; }};
  CHECK_THROWS_AS(
      cross_validate(get_world(), LeastSquares{}, sample.X, sample.y, KFold{}, SquaredError{}, run),
      Cancelled);
  if (get_world().size() > 1) {
    CHECK_ERROR(InvalidInput, "or seeds",
                cross_validate(get_world(), LeastSquares{}, sample.X, sample.y,
                               KFold{5, get_world().rank()}));
    CHECK_ERROR(InvalidInput, "different data",
                cross_validate(get_world(), LeastSquares{}, add_offset(sample.X, is_last() ? 1 : 0),
                               sample.y, KFold{}));
    CHECK_ERROR(
        InvalidInput, "columns",
        fit(get_world(), LeastSquares{}, Matrix(sample.X.leftCols(is_last() ? 2 : 3)), sample.y));
  }
  CHECK(measure_distributed_error(LeastSquares{}, sample.X, sample.y) <
        1e-10);  // The ranks are still synchronized.
}

}  // namespace ranks_test
