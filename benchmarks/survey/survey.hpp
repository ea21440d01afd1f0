#pragma once

#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <regex>

#include <statlearn/statlearn.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace sl = statlearn;

enum class Kind : char { plain, row_major, floats, ties, heavy_tails, collinear };

struct Scenario {
  const char* name;
  sl::Index rows;
  sl::Index columns;
  Kind kind = Kind::plain;
};

/// The response is a line and a wave in the first columns, and the labels are its two halves.
class SurveyData {
 public:
  explicit SurveyData(const Scenario& scenario) : kind_(scenario.kind) {
    sl::Random random(1);
    X_ = random.normal(scenario.rows, scenario.columns);
    y = X_.leftCols(std::min<sl::Index>(X_.cols(), 5)).rowwise().sum().array() +
        (2 * X_.col(0).array()).sin() + random.normal(X_.rows(), 1).array();
    labels = (y.array() > 0).cast<int>();
    if (kind_ == Kind::ties) X_ = X_.array().round();
    if (kind_ == Kind::heavy_tails) {  // Cauchy columns, and a response with outliers.
      X_.array() /= random.normal(X_.rows(), X_.cols()).array().abs();
      y.array() /= random.normal(X_.rows(), 1).array().abs().sqrt();
    }
    for (sl::Index j = 1; kind_ == Kind::collinear && j < X_.cols(); j += 2)
      X_.col(j) = X_.col(j - 1) + 1e-5 * X_.col(j);
    if (kind_ == Kind::row_major) by_rows_ = X_;
    if (kind_ == Kind::floats) floats_ = X_.cast<float>();
  }

  /// What each public call makes of its X first, so that all storage shares one compilation.
  [[nodiscard]] sl::SampleView X() const {
    if (kind_ == Kind::row_major) return sl::detail::make_view(by_rows_);
    return kind_ == Kind::floats ? sl::detail::make_view(floats_) : sl::detail::make_view(X_);
  }

  sl::Vector y;
  sl::Labels labels;

 private:
  Kind kind_;
  sl::Matrix X_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_rows_;
  Eigen::MatrixXf floats_;
};

/// A method whose cost grows faster than the data gets less of it.
struct Limits {
  sl::Index fewer_rows = 1;  ///< Divides the rows of the large scenarios.
  sl::Index columns = 2000;
};

/// Times methods through each call that users make, and prints a line for each scenario.
class Survey {
 public:
  /// The patterns pick methods and scenarios by name.
  Survey(const std::string& methods, const std::string& scenarios)
      : methods_(methods), scenarios_(scenarios) {
    std::cout << "method,scenario,rows,columns,fit ms,fit MB,one row us,10000 rows "
                 "ms,cross_validate ms,tune ms,pipeline ms\n";
  }

  /// The first candidate stands for the method. Cross-validation has 5 folds, and tuning one split.
  template <class Y, class E>
  void supervised(const char* name, const std::vector<E>& candidates, const Limits& limits = {}) {
    each_scenario(name, limits, [&](const SurveyData& data) {
      const sl::SampleView X = data.X();
      const Y& y = std::get<const Y&>(std::tie(data.y, data.labels));
      time_model(
          X, [&] { return candidates[0].fit(X, y); },
          [](const auto& model, const sl::SampleView& rows) { return model.predict(rows); });
      print_time([&] { std::ignore = sl::cross_validate(candidates[0], X, y, sl::KFold{5}); });
      print_time([&] { std::ignore = sl::tune(candidates, X, y, sl::Holdout{}); });
      print_time([&] { std::ignore = sl::pipeline(sl::Standardize{}, candidates[0]).fit(X, y); });
    });
  }

  /// `use(model, rows)` stands for predicting.
  template <class E, class Use>
  void unsupervised(const char* name, const E& method, const Use& use, const Limits& limits = {}) {
    each_scenario(name, limits, [&](const SurveyData& data) {
      time_model(data.X(), [&] { return method.fit(data.X()); }, use);
    });
  }

 private:
  using Clock = std::chrono::steady_clock;

  void each_scenario(const char* method, const Limits& limits,
                     const std::function<void(const SurveyData&)>& time) const {
    if (!std::regex_search(method, methods_)) return;
    for (Scenario scenario : {Scenario{"small", 100, 10},
                              {"wide", 100, 2000},
                              {"usual", 100'000, 10},
                              {"row-major", 100'000, 10, Kind::row_major},
                              {"float", 100'000, 10, Kind::floats},
                              {"ties", 100'000, 10, Kind::ties},
                              {"heavy tails", 100'000, 10, Kind::heavy_tails},
                              {"collinear", 100'000, 10, Kind::collinear},
                              {"ten times", 1'000'000, 10}}) {
      if (!std::regex_search(scenario.name, scenarios_)) continue;
      if (scenario.columns > 10 && limits.columns <= 10) continue;
      if (scenario.rows > 100) scenario.rows /= limits.fewer_rows;
      scenario.columns = std::min(scenario.columns, limits.columns);
      std::cout << method << ',' << scenario.name << ',' << scenario.rows << ','
                << scenario.columns;
      try {
        time(SurveyData(scenario));
      } catch (const sl::FitError& error) {
        std::cout << ",\"" << error.what() << '"';
      }
      std::cout << '\n' << std::flush;
    }
  }

  template <class Fit, class Use>
  static void time_model(const sl::SampleView& X, const Fit& fit, const Use& use) {
    std::optional<decltype(fit())> model;
    const double before = megabytes_held();
    print_time([&] {
      model.reset();
      model.emplace(fit());
    });
    std::cout << ',' << std::lround(peak_megabytes() - before);
    sl::Index next = 0;
    print_time([&] { std::ignore = use(*model, X.middle_rows(next++ % X.rows(), 1)); }, 1e6, true);
    const sl::Index rows = std::min<sl::Index>(X.rows(), 10'000);
    print_time([&] { std::ignore = use(*model, X.middle_rows(0, rows)); },
               1e7 / static_cast<double>(rows));
  }

  /// The least time, or the mean, of as many runs as begin within 30 ms.
  static void print_time(const std::function<void()>& call, double per_second = 1e3,
                         bool mean = false) {
    const auto since = [](Clock::time_point start) {
      return std::chrono::duration<double>(Clock::now() - start).count();
    };
    const Clock::time_point first = Clock::now();
    double least = std::numeric_limits<double>::infinity();
    double runs = 0;
    for (; runs == 0 || since(first) < 0.03; ++runs) {
      const Clock::time_point start = Clock::now();
      call();
      least = std::min(least, since(start));
    }
    std::cout << ','
              << sl::detail::format_number(per_second * (mean ? since(first) / runs : least), 3);
  }

  /// Linux keeps a process's peak of resident memory, and starts it again when asked. Elsewhere
  /// these give 0.
  static double megabytes_held() {
#ifdef __GLIBC__
    malloc_trim(0);  // Otherwise a fit could reuse freed pages unseen.
#endif
    std::ofstream("/proc/self/clear_refs") << 5;
    return peak_megabytes();
  }

  static double peak_megabytes() {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word;) {
      if (word == "VmHWM:") status >> kilobytes;
    }
    return kilobytes / 1024;
  }

  std::regex methods_;
  std::regex scenarios_;
};

void survey_linear(Survey& survey);
void survey_local(Survey& survey);
void survey_learners(Survey& survey);
