#include "support/support.hpp"

namespace glm_published_test {

Matrix make_design_matrix(const Table& table, const Table::Names& columns) {
  return Design{columns}.fit(table).matrix(table);
}

TEST_CASE("South African heart: logistic regression", "[glm][data]") {
  const Table heart = read_dataset("saheart");
  const Summary s = summary(
      Logistic{},
      make_design_matrix(heart, {"sbp", "tobacco", "ldl", "famhist", "obesity", "alcohol", "age"}),
      heart.labels("chd"));
  CHECK(max_entrywise_error(s.estimates, vec({-4.129599730, 0.005760676691, 0.07952563069,
                                              0.1847793340, 0.9391854892, -0.03454343376,
                                              0.0006065017264, 0.04254120986})) < 1e-9);
  CHECK(max_entrywise_error(s.standard_errors,
                            vec({0.96418718, 0.0056326698, 0.026215303, 0.057412392, 0.22487371,
                                 0.029105773, 0.0044550570, 0.010175349})) < 1e-7);
  CHECK(max_relative_error(s.deviance, 483.1740324) < 1e-9);
}

TEST_CASE("Default: logistic regression at two thresholds", "[glm][data]") {
  const Table credit = read_dataset("default");
  const Matrix X = make_design_matrix(credit, {"balance", "income", "student"});
  const Labels y = credit.labels("default");
  const LogisticModel model = Logistic{}.fit(X, y);
  CHECK(max_relative_error(model.intercept(), -10.86904521) < 1e-9);
  CHECK(max_entrywise_error(model.slopes(), vec({0.005736505266, 3.033450119e-06, -0.6467758082})) <
        1e-9);
  CHECK(max_relative_error(model.deviance(), 1571.544828) < 1e-9);
  const auto counts = [&](const Labels& predicted) {
    Labels cells = Labels::Zero(4);
    for (Index i = 0; i < y.size(); ++i) ++cells[2 * y[i] + predicted[i]];
    return cells;
  };
  CHECK(counts(model.predict(X)) == labels({9627, 40, 228, 105}));
  CHECK(counts((model.probabilities(X).col(1).array() > 0.2).cast<int>()) ==
        labels({9390, 277, 130, 203}));
}

TEST_CASE("Bikeshare: Poisson regression", "[glm][data]") {
  const Table bikes = read_dataset("bikeshare");
  const Labels weather =
      bikes.labels("weathersit");  // In sorted order, heavy rain is before light.
  Matrix X = bikes.matrix({"workingday", "temp"});
  for (const int level : {1, 3, 2})
    X = join_columns({X, (weather.array() == level).cast<double>()});
  for (const Labels& codes : {bikes.labels("mnth"), bikes.labels("hr")}) {
    for (int level = 1; level <= codes.maxCoeff(); ++level) {
      X = join_columns(
          {X, (codes.array() == level).cast<double>() - (codes.array() == 0).cast<double>()});
    }
  }
  const Summary s = summary(Glm{.family = Family::poisson}, X, bikes.vector("bikers"));
  CHECK(max_entrywise_error(s.estimates.head(6),
                            vec({4.118244646, 0.01466533551, 0.7852919448, -0.07523132256,
                                 -0.5757999722, -0.9262866501})) < 1e-9);
  CHECK(max_entrywise_error(s.standard_errors.head(6),
                            vec({0.0060211467, 0.0019547896, 0.011475132, 0.0021788252,
                                 0.0040576513, 0.16678156})) < 1e-7);
  CHECK(max_entrywise_error(vec({s.deviance, s.residual_degrees_of_freedom, s.null_deviance}),
                            vec({228040.9867, 8605, 1052921.145})) < 1e-9);
}

TEST_CASE("Vowel: multinomial regression", "[glm][data]") {
  const Table train = read_dataset("vowel_train");
  const Table test = read_dataset("vowel_test");
  const Table::Names columns = train.names_except({"y"});
  const LogisticModel model = Logistic{}.fit(train.matrix(columns), train.labels("y"));
  CHECK(max_relative_error(model.deviance(), 676.9978481) < 1e-9);
  CHECK(count_mismatches(train.labels("y"), model.predict(train.matrix(columns))) == 118);
  CHECK(count_mismatches(test.labels("y"), model.predict(test.matrix(columns))) == 237);
}

TEST_CASE("Spam: logistic regression, and its cross-validation through separated folds",
          "[glm][data]") {
  const Table spam = read_dataset("spam");
  const Matrix X = spam.matrix(spam.names_except({"type", "test"}));
  const Labels y = spam.labels("type");
  const auto train = find_rows(spam.labels("test"), 0);
  const auto test = find_rows(spam.labels("test"), 1);
  const LogisticModel model = Logistic{}.fit(take_rows(X, train), Labels(y(train)));
  CHECK(max_relative_error(model.deviance(), 1125.006534) < 1e-9);
  CHECK(count_mismatches(y(test), model.predict(take_rows(X, test))) == 117);
  for (const int seed : {0, 1, 2}) {
    CHECK(std::abs(cross_validate(Logistic{}, X, y, KFold{10, seed}).error - 0.074) < 0.004);
  }
}

}  // namespace glm_published_test
