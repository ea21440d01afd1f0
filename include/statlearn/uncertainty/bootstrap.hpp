#pragma once

#include <statlearn/uncertainty/bootstrap_result.hpp>
#include <statlearn/uncertainty/detail/bootstrap.hpp>

// Efron and Tibshirani (1993), An Introduction to the Bootstrap, chapters 6, 10, 13 and 14.

namespace statlearn {

/// The bootstrap of statistic(rows), a number or an Eigen vector. `rows` is a sorted std::vector of
/// row numbers below n, with repeats. The statistic is called from several threads at once.
template <detail::Statistic<std::vector<Index>> F>
[[nodiscard]] Bootstrap bootstrap(const F& statistic, std::integral auto n,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  return detail::run_bootstrap(
      [&](const std::vector<Index>& rows) { return detail::flatten_statistic(statistic(rows)); },
      static_cast<Index>(n), options, run);
}

/// The bootstrap of statistic(X). It gets a Matrix, or a Vector or Labels if X is a column at
/// compile time, a std::vector or a std::span.
template <class F, Response T,
          class Sample = std::conditional_t<detail::ColumnOf<T>::ColsAtCompileTime == 1,
                                            detail::ResponseOf<T>, Matrix>>
  requires detail::Statistic<F, Sample>
[[nodiscard]] Bootstrap bootstrap(const F& statistic, const T& X,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  const OwningSampleView data = detail::make_view(detail::as_column(X));
  return detail::run_bootstrap(
      [&](const std::vector<Index>& rows) {
        const Sample sample = detail::to_matrix(OwningSampleView(data, rows))
                                  .template cast<typename Sample::Scalar>();
        return detail::flatten_statistic(statistic(sample));
      },
      data.rows(), options, run);
}

/// The bootstrap of statistic(X, y), drawing rows of both together.
template <class F, Response R>
  requires detail::Statistic<F, Matrix, detail::ResponseOf<R>>
[[nodiscard]] Bootstrap bootstrap(const F& statistic, const detail::Dense auto& X, const R& y,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  const OwningSampleView data = detail::make_view(X);
  const auto response = detail::copy_response("bootstrap", y);
  detail::check_shape("bootstrap", data, response.size());
  return detail::run_bootstrap(
      [&](const std::vector<Index>& rows) {
        return detail::flatten_statistic(statistic(detail::to_matrix(OwningSampleView(data, rows)),
                                                   detail::select_entries(response, rows)));
      },
      data.rows(), options, run);
}

}  // namespace statlearn
