#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <statlearn/protocol/estimator_traits.hpp>

// What every wrapper forwards, derived from the one member of its traits
//
//   static void visit_children(auto& wrapper, auto visitor);
//
// That calls visitor(child) for each estimator, splitter, loss or set of weights in the wrapper.
// The last child is the one that determines the predictions.

namespace statlearn {

template <class E>
struct Weighted;

}  // namespace statlearn

namespace statlearn::detail {

/// For the tools of a method that also take it weighted.
template <class E>
inline constexpr bool is_weighted = false;

template <class E>
inline constexpr bool is_weighted<Weighted<E>> = true;

template <class E>
concept Wrapper = requires(const E& wrapper) {
  EstimatorTraits<E>::visit_children(wrapper, [](const auto& /*child*/) {});
};

/// Validated row weights, which copies share.
class SharedWeights {
 public:
  explicit SharedWeights(Vector weights)
      : weights_(std::make_shared<const Vector>(std::move(weights))) {}

  [[nodiscard]] const Vector& values() const { return *weights_; }

  [[nodiscard]] SharedWeights subset(const std::vector<Index>& rows) const {
    return SharedWeights(select_checked_entries("weighted", "weights", values(), rows));
  }

  void check_row_count(std::string_view caller_name, Index row_count) const {
    check_entry_count(caller_name, "weights", values().size(), row_count);
  }

  bool operator==(const SharedWeights& other) const {
    return weights_ == other.weights_ ||
           std::equal(values().data(), values().data() + values().size(), other.values().data(),
                      other.values().data() + other.values().size());
  }

 private:
  std::shared_ptr<const Vector> weights_;
};

/// Assignment that also works for a user's type with a const member or a lambda in it.
template <class T>
void replace_value(T& target, T value) {
  if constexpr (std::is_move_assignable_v<T>) {
    target = std::move(value);
  } else {
    std::destroy_at(&target);
    std::construct_at(&target, std::move(value));
  }
}

/// An estimator, splitter or loss, with any per-row data in it restricted to the given rows.
template <class T>
decltype(auto) select_rows(const T& options, [[maybe_unused]] const std::vector<Index>& rows) {
  if constexpr (Wrapper<T>) {
    T copy = options;
    EstimatorTraits<T>::visit_children(copy, [&]<class Child>(Child& child) {
      if constexpr (Wrapper<Child> || HasPerRowData<Child>) {
        replace_value(child, select_rows(child, rows));
      }
    });
    return copy;
  } else if constexpr (HasPerRowData<T>) {
    return options.subset(rows);
  } else {
    return (options);
  }
}

/// Per-row data must match the whole dataset: once it is restricted to a fold, a wrong length no
/// longer shows.
template <class T>
void check_row_count([[maybe_unused]] std::string_view caller_name,
                     [[maybe_unused]] const T& options, [[maybe_unused]] Index row_count) {
  if constexpr (Wrapper<T>) {
    EstimatorTraits<T>::visit_children(
        options, [&](const auto& child) { check_row_count(caller_name, child, row_count); });
  } else if constexpr (requires { options.check_row_count(caller_name, row_count); }) {
    options.check_row_count(caller_name, row_count);
  }
}

inline const double* find_fit_weights(const SharedWeights& weights) {
  return weights.values().data();
}

/// The weights of a weighted(estimator, w), or of a wrapper around one. Otherwise null.
template <class T>
const double* find_fit_weights([[maybe_unused]] const T& options) {
  const double* weights = nullptr;
  if constexpr (Wrapper<T>) {
    EstimatorTraits<T>::visit_children(
        options, [&](const auto& child) { weights = find_fit_weights(child); });
  }
  return weights;
}

/// Whether it or any child has Capabilities::unlabelled_rows.
template <class E>
bool holds_unlabelled_rows([[maybe_unused]] const E& estimator) {
  bool result = capabilities_of<E>.unlabelled_rows;
  if constexpr (Wrapper<E>) {
    EstimatorTraits<E>::visit_children(
        estimator, [&](const auto& child) { result = result || holds_unlabelled_rows(child); });
  }
  return result;
}

/// Whether the fit is equivariant under a shift of the origin.
template <class E>
bool has_intercept([[maybe_unused]] const E& estimator) {
  bool result = true;
  if constexpr (Wrapper<E>) {
    EstimatorTraits<E>::visit_children(estimator,
                                       [&](const auto& child) { result = has_intercept(child); });
  } else if constexpr (requires { EstimatorTraits<E>::has_intercept(estimator); }) {
    result = EstimatorTraits<E>::has_intercept(estimator);
  }
  return result;
}

/// A wrapper that only changes the data of one inner estimator, as pipelines and `weighted` do. Its
/// traits have the member pointer `inner_estimator`; get_inner_model(model);
/// with_inner_dataset(wrapper, dataset, context, use), which returns use(inner dataset); and
/// `adapts_to_response`, which says whether that dataset depends on y.
template <class E>
concept DataAdapter = requires { EstimatorTraits<E>::inner_estimator; };

template <DataAdapter E>
using InnerEstimator =
    std::remove_cvref_t<decltype(std::declval<E>().*EstimatorTraits<E>::inner_estimator)>;

}  // namespace statlearn::detail
