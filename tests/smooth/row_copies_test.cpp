#include "support/support.hpp"

namespace smooth_row_copies_test {

Sample<Vector> make_sine_sample(Random& random, Index row_count = 200) {
  const Matrix x = 6 * random.uniform(row_count, 1);
  return {x, x.array().sin().matrix() + 0.3 * random.normal(row_count, 1)};
}

Vector compute_probabilities(const Matrix& x) { return 0.5 + 0.4 * x.array().sin(); }

/// A 0/1 response at evenly spaced levels of x.
Sample<Vector> make_binary_sample(Random& random, Index row_count, double level_count) {
  const Matrix x = (level_count * random.uniform(row_count, 1)).array().floor() * 6 / level_count;
  return {x,
          (random.uniform(row_count, 1).array() < compute_probabilities(x).array()).cast<double>()};
}

Sample<Vector> repeat_rows(const Sample<Vector>& sample, const Vector& counts) {
  std::vector<Index> rows;
  for (Index i = 0; i < counts.size(); ++i) rows.insert(rows.end(), std::lround(counts[i]), i);
  return {take_rows(sample.X, rows), detail::select_entries(sample.y, rows)};
}

Vector draw_bootstrap_counts(Random& random, Index row_count) {
  Vector counts = Vector::Zero(row_count);
  for (Index i = 0; i < row_count; ++i) ++counts[random.below(row_count)];
  return counts;
}

const SmoothingSpline by_leave_one_out{.selection = Selection::leave_one_out};

TEST_CASE("Doubling each row changes no chosen smoothness and no band", "[smooth]") {
  Random random(1);
  const Sample<Vector> sample =
      GENERATE(false, true) ? make_binary_sample(random, 200, 20) : make_sine_sample(random);
  const auto& [x, y] = sample;
  const auto [doubled_x, doubled_y] = repeat_rows(sample, Vector::Constant(200, 2));
  for (const SmoothingSpline& spline : {SmoothingSpline{}, by_leave_one_out}) {
    const SplineModel expected = spline.fit(x, y);
    const SplineModel doubled = spline.fit(doubled_x, doubled_y);
    CHECK(max_relative_error(doubled.degrees_of_freedom(), expected.degrees_of_freedom()) < 1e-8);
    CHECK(max_relative_error(doubled.confidence_band(x).upper, expected.confidence_band(x).upper) <
          1e-8);
  }
  CHECK(max_relative_error(Additive{}.fit(doubled_x, doubled_y).curve(0).upper,
                           Additive{}.fit(x, y).curve(0).upper) < 1e-6);
  CHECK(max_relative_error(
            Additive{}.fit(doubled_x, Labels((doubled_y.array() > 0).cast<int>())).curve(0).upper,
            Additive{}.fit(x, Labels((y.array() > 0).cast<int>())).curve(0).upper) < 1e-5);
  CHECK(max_relative_error(KernelSmoother{}.fit(doubled_x, doubled_y).bandwidth(),
                           KernelSmoother{}.fit(x, y).bandwidth()) < 1e-12);
}

TEST_CASE("A smoother's whole weight equals repeating the row", "[smooth]") {
  Random random(2);
  const Sample<Vector> sample =
      GENERATE(false, true) ? make_binary_sample(random, 200, 20) : make_sine_sample(random);
  const auto& [x, y] = sample;
  const Vector counts = draw_bootstrap_counts(random, 200);
  const auto [repeated_x, repeated_y] = repeat_rows(sample, counts);
  for (const SmoothingSpline& spline : {SmoothingSpline{}, by_leave_one_out, SmoothingSpline{5}}) {
    CHECK(max_relative_error(spline.fit(x, y, counts).confidence_band(x).upper,
                             spline.fit(repeated_x, repeated_y).confidence_band(x).upper) < 1e-8);
  }
  CHECK(max_relative_error(Additive{}.fit(x, y, counts).curve(0).upper,
                           Additive{}.fit(repeated_x, repeated_y).curve(0).upper) < 1e-6);
  CHECK(max_relative_error(KernelSmoother{}.fit(x, y, counts).predict(x),
                           KernelSmoother{}.fit(repeated_x, repeated_y).predict(x)) < 1e-12);
}

TEST_CASE("Uneven copies count in the curve, but not in its degrees of freedom", "[smooth][long]") {
  Random random(3);
  const Sample<Vector> sample = make_sine_sample(random);
  const auto& [x, y] = sample;
  Vector counts = Vector::Ones(200);
  counts.head(20).setConstant(30);
  const auto [repeated_x, repeated_y] = repeat_rows(sample, counts);
  const SplineModel model = SmoothingSpline{}.fit(repeated_x, repeated_y);
  CHECK(max_relative_error(model.degrees_of_freedom(),
                           SmoothingSpline{}.fit(x, y).degrees_of_freedom()) < 1e-7);
  CHECK(max_relative_error(model.predict(x),
                           SmoothingSpline{.lambda = model.lambda()}.fit(x, y, counts).predict(x)) <
        1e-10);
  CHECK(max_relative_error(Additive{}.fit(repeated_x, repeated_y).degrees_of_freedom(),
                           Additive{}.fit(x, y).degrees_of_freedom()) < 1e-6);
  CHECK(Additive{{KnnRegressor{50}}}.fit(repeated_x, repeated_y).predict(x).allFinite());
}

TEST_CASE("Rows that are equal by chance are observations", "[smooth]") {
  Random random(4);
  const auto [x, y] = make_binary_sample(random, 4000, GENERATE(10, 20, 200));
  const Vector expected = compute_probabilities(x);
  // About 7 degrees of freedom cost 7 p (1 - p) / n = 0.0003. A line is 0.03 away.
  CHECK(mean_squared_error(expected, SmoothingSpline{}.fit(x, y).predict(x)) < 0.001);
  CHECK(mean_squared_error(expected, Additive{}.fit(x, y).predict(x)) < 0.001);

  const Vector levels = vec({0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  const Vector outcomes = vec({0, 1, 0, 1, 0, 1, 0, 1, 0, 1});
  const Vector frequencies = vec({91, 9, 12, 88, 90, 10, 7, 93, 89, 11});
  CHECK(max_relative_error(
            SmoothingSpline{}.fit(levels, outcomes, frequencies).predict(vec({0, 1, 2, 3, 4})),
            vec({0.09, 0.88, 0.1, 0.93, 0.11})) < 0.03);
}

TEST_CASE("Heavy copies among chance ties do not raise the degrees of freedom", "[smooth][long]") {
  struct Copies {
    Index row_count;
    Index copied_row_count;
    double copy_count;
  };
  Random random(6);
  for (const auto& [row_count, copied_row_count, copy_count] :
       {Copies{4000, 400, 21}, Copies{4000, 40, 100}, Copies{4000, 1000, 5}, Copies{4000, 1, 1000},
        Copies{600, 60, 21}, Copies{600, 300, 50}}) {
    CAPTURE(row_count, copied_row_count, copy_count);
    const auto [x, y] = make_binary_sample(random, row_count, 200);
    Vector counts = Vector::Ones(row_count);
    counts.head(copied_row_count).setConstant(copy_count);
    // Without copies these samples get 5 to 10.
    for (const double freedom : {SmoothingSpline{}.fit(x, y, counts).degrees_of_freedom(),
                                 by_leave_one_out.fit(x, y, counts).degrees_of_freedom(),
                                 Additive{}.fit(x, y, counts).degrees_of_freedom()}) {
      CHECK(freedom > 3);
      CHECK(freedom < 15);
    }
  }
}

TEST_CASE("An uneven design or a rough signal alone is not taken for heavy copies", "[smooth]") {
  // Tables of expected frequencies: every fifth level is 6 times as large, or the mean alternates.
  for (const bool is_rough : {false, true}) {
    Matrix x(60, 1);
    Vector y(60);
    Vector frequencies(60);
    for (Index level = 0; level < 30; ++level) {
      const double position = 0.2 * static_cast<double>(level);
      const double sign = level % 2 == 0 ? 1 : -1;
      const double probability = 0.5 + 0.4 * (is_rough ? sign : std::sin(position));
      const double total = !is_rough && level % 5 == 0 ? 6006 : 1001;
      x.middleRows(2 * level, 2).setConstant(position);
      y.segment(2 * level, 2) = vec({0, 1});
      frequencies.segment(2 * level, 2) =
          vec({total - std::round(total * probability), std::round(total * probability)});
    }
    SampleView weighted = detail::make_view(x);
    weighted.weights = frequencies.data();
    CHECK(detail::find_effective_sample("test", weighted, y).count >= frequencies.sum() / 2);
  }
}

/// A 0/1 response with a probability for each level. The `heaps` are 6 times as likely as the other
/// levels.
Sample<Vector> make_heaped_sample(Random& random, const Vector& probabilities,
                                  const std::vector<Index>& heaps, Index row_count) {
  std::vector<Index> levels = detail::make_sequence(0, probabilities.size());
  for (const Index level : heaps) levels.insert(levels.end(), 5, level);
  Sample<Vector> sample{Matrix(row_count, 1), Vector(row_count)};
  for (Index i = 0; i < row_count; ++i) {
    const Index level = levels[random.below(std::ssize(levels))];
    sample.X(i) = static_cast<double>(level);
    sample.y[i] = random.uniform() < probabilities[level] ? 1 : 0;
  }
  return sample;
}

TEST_CASE("A rough signal on a heaped design is not taken for copies", "[smooth][long]") {
  Random random(7);
  const Vector wave = compute_probabilities(Vector::LinSpaced(15, 0, 16.8));
  const Vector jumps = add_offset(0.8 * random.uniform(30, 1), 0.1);
  using Design = std::pair<Vector, std::vector<Index>>;
  for (const auto& [probabilities, heaps] :
       {Design{wave, {0, 5, 10}}, Design{jumps, {0, 5, 10, 15, 20, 25}},
        Design{jumps, {3, 4, 11, 19, 27}}}) {
    constexpr Index row_count = 10'000;
    const auto [x, y] = make_heaped_sample(random, probabilities, heaps, row_count);
    const auto level_count = static_cast<double>(probabilities.size());
    const Matrix levels = Vector::LinSpaced(probabilities.size(), 0, level_count - 1);
    // Twice the bound 1 / (4 n) on the variance of the mean of the n rows at a small level.
    const double max_error = (level_count + 5 * static_cast<double>(heaps.size())) / row_count / 2;
    CAPTURE(heaps);
    CHECK(mean_squared_error(probabilities, SmoothingSpline{}.fit(x, y).predict(levels)) <
          max_error);
    CHECK(mean_squared_error(probabilities, Additive{}.fit(x, y).predict(levels)) < max_error);
  }
}

TEST_CASE("Copies on a heaped design do not raise the degrees of freedom", "[smooth][long]") {
  Random random(8);
  std::vector<Index> heaps;
  for (Index level = 0; level < 200; level += 5) heaps.push_back(level);
  const auto [x, y] =
      make_heaped_sample(random, compute_probabilities(Vector::LinSpaced(200, 0, 6)), heaps, 8000);
  Vector heavy_counts = Vector::Ones(8000);
  heavy_counts.head(800).setConstant(21);
  for (const Vector& counts :
       {Vector(Vector::Constant(8000, 2)), draw_bootstrap_counts(random, 8000), heavy_counts}) {
    const double freedom = SmoothingSpline{}.fit(x, y, counts).degrees_of_freedom();
    CHECK(freedom > 3);
    CHECK(freedom < 15);
  }
}

TEST_CASE("The bootstrap error of a spline is near the noise variance", "[smooth][long]") {
  Random random(1);
  const auto [x, y] = make_sine_sample(random);
  CHECK(std::abs(bootstrap_error(SmoothingSpline{}, x, y).error_632_plus - 0.1) < 0.015);
}

TEST_CASE("Bands on a bootstrap sample cover the true curve at about their level",
          "[smooth][simulation]") {
  constexpr Index replicate_count = 600;
  const bool is_binary = GENERATE(false, true);
  const double rate = estimate_rate(replicate_count, [&](Random& random) {
    const auto [x, y] = is_binary ? make_binary_sample(random, 300, 20) : make_sine_sample(random);
    const Matrix query = x.topRows(1);
    const Band band =
        SmoothingSpline{}.fit(x, y, draw_bootstrap_counts(random, y.size())).confidence_band(query);
    return Interval{band.lower[0], band.upper[0]}.contains(
        is_binary ? compute_probabilities(query)[0] : std::sin(query(0)));
  });
  CHECK(matches_nominal_rate(rate, 0.95, replicate_count));
}

TEST_CASE("Early stopping holds out all the copies of a row or none", "[numerics]") {
  Random random(5);
  const Sample<Vector> sample = make_sine_sample(random, 100);
  const auto [x, y] = repeat_rows(sample, Vector::Constant(100, 2));
  const Split expected = detail::make_validation_split("test", detail::make_view(sample.X),
                                                       sample.y, {}, 0.1, Random(1));
  REQUIRE(expected.test.size() == 10);
  std::vector<Index> both_copies;
  for (const Index row : expected.test)
    both_copies.insert(both_copies.end(), {2 * row, 2 * row + 1});
  CHECK(detail::make_validation_split("test", detail::make_view(x), y, {}, 0.1, Random(1)).test ==
        both_copies);

  // On noise, held-out copies would keep the loss falling to the last round.
  const auto [X, noise] =
      repeat_rows({random.normal(200, 3), random.normal(200, 1)}, Vector::Constant(200, 3));
  CHECK(BoostingRegressor{.rounds = 200, .patience = 10}.fit(X, noise).rounds() < 50);
}

}  // namespace smooth_row_copies_test
