#pragma once

#include <exception>
#include <string>
#include <string_view>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/function_ref.hpp>
#include <statlearn/testing/check_options.hpp>

namespace statlearn::detail {

/// The largest difference, relative to the largest expected entry. It is infinite if the sizes
/// differ or an entry is not finite.
inline double max_relative_error(const Matrix& actual, const Matrix& expected) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols() || !all_finite(actual) ||
      !all_finite(expected)) {
    return infinity;
  }
  const double size = expected.lpNorm<Eigen::Infinity>();
  return (actual - expected).lpNorm<Eigen::Infinity>() / (size > 0 ? size : 1);
}

/// Collects the failures of named checks.
class CheckReport {
 public:
  /// Runs a check, and returns whether it passed. An exception fails it and ends it.
  bool run_check(std::string_view name, FunctionRef<void()> check) {
    const Index previous_count = failure_count_;
    check_name_ = name;
    try {
      check();
    } catch (const std::exception& error) {
      add_failure({"unexpected exception: ", error.what()});
    } catch (...) {
      add_failure({"unexpected exception that is not a std::exception"});
    }
    return failure_count_ == previous_count;
  }

  void add_failure(MessageParts description) {
    lines_ += join({"\n  ", check_name_, ": ", join(description)});
    ++failure_count_;
  }

  /// A tolerance of 0 requires equality.
  void expect_close(MessageParts subject, const Matrix& actual, const Matrix& expected,
                    double tolerance) {
    if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
      return add_failure({join(subject), ": got ", actual.rows(), " x ", actual.cols(),
                          " values, expected ", expected.rows(), " x ", expected.cols()});
    }
    const double error = max_relative_error(actual, expected);
    if (error <= tolerance) return;
    Index row = 0;
    Index column = 0;
    Matrix differences = (actual - expected).cwiseAbs();
    for (Index i = 0; i < differences.size(); ++i) {
      if (is_nan(differences(i))) differences(i) = infinity;
    }
    differences.maxCoeff(&row, &column);
    add_failure({join(subject), ": got ", actual(row, column), ", expected ", expected(row, column),
                 " at row ", row, ", column ", column, " (relative error ", error, ", tolerance ",
                 tolerance, ")"});
  }

  /// The call must throw InvalidInput with `substring` in its message.
  void expect_invalid_input(MessageParts subject, std::string_view substring,
                            FunctionRef<void()> call) {
    std::string outcome = "no exception";
    try {
      call();
    } catch (const InvalidInput& error) {
      if (std::string_view(error.what()).find(substring) != std::string_view::npos) return;
      outcome = join({"\"", error.what(), "\""});
    } catch (const std::exception& error) {
      outcome = join({"another type of exception: ", error.what()});
    }
    add_failure({join(subject), ": expected InvalidInput with \"", substring, "\", got ", outcome});
  }

  void throw_if_failed() const {
    if (failure_count_ == 0) return;
    fail<ConformanceError>({"check_estimator: ", failure_count_,
                            failure_count_ == 1 ? " failure" : " failures", lines_});
  }

 private:
  std::string_view check_name_;
  std::string lines_;
  Index failure_count_ = 0;
};

}  // namespace statlearn::detail
