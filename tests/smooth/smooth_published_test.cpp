#include "support/support.hpp"

namespace smooth_published_test {

TEST_CASE("Wage: smoothing splines and loess in age", "[smooth][data]") {
  const Table wage = read_dataset("wage");
  const Matrix age = wage.matrix({"age"});
  const Vector y = wage.vector("wage");
  const Matrix ages = column({20, 40, 60, 80});
  const auto left_out = [&](double lambda) {
    return cross_validate(SmoothingSpline{.lambda = lambda}, age, y, LeaveOneOut{}).error;
  };
  const SplineModel flexible = SmoothingSpline{16}.fit(age, y);
  CHECK(max_entrywise_error(vec({flexible.lambda(), left_out(flexible.lambda())}),
                            vec({161.0268863, 1597.395413})) < 1e-9);
  CHECK(max_entrywise_error(flexible.predict(ages),
                            vec({66.18289052, 118.2788532, 121.2576645, 88.61162934})) < 1e-9);
  const SplineModel best = SmoothingSpline{.selection = Selection::leave_one_out}.fit(age, y);
  CHECK(max_relative_error(best.degrees_of_freedom(), 6.820012275) < 1e-4);
  CHECK(max_relative_error(left_out(best.lambda()), 1593.383882) < 1e-9);
  CHECK(max_entrywise_error(SmoothingSpline{.lambda = 6559.464509}.fit(age, y).predict(ages),
                            vec({68.19434552, 118.7939693, 118.4065225, 87.21029392})) < 1e-9);

  const auto loess = [&](double span, Index degree) {
    return Loess{span, degree}.fit(age, y).predict(ages);
  };
  CHECK(max_entrywise_error(loess(0.2, 2),
                            vec({66.20493442, 115.3741650, 120.8408350, 84.46420256})) < 1e-9);
  CHECK(max_entrywise_error(loess(0.5, 2),
                            vec({66.54113885, 119.1428442, 118.0412417, 79.06200536})) < 1e-9);
  CHECK(max_entrywise_error(loess(0.2, 1),
                            vec({66.25498803, 117.8769853, 119.5699125, 85.51452196})) < 1e-9);
  CHECK(max_entrywise_error(loess(0.5, 1),
                            vec({71.08417758, 118.1704891, 117.0119451, 100.1952751})) < 1e-9);
}

// R meets the degrees of freedom only roughly.
TEST_CASE("Wage: additive models", "[smooth][data]") {
  const Table wage = read_dataset("wage");
  const Matrix X =
      join_columns({wage.matrix({"year", "age"}), wage.labels("education").cast<double>()});
  const Vector y = wage.vector("wage");
  const auto model = Additive{{SmoothingSpline{5}, SmoothingSpline{6}, Category{}}}.fit(X, y);
  CHECK(max_relative_error(model.deviance(), 3689770.378) < 1e-5);
  CHECK(max_relative_error(3000 - model.degrees_of_freedom(), 2986) < 1e-9);
  CHECK(max_entrywise_error(
            model.predict(Matrix{{2006, 20, 3}, {2006, 40, 3}, {2006, 60, 3}, {2006, 80, 3}}),
            vec({94.57642223, 131.8859765, 129.8229792, 109.6252033})) < 1e-3);
  CHECK(max_relative_error(
            Additive{{LeastSquares{}, SmoothingSpline{6}, Category{}}}.fit(X, y).deviance(),
            3693841.513) < 1e-5);
  CHECK(max_relative_error(
            Additive{{SmoothingSpline{6}, Category{}}}.fit(Matrix(X.rightCols(2)), y).deviance(),
            3711730.756) < 1e-5);
}

TEST_CASE("Bone: a smoothing spline for each gender", "[smooth][data]") {
  const Table bone = read_dataset("bone");
  const auto check = [&](int gender, double lambda, const Vector& fits) {
    const auto rows = find_rows(bone.labels("gender"), gender);
    const SplineModel model = SmoothingSpline{12}.fit(take_rows(bone.matrix({"age"}), rows),
                                                      Vector(bone.vector("spnbmd")(rows)));
    CHECK(max_relative_error(model.lambda(), lambda) < 1e-9);
    CHECK(max_entrywise_error(model.predict(column({12, 16, 20})), fits) < 1e-9);
  };
  check(1, 0.8443069371, vec({0.05161579289, 0.05722811982, 0.009258820378}));
  check(0, 1.054536912, vec({0.09920110253, 0.01610862434, 0.006342576916}));
}

// ESL, 2nd ed., section 9.1.2 prints 5.5% for the test error.
TEST_CASE("Spam: additive logistic regression", "[smooth][data]") {
  const Table spam = read_dataset("spam");
  const Matrix X = add_offset(spam.matrix(spam.names_except({"type", "test"})), 0.1).array().log();
  const Labels y = spam.labels("type");
  const auto train = find_rows(spam.labels("test"), 0);
  const auto test = find_rows(spam.labels("test"), 1);
  for (const Additive& additive : {Additive{{SmoothingSpline{5}}}, Additive{}}) {
    const auto model = additive.fit(take_rows(X, train), Labels(y(train)));
    CHECK(std::abs(misclassification_rate(Labels(y(test)), model.predict(take_rows(X, test))) -
                   0.055) < 0.006);
  }
}

}  // namespace smooth_published_test
