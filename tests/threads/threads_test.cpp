// The scheduler on more threads than the machine may have. Tasks wait for each other, so that the
// tests show what runs concurrently without measuring a time. CI also runs them under
// ThreadSanitizer.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <omp.h>
#include <set>
#include <sys/wait.h>
#include <unistd.h>

#include <statlearn/assess/cross_validate.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/assess/tune.hpp>
#include <statlearn/tree/boosting.hpp>
#include <statlearn/tree/forest.hpp>

#include "support/catch.hpp"

using namespace statlearn;

namespace {

constexpr Index thread_count = 16;

/// A counter that threads can wait on. The timeout only keeps a failing test from hanging.
class Counter {
 public:
  void increment() {
    const std::scoped_lock lock(mutex_);
    ++count_;
    changed_.notify_all();
  }

  void wait_until(Index expected) {
    std::unique_lock lock(mutex_);
    const auto is_done = [&] { return count_ >= expected || has_timed_out_; };
    if (!changed_.wait_for(lock, std::chrono::seconds(30), is_done)) has_timed_out_ = true;
  }

  /// Returns once `expected` threads are in it together.
  void rendezvous(Index expected) {
    increment();
    wait_until(expected);
  }

  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Index count_ = 0;
  bool has_timed_out_ = false;
};

/// A user's estimator whose fit calls a function.
struct CallbackRegressor {
  std::function<void()> on_fit;

  struct Model {
    [[nodiscard]] static Vector predict(const Matrix& X) { return Vector::Zero(X.rows()); }
  };

  [[nodiscard]] Model fit(const Matrix& /*X*/, const Vector& /*y*/) const {
    on_fit();
    return {};
  }
};

struct Data {
  Matrix X;
  Vector y;
};

Data make_data(Index row_count) {
  Random random(1);
  const Matrix X = random.normal(row_count, 6);
  return {X, X.col(0).cwiseAbs() + random.normal(row_count, 1)};
}

/// A serial number for each thread of a full team. A thread that is recreated gets a new one.
std::set<int> identify_team_threads() {
  static std::atomic<int> next_serial_number = 0;
  std::vector<int> serial_numbers(thread_count);
  Counter arrived;
  detail::parallel_for(thread_count, [&](Index task) {
    thread_local const int serial_number = next_serial_number++;
    serial_numbers[task] = serial_number;
    arrived.rendezvous(thread_count);
  });
  return {serial_numbers.begin(), serial_numbers.end()};
}

}  // namespace

TEST_CASE("A boosting fit creates no threads beyond the first team's", "[threads]") {
  const auto [X, y] = make_data(20'000);
  const detail::ThreadScope threads(thread_count);
  const std::set<int> before = identify_team_threads();
  REQUIRE(std::ssize(before) == thread_count);
  CHECK(BoostingRegressor{.rounds = 2}.fit(X, y).predict(X).size() == y.size());
  CHECK(identify_team_threads() == before);
}

TEST_CASE("A slow candidate does not hold up the later tasks", "[threads]") {
  constexpr Index fold_count = 10;
  constexpr Index fast_count = 15;
  const auto [X, y] = make_data(50);
  Counter fast_fits;
  std::vector candidates(fast_count + 1, CallbackRegressor{[&] { fast_fits.increment(); }});
  candidates[0].on_fit = [&] { fast_fits.wait_until(fold_count * fast_count); };
  const Tuning tuning = tune(candidates, X, y, KFold{fold_count}, Run{.threads = thread_count});
  CHECK(tuning.refit_count == fold_count * (fast_count + 1));
  CHECK_FALSE(fast_fits.has_timed_out());
}

TEST_CASE("Loops nested in five folds use every thread", "[threads]") {
  const auto [X, y] = make_data(50);
  Counter started_folds;
  Counter arrived;
  const CallbackRegressor estimator{[&] {
    started_folds.rendezvous(5);
    detail::parallel_for(100, [&](Index /*task*/) { arrived.rendezvous(thread_count); });
  }};
  CHECK(cross_validate(estimator, X, y, KFold{5}, Run{.threads = thread_count}).refit_count == 5);
  CHECK_FALSE(arrived.has_timed_out());
}

TEST_CASE("A user's own OpenMP loop gets its share of the threads", "[threads]") {
  const auto [X, y] = make_data(50);
  std::atomic<int> total = 0;
  const CallbackRegressor estimator{[&] {
#pragma omp parallel
    ++total;
  }};
  const int threads_before = omp_get_max_threads();
  const int levels_before = omp_get_max_active_levels();
  const auto count_threads = [&](const auto& splitter, Index threads) {
    total = 0;
    static_cast<void>(cross_validate(estimator, X, y, splitter, Run{.threads = threads}));
    return total.load();
  };
  CHECK(count_threads(KFold{5}, thread_count) == 5 * 4);
  CHECK(count_threads(Holdout{}, thread_count) == thread_count);
  CHECK(count_threads(KFold{5}, 1) == 5);
  CHECK(omp_get_max_threads() == threads_before);
  CHECK(omp_get_max_active_levels() == levels_before);
}

TEST_CASE("Nested loops run each task once, merge in order and throw the earliest error",
          "[threads]") {
  const detail::ThreadScope threads(GENERATE(2, 5, thread_count));
  std::vector<Index> merged;
  std::atomic<bool> shares_worker = false;
  detail::parallel_reduce(
      3,
      [&](Index outer) {
        std::vector<Index> values(40);
        std::vector<std::atomic<bool>> is_busy(detail::get_max_workers(40));
        detail::run_tasks(40, std::ssize(is_busy), [&](Index inner, Index worker) {
          if (is_busy.at(worker).exchange(true)) shares_worker = true;
          detail::parallel_reduce(
              7, [&](Index task) { return task == 6 ? 40 * outer + inner : 0; },
              [&](Index part) { values[inner] += part; });
          is_busy[worker] = false;
        });
        return values;
      },
      [&](const std::vector<Index>& part) {
        merged.insert(merged.end(), part.begin(), part.end());
      });
  CHECK(merged == detail::make_sequence(0, 120));
  CHECK_FALSE(shares_worker);

  std::string message;
  try {
    detail::parallel_for(3, [](Index outer) {
      detail::parallel_for(40, [&](Index inner) {
        if (outer > 0 && inner > 10) detail::fail<FitError>({outer, " ", inner});
      });
    });
  } catch (const FitError& error) {
    message = error.what();
  }
  CHECK(message == "1 11");
}

TEST_CASE("Nested fits give the same bits at any thread count", "[threads]") {
  const auto data = make_data(6000);
  const auto predict_held_out = [&](const auto& estimator, Index threads) {
    return cross_validate(estimator, data.X, data.y, KFold{3}, Run{.threads = threads}).predictions;
  };
  const ForestRegressor forest{.trees = 8, .max_depth = 5};
  const BoostingRegressor boosting{.rounds = 3};
  CHECK(bool(predict_held_out(forest, thread_count) == predict_held_out(forest, 1)));
  CHECK(bool(predict_held_out(boosting, thread_count) == predict_held_out(boosting, 1)));
}

TEST_CASE("A forked child predicts on one thread", "[threads][fork]") {
  const auto [X, y] = make_data(20'000);
  const detail::ThreadScope threads(2);
  const auto model = BoostingRegressor{.rounds = 2}.fit(X, y);
  const Vector expected = model.predict(X);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);  // Ends a child that hangs.
    _exit(model.predict(X) == expected && detail::get_thread_limit() == 1 ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(detail::get_thread_limit() == 2);
}
