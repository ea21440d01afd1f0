#pragma once

#include <functional>
#include <string>

#include <statlearn/data/checks.hpp>

namespace statlearn {

/// A copy of a model of one column, with its name in a legend.
class NamedFit {
 public:
  template <detail::Predicts<Vector> Model>
  NamedFit(std::string name, const Model& model)
      : name_(std::move(name)), predict_([model](const Matrix& x) {
          return detail::copy_response("plot_fits", model.predict(x), "the prediction");
        }) {}

  /// The truth, from a population.
  template <detail::KnowsMean P>
  NamedFit(std::string name, const P& population)
      : name_(std::move(name)), predict_([population](const Matrix& x) {
          return detail::copy_response("plot_fits", population.mean(x), "the population's mean");
        }) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Vector predict(const Matrix& x) const { return predict_(x); }

 private:
  std::string name_;
  std::function<Vector(const Matrix&)> predict_;
};

}  // namespace statlearn
