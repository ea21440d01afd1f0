#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <statlearn/data/weights.hpp>
#include <statlearn/protocol/fit_context.hpp>

// All that the library knows of an estimator type comes from EstimatorTraits. The optional members
// are listed in docs/contributing.md.

namespace statlearn {

/// What a predict_out_of_fold allows for. It is never given a task that needs more.
struct ShortcutCapabilities {
  bool weights = false;          ///< SampleView::weights.
  bool copies = false;           ///< SplitRange::copies.
  bool standardization = false;  ///< That PendingTransform.
  bool change_of_basis = false;  ///< That PendingTransform.
};

struct Capabilities {
  bool weights = false;           ///< It can be fitted with a weight for each row.
  bool moments = false;           ///< Its fit depends on the rows only through their Moments.
  bool distributed_rows = false;  ///< Its fit uses FitContext::communicator.
  bool removed_offsets = false;   ///< Its model has removed_offsets(X); see SampleView.
  bool missing_values = false;    ///< X may hold NaN.
  bool categories = false;        ///< It reads a column as levels where ColumnMetadata says so.
  bool unlabelled_rows = false;  ///< It holds rows that go through FitContext::apply_earlier_steps.

  ShortcutCapabilities shortcut = {};
};

namespace detail {

inline constexpr ShortcutCapabilities any_task{true, true, true, true};

/// Call in a catch block around the user's code, which got a copy of the rows of X. Any row index
/// in its error counts within that copy, so this says so.
[[noreturn, gnu::cold]] inline void rethrow_for_copied_rows(const SampleView& X) {
  if (X.source_row_indices == nullptr && X.first_source_row == 0) throw;
  const std::string note = join({" (counting within a subset of ", X.rows(), " rows)"});
  const auto mentions_row = [](const std::exception& error) {
    return std::string_view(error.what()).find(" row ") != std::string_view::npos;
  };
  try {
    throw;
  } catch (const CopiedRowError&) {
    throw;
  } catch (const InvalidInput& error) {
    if (!mentions_row(error)) throw;
    fail<CopiedRowError>({error.what(), note});
  } catch (const FitError& error) {
    if (!mentions_row(error)) throw;
    fail<FitError>({error.what(), note});
  }
}

/// Returns fit(X), where X is the features as a Matrix.
template <class Y, class Fit>
auto call_user_fit(const DatasetView<Y>& dataset, const Fit& fit) {
  const Matrix copy = dataset.matrix != nullptr ? Matrix() : to_matrix(dataset.features);
  const Matrix& X = dataset.matrix != nullptr ? *dataset.matrix : copy;
  using Model = decltype(fit(X));
  try {
    if constexpr (std::move_constructible<Model>) {
      std::optional<Model> model;
      run_user_code([&] { model.emplace(fit(X)); });
      return Model(std::move(*model));
    } else {
      return fit(X);  // It cannot be passed out of a parallel region.
    }
  } catch (...) {
    rethrow_for_copied_rows(dataset.features);
  }
}

}  // namespace detail

/// Adapts a type with a const fit(X, y) or fit(X), and optionally fit(X, y, weights). To give such
/// a type a shortcut, derive its EstimatorTraits from this and add predict_out_of_fold.
template <class E>
struct DefaultEstimatorTraits {
  static constexpr std::string_view name = "fit";
  static constexpr Capabilities capabilities{.weights = detail::FitsWeighted<E, Vector> ||
                                                        detail::FitsWeighted<E, Labels>};

  /// The type of X that its model's members are given.
  using ModelInput = Matrix;

  template <class Y>
  static constexpr bool accepts_response = detail::FitsWithoutResponse<E> || detail::Fits<E, Y>;

  static void validate_options(const E& /*estimator*/, const FitContext& /*context*/) {}

  template <class Y>
  static ModelOf<E, Y> fit(const E& estimator, const DatasetView<Y>& dataset,
                           const FitContext& /*context*/) {
    return detail::call_user_fit(dataset, [&](const Matrix& X) -> ModelOf<E, Y> {
      if constexpr (detail::FitsWeighted<E, Y>) {
        if (dataset.features.weights != nullptr) {
          return estimator.fit(X, dataset.response, detail::copy_weights(dataset.features));
        }
      }
      if constexpr (detail::Fits<E, Y>) {
        return estimator.fit(X, dataset.response);
      } else {
        return estimator.fit(X);
      }
    });
  }
};

/// The base of the traits of an estimator that is implemented on views, as the library's are. They
/// add `name` and `fit`. `Responses` are the types Y that its fit takes.
template <class... Responses>
struct ViewEstimatorTraits {
  static constexpr Capabilities capabilities{};
  using ModelInput = SampleView;

  template <class Y>
  static constexpr bool accepts_response = (std::same_as<Y, Responses> || ...);

  static void validate_options(const auto& /*estimator*/, const FitContext& /*context*/) {}
};

template <class E>
struct EstimatorTraits : DefaultEstimatorTraits<E> {};

namespace detail {

template <class E>
inline constexpr std::string_view estimator_name = EstimatorTraits<E>::name;

template <class E>
inline constexpr Capabilities capabilities_of = EstimatorTraits<E>::capabilities;

template <class E, class Y>
concept AcceptsResponse = EstimatorTraits<E>::template accepts_response<Y>;

template <class E, class Y>
concept FitsOneResponse =
    (std::same_as<Y, Vector> || std::same_as<Y, Labels>) && AcceptsResponse<E, Y>;

template <class E, class Y>
using FittedModel = decltype(EstimatorTraits<E>::fit(std::declval<const E&>(),
                                                     std::declval<const DatasetView<Y>&>(),
                                                     std::declval<const FitContext&>()));

template <class E>
concept UsesViews = std::same_as<typename EstimatorTraits<E>::ModelInput, SampleView>;

/// X as the ModelInput of E. A Matrix is never copied.
template <class E, Features T>
decltype(auto) to_model_input(const T& X) {
  if constexpr (UsesViews<E>) {
    return make_view(X);
  } else if constexpr (std::same_as<T, Matrix>) {
    return (X);
  } else {
    return to_matrix(make_view(X));
  }
}

/// The result would outlive the rows that it refers to.
template <class E>
void to_model_input(OwningSampleView&& X) = delete;

/// A dataset that holds the ModelInput of E, so that a fit and later predictions share one copy.
template <class E, class Y>
class MaterializedDataset : public DatasetView<Y> {
 public:
  explicit MaterializedDataset(const DatasetView<Y>& dataset) : DatasetView<Y>(dataset) {
    if (UsesViews<E> || dataset.matrix != nullptr) return;
    copy_ = to_matrix(dataset.features);
    this->matrix = &copy_;
  }

  MaterializedDataset(const MaterializedDataset&) = delete;
  MaterializedDataset& operator=(const MaterializedDataset&) = delete;
  ~MaterializedDataset() = default;

  [[nodiscard]] const auto& get_model_input() const {
    if constexpr (UsesViews<E>) {
      return this->features;
    } else {
      return *this->matrix;
    }
  }

 private:
  Matrix copy_;
};

}  // namespace detail
}  // namespace statlearn
