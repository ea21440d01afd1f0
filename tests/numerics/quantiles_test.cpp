#include "support/support.hpp"

namespace quantiles_test {

TEST_CASE("A weighted quantile is that of the repeated values, sorted", "[quantiles]") {
  Random random(1);
  for (int iteration = 0; iteration < 240; ++iteration) {
    const Index n = 1 + random.below(iteration % 2 == 0 ? 20 : 3000);
    const double fraction = std::array{0.5, 0.01, 0.25, 0.999}[iteration / 2 % 4];
    std::vector<detail::WeightedValue> values(n);
    std::vector<double> repeated;
    for (Index i = 0; i < n; ++i) {
      // Plain values, ties, values that repeat in step with a sample, and one heavy row.
      const std::array kinds{random.normal(), std::round(random.normal()),
                             static_cast<double>(i % 7)};
      const Index typical_copies = 1 + random.below(1 + iteration % 5 / 3);
      const Index copies = iteration % 5 == 0 && i == n / 3 ? n : typical_copies;
      values[i] = {kinds[iteration % 3], static_cast<double>(copies)};
      repeated.insert(repeated.end(), copies, values[i].value);
    }
    std::sort(repeated.begin(), repeated.end());
    const double below = fraction * static_cast<double>(repeated.size());
    const double expected = repeated[std::lround(std::ceil(below - 1e-9)) - 1] / 2 +
                            repeated[std::lround(std::floor(below + 1e-9))] / 2;
    CAPTURE(iteration, n, fraction);
    CHECK(detail::weighted_quantile(std::span(values), fraction) == expected);
  }
}

}  // namespace quantiles_test
