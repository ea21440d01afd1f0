#pragma once

#include <statlearn/data/weights.hpp>
#include <statlearn/linear/summary.hpp>
#include <statlearn/stream/detail/group_moments.hpp>
#include <statlearn/stream/detail/pseudo_observations.hpp>
#include <statlearn/stream/detail/summarize_moments.hpp>

namespace statlearn {

/// The count, means and scatter of any number of rows, in O(p^2) memory, for each class if they
/// have classes. Least squares, ridge, the lasso, principal components and the Gaussian classifiers
/// can be fitted from them.
class Moments {
  using Kind = detail::GroupMoments::Kind;

 public:
  Moments() = default;
  explicit Moments(detail::GroupMoments sums) : sums_(std::move(sums)) {}

  /// Each call must have the same columns and kind of response. One that throws changes nothing.
  template <Features T>
  void add(const T& X) {
    const OwningSampleView data = detail::make_view(X);
    check_chunk(data, data.rows());
    sums_.add(name, Kind::no_response, data, {}, {});
  }

  template <Response R>
  void add(const Features auto& X, const R& y) {
    const OwningSampleView data = detail::make_view(X);
    const detail::ResponseOf<R> response = detail::copy_response(name, y);
    check_chunk(data, response.size());
    if constexpr (LabelResponse<R>) {
      sums_.add(name, Kind::classes, data, {}, detail::encode_classes(response));
    } else {
      sums_.add(name, Kind::real, data, detail::make_view(response), {});
    }
  }

  void add(const Features auto& X, const Response auto& y, const RowWeights auto& weights) {
    const Index row_count = detail::get_row_count(X);
    if (row_count == std::ssize(y) && row_count == std::ssize(weights) &&
        (detail::as_column(weights).array() == 0).all())
      return;
    const Vector values = detail::copy_as_real(name, weights, "weights");
    const OwningSampleView data = detail::make_view(X);
    const auto response = detail::convert_response(name, y);
    detail::with_positive_weight_rows(
        name, DatasetView<detail::ResponseOf<decltype(response)>>{data, response},
        detail::normalize_weights(name, detail::PartialWeights(values)),
        [&](const auto& subset, const auto& /*rows*/) {
          detail::check_finite_response(name, subset);
          add(subset.features, subset.response);
        });
  }

  /// The same as adding the other's rows, up to rounding.
  void merge(const Moments& other) { sums_.merge("Moments::merge", other.sums_); }

  /// Apart from any of weight 0.
  [[nodiscard]] Index rows() const { return sums_.rows(); }
  [[nodiscard]] Index columns() const { return sums_.columns; }

  [[nodiscard]] const detail::GroupMoments& sums() const { return sums_; }

  void check_kind(std::string_view caller_name, Kind needed) const {
    sums_.check_has_rows(caller_name);
    if (sums_.kind == needed) return;
    detail::fail<InvalidInput>({caller_name,
                                ": from moments, this needs rows that were added with ",
                                needed == Kind::real ? "a floating" : "an integer", " response"});
  }

 private:
  static constexpr std::string_view name = "Moments::add";

  /// A chunk may be empty.
  static void check_chunk(const SampleView& X, Index responses) {
    if (X.rows() == 0 && responses == 0) return;
    detail::check_shape(name, X, responses);
    detail::check_has_columns(name, X);
  }

  detail::GroupMoments sums_;
};

/// What estimator.fit(moments) does.
template <class E>
  requires(detail::capabilities_of<E>.moments)
ModelOf<E, detail::MomentsResponse<E>> fit_estimator(const E& estimator, const Moments& moments,
                                                     const Run& run = {}) {
  using Kind = detail::GroupMoments::Kind;
  constexpr std::string_view caller_name = detail::estimator_name<E>;
  if constexpr (Regressor<E>) moments.check_kind(caller_name, Kind::real);
  if constexpr (Classifier<E> && !Regressor<E>) moments.check_kind(caller_name, Kind::classes);
  moments.sums().check_has_rows(caller_name);
  const bool is_centred = detail::has_intercept(estimator);
  const detail::PseudoObservations<> rows(moments.sums(), is_centred);
  const SampleView& X = rows;
  auto model = [&] {
    if constexpr (std::same_as<detail::MomentsResponse<E>, Labels>) {
      return fit_estimator(estimator, X, rows.labels, run);
    } else {
      return fit_estimator(estimator, X, rows.y, run);
    }
  }();
  return is_centred ? model.translated(rows.shift) : model;
}

/// With classical standard errors only, and no diagnostics of single rows, since those need the
/// rows.
template <class E = LeastSquares>
[[nodiscard]] Summary summary(const E& estimator, const Moments& moments,
                              const SummaryOptions& options = {}) {
  if constexpr (std::same_as<E, LeastSquares>) {
    moments.check_kind("summary", detail::GroupMoments::Kind::real);
    return detail::summarize_moments(estimator, moments.sums(), options);
  } else {
    static_assert(std::same_as<E, LeastSquares>,
                  "summary of Moments takes LeastSquares; Glm and Logistic need the rows");
    return {};
  }
}

}  // namespace statlearn
