#include "workload.hpp"

namespace {

/// Rows of 14 columns, few enough to stay in cache.
struct RowSample {
  static constexpr sl::Index row_count = 1024;
  sl::Matrix X = sl::Random(1).normal(row_count, 14);
  sl::Vector y = X.col(0).array().sin() + X.col(1).array() * X.col(2).array() +
                 sl::Random(2).normal(row_count, 1).col(0).array();

  /// Each iteration predicts the next row.
  template <class Predict>
  void time_rows(benchmark::State& state, Predict predict) const {
    const sl::Matrix rows = X.transpose();
    std::size_t index = 0;
    for ([[maybe_unused]] auto iteration : state) {
      double prediction =
          predict(sl::RowSpan(rows.data() + index++ % row_count * rows.rows(), rows.rows()));
      benchmark::DoNotOptimize(prediction);
    }
  }
};

void time_dot_product(benchmark::State& state) {
  const RowSample sample;
  const sl::LinearModel model = sl::Ridge{}.fit(sample.X, sample.y);
  const double intercept = model.intercept();
  const double* slopes = model.slopes().data();
  sample.time_rows(state, [&](sl::RowSpan row) {
    return std::inner_product(row.begin(), row.end(), slopes, intercept);
  });
}

template <class Estimator>
void time_row_predictor(benchmark::State& state, const Estimator& estimator) {
  const RowSample sample;
  const auto model = estimator.fit(sample.X, sample.y);
  sl::RowPredictor predictor(model);
  sample.time_rows(state, [&](sl::RowSpan row) { return predictor.predict(row); });
}

const std::array row_benchmarks{
    benchmark::RegisterBenchmark("one_row/dot_product", time_dot_product),
    benchmark::RegisterBenchmark("one_row/ridge", time_row_predictor<sl::Ridge>, sl::Ridge{}),
    benchmark::RegisterBenchmark("one_row/boosting", time_row_predictor<sl::BoostingRegressor>,
                                 sl::BoostingRegressor{.rounds = 100})};

}  // namespace
