#pragma once

#include <statlearn/plot/detail/regions.hpp>
#include <statlearn/simulate/bayes_classifier.hpp>

namespace statlearn {

/// The regions in which a classifier of two columns predicts each class, under the points (X, y).
template <detail::Predicts<Labels> Model>
[[nodiscard]] Figure plot_regions(const Model& model, const Features auto& X,
                                  const LabelResponse auto& y, const PlotOptions& options = {}) {
  return detail::draw_regions([&](const Matrix& points) -> Labels { return model.predict(points); },
                              {}, detail::make_view(X), detail::copy_response("plot_regions", y),
                              options);
}

/// The same, with the population's Bayes boundary.
template <detail::Predicts<Labels> Model, detail::KnowsProbabilities P>
[[nodiscard]] Figure plot_regions(const Model& model, const Features auto& X,
                                  const LabelResponse auto& y, const P& population,
                                  const PlotOptions& options = {}) {
  const BayesClassifier<P> bayes = bayes_classifier(population);
  return detail::draw_regions([&](const Matrix& points) -> Labels { return model.predict(points); },
                              [&](const Matrix& points) { return bayes.predict(points); },
                              detail::make_view(X), detail::copy_response("plot_regions", y),
                              options);
}

}  // namespace statlearn
