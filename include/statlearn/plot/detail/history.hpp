#pragma once

#include <statlearn/neural/mlp_model.hpp>
#include <statlearn/plot/detail/shapes.hpp>

namespace statlearn::detail {

template <class = void>
[[nodiscard]] Figure plot_history(const LossCurves& history, const PlotOptions& options = {}) {
  std::vector<Series> all{{"training", 0, "8 3"}};
  if (history.validation.size() > 0) all.push_back({join({"held out, best at ", history.kept}), 1});
  for (std::size_t s = 0; s < all.size(); ++s) {
    const Vector& losses = s == 0 ? history.training : history.validation;
    for (Index e = 0; e < losses.size(); ++e)
      all[s].points.push_back({static_cast<double>(e + 1), losses[e]});
  }
  return draw_series({"plot_history", "Training", "epoch", "loss"}, all, options);
}

STATLEARN_PRECOMPILED(Figure plot_history<>(const LossCurves&, const PlotOptions&));

}  // namespace statlearn::detail
