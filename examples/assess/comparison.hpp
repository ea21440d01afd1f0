#pragma once

#include <chrono>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <statlearn/statlearn.hpp>

#include "problem.hpp"

/// The cross-validated error of one method.
template <class Y>
struct MethodResult {
  std::string name;
  sl::CrossValidation<Y> cv = {};
  double seconds = 0;
  std::string choice = {};  ///< The setting that tuning on all the rows picks.
  std::optional<sl::Figure> tuning_curve = {};
};

/// A setting to tune, and the values to try.
struct Setting {
  std::string name;
  std::vector<double> values;
  bool logarithmic = false;
};

inline std::string format_digits(double value, int count = 4) {
  std::ostringstream text;
  text.precision(count);
  text << value;
  return text.str();
}

/// Cross-validates methods on a problem's folds. Imputing, standardising and tuning all happen
/// inside each training fold, so the errors are those of the whole procedure.
template <class Y>
class MethodComparison {
 public:
  MethodComparison(const Problem& problem, const Y& y, sl::Index seed) : problem_(problem), y_(y) {
    const sl::Partition partition = problem.folds.split(y);
    const sl::Index training = y.size() - (y.size() + partition.size() - 1) / partition.size();
    inner_ = {.folds = std::clamp<sl::Index>(training, 2, 5), .seed = seed};
    min_training_rows_ = training - (training + inner_.folds - 1) / inner_.folds;
  }

  std::vector<MethodResult<Y>> results;
  std::vector<std::string> notes;

  [[nodiscard]] sl::Index rows() const { return problem_.X.rows(); }
  [[nodiscard]] sl::Index columns() const { return problem_.X.cols(); }

  [[nodiscard]] const Y& response() const { return y_; }
  [[nodiscard]] const sl::KFold& inner_folds() const { return inner_; }

  /// The smallest training set of any fit during tuning.
  [[nodiscard]] sl::Index get_min_training_rows() const { return min_training_rows_; }

  void skip(const std::string& name, const std::string& reason) {
    notes.push_back(name + " is left out: " + reason + '.');
  }

  /// Returns whether the method could be fitted.
  template <class E>
  bool evaluate(const std::string& name, const E& estimator) {
    try {
      const auto start = std::chrono::steady_clock::now();
      MethodResult<Y> result{
          name, sl::cross_validate(add_preprocessing(estimator), problem_.X, y_, problem_.folds,
                                   sl::Run{.on_progress = sl::ProgressBar(name)})};
      result.seconds =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      results.push_back(std::move(result));
      return true;
    } catch (const sl::FitError& error) {
      skip(name, error.what());
    } catch (const sl::InvalidInput& error) {
      skip(name, error.what());
    }
    return false;
  }

  template <class E>
  void evaluate_if(bool applies, const std::string& reason, const std::string& name,
                   const E& estimator) {
    if (!applies) return skip(name, reason);
    evaluate(name, estimator);
  }

  template <class Make>
  void evaluate(const std::string& name, const Setting& setting, const Make& make) {
    const auto procedure = sl::tuned(sl::grid(setting.values, make), inner_);
    if (!evaluate(name, procedure)) return;
    MethodResult<Y>& result = results.back();
    try {
      const sl::Tuning tuning = add_preprocessing(procedure).fit(problem_.X, y_).last().tuning();
      result.choice = setting.name + " = " + format_digits(setting.values[tuning.best], 3);
      result.tuning_curve = sl::plot_tuning(tuning, {.title = name,
                                                     .x_label = setting.name,
                                                     .x = setting.values,
                                                     .log_x = setting.logarithmic});
    } catch (const sl::FitError& error) {
      notes.push_back(name + " has no tuning curve: " + error.what() + '.');
    }
  }

 private:
  template <class E>
  static auto add_preprocessing(const E& estimator) {
    return sl::pipeline(sl::Impute{}, sl::Standardize{}, estimator);
  }

  const Problem& problem_;
  const Y& y_;
  sl::KFold inner_;
  sl::Index min_training_rows_ = 0;
};
