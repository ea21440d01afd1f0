#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/products.hpp>

namespace statlearn {

class InteractionsModel {
 public:
  InteractionsModel(Index input_count, std::vector<detail::Product> products)
      : input_count_(input_count), products_(std::move(products)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return input_count_; }
  [[nodiscard]] Index get_output_count() const { return input_count_ + std::ssize(products_); }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    for (Index j = 0; j < input_count_; ++j) detail::copy_column(X, j, out.col(j));
    for (Index k = 0; k < std::ssize(products_); ++k) {
      double* product = out.col(input_count_ + k);
      std::fill_n(product, out.rows, 1.0);
      for (const Index j : products_[k]) {
        for (Index i = 0; i < out.rows; ++i) product[i] *= out(i, j);
      }
    }
    detail::check_output(caller_name, X, out);
  }

  /// A product is named "a:b".
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns(input.begin(), input.end());
    for (const detail::Product& product : products_) {
      std::string& name = columns.emplace_back().name;
      for (const Index j : product)
        name += detail::join({name.empty() ? "" : ":", detail::get_column_name(input, j)});
    }
    return columns;
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(get_output_count());
    for (Index j = 0; j < offsets.size(); ++j) offsets[j] = j < X.cols() ? X.removed_offset(j) : 0;
    return offsets;
  }

  static constexpr const char* saved_name = "InteractionsModel";
  static auto fields(auto visit) {
    return visit("input_count",
                 detail::require_at_most(&InteractionsModel::input_count_, detail::max_rows),
                 "products", detail::require_non_negative(&InteractionsModel::products_));
  }
  [[nodiscard]] bool is_consistent() const {
    for (const detail::Product& product : products_) {
      for (const Index j : product) {
        if (j >= input_count_) return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::string_view caller_name = "InteractionsModel::transform";

  Index input_count_;
  std::vector<detail::Product> products_;
};

template <std::same_as<InteractionsModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Adds, last, products of chosen columns. A category that has been encoded gives a product for
/// each of its indicators.
struct Interactions {
  /// The factors of each product, such as {{"age", "sex"}, {"dose", "age", "sex"}}.
  std::vector<ColumnSelection> terms = {};

  static constexpr Index max_products = 1'000'000;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Interactions, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const Interactions&) const = default;
};

template <>
struct EstimatorTraits<Interactions> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Interactions::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  static void validate_options(const Interactions& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "the number of terms", std::ssize(options.terms),
                           1);
    for (const ColumnSelection& term : options.terms) {
      detail::check_at_least(context.caller_name, "the number of columns in each of terms",
                             std::ssize(term.keys), 2);
    }
  }

  template <class Y>
  static InteractionsModel fit(const Interactions& options, const DatasetView<Y>& dataset,
                               const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    return {X.cols(), detail::list_products(name, options.terms, X, Interactions::max_products)};
  }

  /// It learns nothing from the rows.
  static std::optional<detail::DeferredStep> defer_step(const Interactions& /*options*/,
                                                        const SampleView& /*X*/,
                                                        const SplitRange& /*splits*/,
                                                        PendingTransform earlier) {
    if (earlier != PendingTransform::none) return std::nullopt;
    return detail::DeferredStep{.is_applied = true};
  }

  static constexpr auto list_options(auto visit) { return visit("terms", &Interactions::terms); }
};

STATLEARN_PRECOMPILED_FIT(Interactions, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const InteractionsModel&,
                                                         const SampleView&));

}  // namespace statlearn
