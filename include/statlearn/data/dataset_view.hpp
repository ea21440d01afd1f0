#pragma once

#include <concepts>

#include <statlearn/data/sample_view.hpp>

namespace statlearn {

/// The response type of an unsupervised fit.
struct NoResponse {};

/// A non-owning view of the data of one fit. Y is Vector, Labels, Matrix for several responses, or
/// NoResponse.
template <class Y>
struct DatasetView {
  SampleView features;
  const Y& response;

  /// If set, a Matrix that equals `features` and outlives the fit. An estimator that needs a Matrix
  /// gets it in place of a copy.
  const Matrix* matrix = nullptr;
};

namespace detail {

inline constexpr NoResponse empty_response;

template <class Y>
Y select_response_rows([[maybe_unused]] const Y& y, [[maybe_unused]] Rows rows) {
  if constexpr (std::same_as<Y, NoResponse>) {
    return {};
  } else if constexpr (std::same_as<Y, Matrix>) {
    return to_matrix(OwningSampleView(make_view(y), rows));
  } else {
    return select_entries(y, rows);
  }
}

/// Selected rows of a dataset. Only the response is copied.
template <class Y>
class DatasetSubset {
 public:
  DatasetSubset(const DatasetView<Y>& whole, Rows rows)
      : features_(whole.features, rows), response_(select_response_rows(whole.response, rows)) {}

  [[nodiscard]] DatasetView<Y> get_view() const { return {features_, response_}; }

 private:
  OwningSampleView features_;
  Y response_;
};

}  // namespace detail
}  // namespace statlearn
