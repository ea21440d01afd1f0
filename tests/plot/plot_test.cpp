#include <iterator>
#include <sstream>

#include "support/support.hpp"

namespace plot_test {

using Texts = std::vector<std::string>;

Texts ticks(double low, double high, bool logarithmic = false) {
  detail::Axis axis("test", "x", logarithmic);
  axis.include(low);
  axis.include(high);
  axis.close();
  Texts found;
  for (const detail::Tick& tick : axis.make_ticks(6)) {
    CHECK(max_relative_error(*detail::parse_plain_number(tick.label), tick.value) < 1e-14);
    found.push_back(tick.label);
  }
  return found;
}

TEST_CASE("Ticks are round, and their labels are their values", "[plot]") {
  CHECK(ticks(-0.3, 0.7) == Texts{"-0.2", "0.0", "0.2", "0.4", "0.6"});
  CHECK(ticks(1, 3) == Texts{"1", "2", "3"});
  CHECK(ticks(1.7e9, 1.7e9 + 4) ==
        Texts{"1700000000", "1700000001", "1700000002", "1700000003", "1700000004"});
  CHECK(ticks(1e-9, 2e-9) == Texts{"1.0e-9", "1.2e-9", "1.4e-9", "1.6e-9", "1.8e-9", "2.0e-9"});
  CHECK(ticks(1, 50, true) == Texts{"1", "2", "5", "10", "20", "50"});
  CHECK(ticks(1e-8, 1e8, true) == Texts{"1e-6", "0.001", "1", "1000", "1e6"});
  Random random(1);
  for (int replicate = 0; replicate < 300; ++replicate) {
    const double low = std::pow(10, 40 * random.normal());
    const double high = low * (1 + (replicate % 10 == 0 ? 0 : std::pow(10, 4 * random.normal())));
    CAPTURE(low, high);
    CHECK(ticks(low, high, replicate % 2 == 0).size() >= 2);
  }
}

/// The numbers of the first path that has some attribute.
std::vector<double> path_numbers(const Figure& figure, const std::string& attribute) {
  const std::string& svg = figure.svg();
  const std::size_t begin = svg.rfind("<path d='", svg.find(attribute)) + 9;
  std::string path = svg.substr(begin, svg.find('\'', begin) - begin);
  std::ranges::replace_if(path, [](char c) { return c >= 'A'; }, ' ');
  std::istringstream in(path);
  return {std::istream_iterator<double>(in), {}};
}

// With margins of 4%, the ends of the data are at these pixels.
constexpr double left = 20;
constexpr double right = 520;
constexpr double top = 13.3;
constexpr double bottom = 346.7;

TEST_CASE("A standardised lasso path is drawn as the path of standardised columns", "[plot]") {
  auto [X, y] = make_linear_sample();
  X.col(0) *= 1e4;
  const PathOptions options{.count = 10, .standardize = true};
  const Figure figure = plot_path(lasso_path(Lasso{}, X, y, options));
  const LassoPath expected =
      lasso_path(Lasso{}, Standardize{}.fit(X).transform(X), y, {.count = 10});
  CHECK(figure.svg() == plot_path(expected, {}, {.y_label = "standardised slope"}).svg());
}

TEST_CASE("Curves pass through their values, in the order of x", "[plot]") {
  const Tuning tuning{.errors = vec({3, 1, 2}), .standard_errors = vec({1, 1, 1}), .best = 1};
  const Figure figure = plot_tuning(tuning, {.x = {100, 1, 10}, .log_x = true});
  CHECK(path_numbers(figure, "stroke='#0072b2'") ==
        std::vector<double>{left, 263.3, 270, 180, right, 96.7});
  CHECK_ERROR(InvalidInput, "x must be positive on a log axis, got 0",
              plot_tuning(tuning, {.log_x = true}));
  CHECK_ERROR(InvalidInput, "x has 1 values for 3 candidates", plot_tuning(tuning, {.x = {1}}));
  CHECK_ERROR(InvalidInput, "no candidates", plot_bias_variance(std::vector<BiasVariance>{}));
  const Figure u_curve =
      plot_bias_variance({{.bias_squared = 2, .error = 4}, {.variance = 1, .error = 2}});
  CHECK(path_numbers(u_curve, "stroke='#000000'") == std::vector<double>{left, top, right, 180});
  CHECK(path_numbers(u_curve, "stroke='#0072b2'") == std::vector<double>{left, 180, right, bottom});
}

TEST_CASE("A fit and its residuals are drawn where they are", "[plot]") {
  const std::vector<double> line =
      path_numbers(plot_fit(LeastSquares{}.fit(hard::u, hard::u), hard::u, hard::u), "#d55e00");
  CHECK(std::vector{line[0], line[1], line[line.size() - 2], line.back()} ==
        std::vector{left, bottom, right, top});
  CHECK(path_numbers(plot_residuals(vec({3, 1}), vec({1, 2})), "#0072b2") ==
        std::vector<double>{left, top, 0.01, right, bottom, 0.01});
  CHECK_ERROR(InvalidInput, "x must have one column",
              plot_fit(Ridge{}.fit(hard::u, hard::y), Matrix(Matrix::Ones(6, 2)), hard::y));
  CHECK_ERROR(InvalidInput, "NaN at row 1", plot_residuals(vec({1, not_a_number}), vec({1, 2})));
}

TEST_CASE("The Bayes boundary is where the true probabilities are equal", "[plot]") {
  const MixturePopulation population{.centres = Matrix{{0, 0}, {1, 1}}, .labels = labels({0, 1})};
  const Figure figure = plot_regions(KnnClassifier{1}.fit(population.centres, population.labels),
                                     population.centres, population.labels, population);
  const std::vector<double> boundary = path_numbers(figure, "stroke-width='1.8'");
  REQUIRE(boundary.size() > 400);
  double worst = 0;
  for (std::size_t i = 0; i < boundary.size(); i += 2) {
    worst = std::max(worst, std::abs((boundary[i] - left) / (right - left) +
                                     (bottom - boundary[i + 1]) / (bottom - top) - 1));
  }
  CHECK(worst < 1e-3);
  // Class 0 has all of the bottom row of cells but its right end.
  const std::vector<double> region = path_numbers(figure, "#0072b2");
  CHECK(std::vector(region.end() - 3, region.end()) == std::vector<double>{0, 359, 538});
}

TEST_CASE("A million points make a small file that keeps its outlier", "[plot]") {
  const Matrix points = Random(1).uniform(1'000'000, 2);
  Vector y = points.col(0) + points.col(1);
  y[77] = 3;
  const Figure figure = plot_residuals(y, Vector(points.col(0)));
  CHECK(figure.svg().size() < 150'000);
  CHECK(std::abs(path_numbers(figure, "#0072b2")[1] - top) < 2);
}

TEST_CASE("Labels stay text", "[plot]") {
  const std::string hostile = "</text><script>alert('&\"\x01')</script>";
  const PlotOptions options{.title = hostile,
                            .x_label = hostile,
                            .y_label = hostile,
                            .class_names = {hostile, "\xC3\xA9"}};
  const Labels y = labels({0, 1});
  const Matrix X{{0, 0}, {1, 1}};
  for (const Figure& figure : {plot_confusion(confusion_matrix(y, y), options),
                               plot_regions(KnnClassifier{1}.fit(X, y), X, y, options)}) {
    CHECK(figure.svg().find("<script") == std::string::npos);
    CHECK(figure.svg().find("&#60;/text&#62;&#60;script&#62;alert(&#39;&#38;&#34; &#39;)") !=
          std::string::npos);
    CHECK(figure.svg().find(">\xC3\xA9</text>") != std::string::npos);
  }
  CHECK_ERROR(InvalidInput, "not UTF-8",
              plot_confusion(confusion_matrix(y, y), {.title = "caf\xE9"}));
  CHECK_ERROR(InvalidInput, "1 class_names for 2 classes",
              plot_confusion(confusion_matrix(y, y), {.class_names = {"a"}}));
  CHECK_ERROR(InvalidInput, "cannot write",
              plot_confusion(confusion_matrix(y, y)).save("no/such/folder/a.svg"));
}

TEST_CASE("Plots of assessment draw each result at its coordinates", "[plot]") {
  const RocCurve roc = roc_curve(labels({0, 1, 0, 1}), vec({1, 2, 3, 4}));
  CHECK(path_numbers(plot_roc(roc), "stroke='#0072b2'") ==
        std::vector<double>{20, 346.7, 20, 180, 270, 180, 270, 13.3, 520, 13.3});
  const Importance importance{0, vec({1, 3}), vec({0, 1}), {"a<b", "c"}, {1, 0}};
  CHECK(path_numbers(plot_importance(importance), "stroke='#0072b2'") ==
        std::vector<double>{395, 96.7, .01, 145, 263.3, .01});
  CHECK(path_numbers(plot_splits(TimeSeriesSplit{.folds = 1, .gap = 1}, Vector(5)),
                     "stroke='#d55e00'") == std::vector<double>{320, 180, 520});

  const auto [X, y] = make_linear_sample();
  const Labels sign = (y.array() > 1).cast<int>();
  const std::vector<Ridge> ridges{{1}, {10}};
  const Vector p = Lda{}.fit(X, sign).probabilities(X).col(1);
  const std::pair<Figure, const char*> figures[] = {
      {plot_importance(importance), ">a&#60;b<"},
      {plot_path(lasso_path(Lasso{}, X, y), {"a", "b", "c", "d<e"}), ">d&#60;e<"},
      {plot_precision_recall(precision_recall_curve(sign, p), {.log_x = true}), "average 0."},
      {plot_calibration(calibration_curve(sign, p)), "calibrated"},
      {plot_scores({{"mine"}, vec({1}), vec({infinity})}), "mine"},
      {plot_optimism(optimism(ridges, X, y, KFold{})), "training"},
      {plot_criteria(std::vector<Criteria>{{1, 1, 5, 6}, {9, 0, infinity, infinity}}), "BIC"},
      {plot_learning_curve(LearningCurve{{10, 20}, vec({0, 1}), vec({3, 2}), vec({1, 1})}),
       "training rows"},
      {plot_comparison(compare(ridges[0], ridges[0], X, y)), "p = 1"},
      {plot_permutation_test(PermutationTest{1, vec({2, 2}), 1 / 3.0}), "p = 0.333"},
      {plot_bootstrap(bootstrap([](const Vector& v) { return v.mean(); }, y)), "95% percentile"},
      {plot_bootstrap_error(BootstrapError{}), ".632+"},
      {plot_error_interval(ErrorInterval{{1, 3}, 0.9, 2, 0.6, 2, 0.4}), "90% interval"},
      {plot_bias_variance(std::vector<ClassBiasVariance>(2)), "Bayes error"},
      {plot_bias_variance(std::vector<ResampledBiasVariance>(1)), "bias + noise"},
      {plot_intervals({0.9, y, add_offset(y, -1), add_offset(y, 1)}, y), "100% inside"},
      {plot_sets(conformal(Lda{}, KFold{}).fit(X, sign).sets(X)), "classes in the set"},
      {plot_partial_dependence(partial_dependence(Ridge{}.fit(X, y), X, 2)), "column 2"}};
  for (const auto& [figure, words] : figures) {
    CAPTURE(words);
    CHECK(figure.svg().find(words) != std::string::npos);
    CHECK(figure.svg().find("nan") == std::string::npos);
  }
  const Vector many = Random(1).normal(300'000, 1);
  CHECK(plot_roc(roc_curve(Labels(assign_folds(300'000, 2)), many)).svg().size() < 100'000);
}

TEST_CASE("Any curves and fits can share a plot, and plots a picture", "[plot]") {
  const Figure curves =
      plot_curves({{"a", vec({2, 0})}, {"", vec({1, 1})}, {"b", vec({0, 2})}}, {.x = {5, 1}});
  CHECK(path_numbers(curves, "stroke='#0072b2'") == std::vector<double>{left, bottom, right, top});
  CHECK(path_numbers(curves, "stroke='#e69f00'") == std::vector<double>{left, top, right, bottom});
  CHECK(path_numbers(curves, "stroke='#56b4e9'") == std::vector<double>{left, 180, right, 180});
  CHECK_ERROR(InvalidInput, "curve 1 must have 2 values",
              plot_curves({{"a", vec({1, 2})}, {"b", vec({1})}}));
  CHECK_ERROR(InvalidInput, "none of them NaN", plot_curves({{"a", vec({1, not_a_number})}}));
  CHECK_ERROR(InvalidInput, "number of curves", plot_curves({}));

  const RegressionPopulation falling{.f = [](const Matrix& x) -> Vector { return 7 - x.array(); }};
  const Figure fits =
      plot_fits({{"fit", UserLine{}.fit(hard::u, hard::u)}, {"truth", falling}}, hard::u, hard::u);
  CHECK(path_numbers(fits, "#d55e00")[1] == bottom);
  CHECK(path_numbers(fits, "#000000")[1] == top);

  const Figure all = panels({curves, fits, curves}, 2, "<all>");
  CHECK(max_relative_error(all.width(), 2 * std::max(curves.width(), fits.width())) < 1e-12);
  CHECK(all.height() == 36 + 2 * curves.height());
  CHECK(all.svg().find(detail::join({"translate(0 ", 36 + curves.height(), ")'>", curves.svg()})) !=
        std::string::npos);
  CHECK(all.svg().find("<all>") == std::string::npos);
  CHECK_ERROR(InvalidInput, "columns must be >= 1", panels({curves}, 0));
}

}  // namespace plot_test
