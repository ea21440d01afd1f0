#include <array>
#include <span>

#include "support/support.hpp"

namespace number_list_test {

static_assert(RealResponse<std::span<const float>> && LabelResponse<std::array<long, 3>>);
static_assert(!Response<std::string> && !Features<std::vector<std::vector<double>>>);

template <class Values>
std::vector<typename Values::Scalar> to_list(const Values& values) {
  return {values.data(), values.data() + values.size()};
}

TEST_CASE("A std::vector or span is a response or weights", "[core]") {
  const auto [X, y] = make_linear_sample({});
  const std::vector<double> values = to_list(y);
  const Labels counts = (y.array() > 0).cast<int>() + 1;
  const std::vector<int> count_list = to_list(counts);

  const LinearModel model = Ridge{}.fit(X, values);
  CHECK(model.slopes() == Ridge{}.fit(X, y).slopes());
  CHECK(Ridge{}.fit(X, std::span(values), count_list).slopes() ==
        Ridge{}.fit(X, y, counts).slopes());
  CHECK(Lda{}.fit(X, count_list).probabilities(X) == Lda{}.fit(X, counts).probabilities(X));
  CHECK(cross_validate(Ridge{}, X, values, KFold{}).error ==
        cross_validate(Ridge{}, X, y, KFold{}).error);
  CHECK(mean_squared_error(values, model.predict(X)) == mean_squared_error(y, model.predict(X)));
  CHECK(auc(count_list, values) == 1);
  CHECK(StratifiedKFold{2}.split(count_list)[0].test == StratifiedKFold{2}.split(counts)[0].test);
  Table table;
  table.add("y", values);
  CHECK(table.matrix({"y"}) == y);

  CHECK_ERROR(InvalidInput, "rows but y has 2", Ridge{}.fit(X, std::vector<double>(2)));
  CHECK_ERROR(InvalidInput, "rows but y has 0", Ridge{}.fit(X, std::vector<double>()));
  CHECK_ERROR(InvalidInput, "y must be finite, got NaN at row 1",
              Ridge{}.fit(X.topRows(2), std::vector{1.0, not_a_number}));
}

TEST_CASE("A std::vector or span is one row of X", "[core]") {
  const LinearModel model = LeastSquares{}.fit(Matrix{{0, 0}, {1, 0}, {0, 1}}, vec({1, 3, 4}));
  const std::array<float, 2> floats{2, 1};
  for (const Vector& prediction :
       {model.predict(std::vector{2.0, 1.0}), model.predict(std::span(floats)),
        model.predict(std::vector{2, 1})})
    CHECK(max_relative_error(prediction, vec({8})) < 1e-14);
  CHECK_ERROR(InvalidInput, "X has 3 columns but the model was fitted on 2",
              model.predict(std::vector<double>(3)));
}

}  // namespace number_list_test
