// scaling stream: the time of least squares from chunks, over that in memory.
// scaling ranks: the times of calls that the ranks share. Run it under mpirun with one thread for
// each.
#include <chrono>
#include <iostream>

#include <statlearn/distributed.hpp>
#include <statlearn/statlearn.hpp>

namespace sl = statlearn;

double best_seconds(sl::detail::FunctionRef<void()> call) {
  double best = 1e9;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    call();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

void time_streams() {
  for (const auto& [n, p, chunk] : {std::array<sl::Index, 3>{1'000'000, 50, 50'000},
                                    {1'000'000, 50, 10'000},
                                    {4'000'000, 5, 100'000},
                                    {100'000, 500, 20'000}}) {
    const sl::Matrix X = sl::Random(1).normal(n, p);
    const sl::Vector y = X.rowwise().sum() + sl::Random(2).normal(n, 1);
    const double whole = best_seconds([&] { static_cast<void>(sl::LeastSquares{}.fit(X, y)); });
    const double streamed = best_seconds([&] {
      sl::Moments moments;
      for (sl::Index first = 0; first < n; first += chunk)
        moments.add(X.middleRows(first, chunk), y.segment(first, chunk));
      static_cast<void>(sl::LeastSquares{}.fit(moments));
    });
    std::cout << n << " x " << p << " in chunks of " << chunk << ": " << streamed << " s, "
              << streamed / whole << " times that in memory\n";
  }
}

void time_ranks() {
  const sl::Ranks ranks;
  sl::Random random(1, ranks.rank());
  const sl::Matrix X = random.normal(1'000'000 / ranks.size(), 50);
  const sl::Vector y = X.col(0) + random.normal(X.rows(), 1);
  const sl::Labels classes = (y.array() > 0).cast<int>();
  const sl::Matrix shared = sl::Random(2).normal(5000, 20);
  const sl::Vector response = shared.rowwise().norm();
  const auto report = [&](const char* name, const auto& call) {
    const double seconds = best_seconds([&] { static_cast<void>(call()); });
    if (ranks.rank() == 0)
      std::cout << name << " on " << ranks.size() << " ranks: " << seconds << " s\n";
  };
  report("least squares", [&] { return sl::fit(ranks, sl::LeastSquares{}, X, y); });
  report("logistic", [&] { return sl::fit(ranks, sl::Logistic{}, X, classes); });
  report("cross_validate", [&] {
    return sl::cross_validate(ranks, sl::BoostingRegressor{}, shared, response, sl::KFold{});
  });
  const auto slopes = [](const sl::Matrix& A, const sl::Vector& b) {
    return sl::LeastSquares{}.fit(A, b).slopes();
  };
  report("bootstrap", [&] { return sl::bootstrap(ranks, slopes, shared, response); });
}

int main(int argc, char** argv) {
  argc > 1 && std::string(argv[1]) == "ranks" ? time_ranks() : time_streams();
  return 0;
}
