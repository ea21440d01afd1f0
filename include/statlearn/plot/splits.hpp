#pragma once

#include <statlearn/core/concepts.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/plot/detail/splits.hpp>

namespace statlearn {

/// Which rows each of a splitter's first 20 splits trains and tests on. Where a pixel has several
/// rows, it shows the one in its middle.
template <class S, Response R>
  requires detail::SplitterOf<S, detail::ResponseOf<R>>
[[nodiscard]] Figure plot_splits(const S& splitter, const R& y, const PlotOptions& options = {}) {
  const detail::ResponseOf<R> response = detail::convert_response("plot_splits", y);
  const auto& splits = splitter.split(response);
  return detail::draw_splits([&](Index s) -> Split { return splits[s]; },
                             static_cast<Index>(splits.size()), response.size(), options);
}

}  // namespace statlearn
