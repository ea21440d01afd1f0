// The loss decides what the best prediction is (ESL, section 2.4). Each fit below minimises one
// loss on a sample, and is held against each thing that it might be estimating.
#include <iostream>
#include <numbers>

#include <statlearn/statlearn.hpp>

namespace sl = statlearn;

/// y is x times an exponential variable, so its mean is x and its median x ln 2.
sl::Figure mean_and_median(sl::Random& random) {
  const sl::Vector x = 1 + 4 * random.uniform(3000, 1).array();
  const sl::Vector y = -x.array() * (1 - random.uniform(3000, 1).array()).log();
  const auto by_squares = sl::LeastSquares{}.fit(x, y);
  const auto by_sizes = sl::QuantileRegression{}.fit(x, y);

  sl::TextTable table({"fit", "from the mean", "from the median", "squared loss", "absolute loss"},
                      3);
  const auto judge = [&](const char* name, const sl::Vector& fit) {
    table.row({name, sl::mean_loss(x, fit, sl::AbsoluteError{}),
               sl::mean_loss(x * std::numbers::ln2, fit, sl::AbsoluteError{}),
               sl::mean_squared_error(y, fit), sl::mean_loss(y, fit, sl::AbsoluteError{})});
  };
  judge("least squared loss", by_squares.predict(x));
  judge("least absolute loss", by_sizes.predict(x));
  std::cout << "How far each fit is, on average, and its own losses\n" << table;
  return sl::plot_fits({{"squared loss", by_squares}, {"absolute loss", by_sizes}}, x, y,
                       {"The mean and the median"});
}

/// Two normal classes in one column, one twice as common as the other.
sl::Figure probability_and_decision(sl::Random& random) {
  const sl::MixturePopulation population{.centres = sl::Matrix{{0.0}, {2.0}},
                                         .labels = sl::Labels{{0, 1}},
                                         .weights = sl::Vector{{2, 1}}};
  const auto [x, y] = population.sample(20'000, random);

  // 0-1 loss: try each threshold. The Bayes rule's is where the densities, times 2 and 1, cross.
  const sl::Vector points = sl::Vector::LinSpaced(121, -2, 4);
  sl::Vector errors(points.size());
  for (int t = 0; t < points.size(); ++t)
    errors[t] = sl::misclassification_rate(y, (x.col(0).array() > points[t]).cast<int>());
  sl::Index best = 0;
  errors.minCoeff(&best);
  std::cout << '\n'
            << sl::TextTable({"rule", "threshold", "error rate"}, 3)
                   .row({"least 0-1 loss", points[best], errors[best]})
                   .row({"Bayes", 1 + std::numbers::ln2 / 2,
                         sl::bayes_error(population, {.test_size = 100'000})});

  // Squared loss on a 0/1 indicator finds its mean, which is the probability, if the model can
  // bend.
  const sl::Vector indicator = y.cast<double>();
  const sl::Vector truth = population.probabilities(points).col(1);
  const sl::Vector line = sl::LeastSquares{}.fit(x, indicator).predict(points);
  const sl::Vector spline =
      sl::pipeline(sl::NaturalSpline{8}, sl::LeastSquares{}).fit(x, indicator).predict(points);
  std::cout << '\n'
            << sl::TextTable({"regression on the indicator", "from the probability"}, 3)
                   .row({"line", sl::mean_loss(truth, line, sl::AbsoluteError{})})
                   .row({"spline", sl::mean_loss(truth, spline, sl::AbsoluteError{})});
  return sl::plot_curves(
      {{"true probability", truth},
       {"spline on 0/1", spline},
       {"line on 0/1", line},
       {"0-1 loss, cutting here", errors}},
      {"The probability and the decision", "x", "probability", {points.begin(), points.end()}});
}

int main() {
  sl::Random random{1};
  sl::panels({mean_and_median(random), probability_and_decision(random)}).save("decisions.svg");
  return 0;
}
