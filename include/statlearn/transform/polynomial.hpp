#pragma once

#include <optional>
#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/monomials.hpp>

namespace statlearn {

class PolynomialModel {
 public:
  PolynomialModel(std::vector<detail::Monomial> terms, Vector lowest, Vector highest)
      : terms_(std::move(terms)), lowest_(std::move(lowest)), highest_(std::move(highest)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return lowest_.size(); }
  [[nodiscard]] Index get_output_count() const { return std::ssize(terms_); }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    detail::evaluate_monomials(terms_, lowest_, highest_, X, out);
    detail::check_output(caller_name, X, out);
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    return detail::describe_monomials(terms_, input);
  }

  /// SampleView::removed_offsets for its output on X. Factors of at most 1 add their roundings.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(std::ssize(terms_));
    for (Index t = 0; t < offsets.size(); ++t) {
      const auto [j, mapped, left, right] = terms_[t];
      if (j < 0) {
        offsets[t] = offsets[left] + offsets[right];
      } else if (mapped && highest_[j] > lowest_[j]) {
        offsets[t] = std::hypot(lowest_[j] + highest_[j], 2 * X.removed_offset(j)) /
                     (highest_[j] - lowest_[j]);
      } else {
        offsets[t] = X.removed_offset(j);
      }
    }
    return offsets;
  }

  static constexpr const char* saved_name = "PolynomialModel";
  static auto fields(auto visit) {
    return visit("terms", &PolynomialModel::terms_, "lowest",
                 detail::require_finite(&PolynomialModel::lowest_), "highest",
                 detail::require_finite(&PolynomialModel::highest_));
  }
  [[nodiscard]] bool is_consistent() const {
    for (Index t = 0; t < std::ssize(terms_); ++t) {
      const auto [input, mapped, left, right] = terms_[t];
      if (input >= lowest_.size() ||
          (input < 0 && (std::min(left, right) < 0 || std::max(left, right) >= t)))
        return false;
    }
    return lowest_.size() == highest_.size();
  }

 private:
  static constexpr std::string_view caller_name = "PolynomialModel::transform";

  std::vector<detail::Monomial> terms_;
  Vector lowest_;
  Vector highest_;
};

template <std::same_as<PolynomialModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Replaces columns by their powers 1..degree. Each is first mapped to [-1, 1] by its training
/// range, so that years and timestamps work. Other columns pass through, all in their order, and
/// any products come last. There is no constant column.
struct Polynomial {
  Index degree = 2;
  std::vector<Index> columns = {};  ///< Those to expand. Empty means all.
  bool interactions = false;        ///< Add their products, up to a total degree of `degree`.
  bool raw = false;                 ///< Take powers of the values as they are.

  static constexpr Index max_terms = 1'000'000;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Polynomial, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const Polynomial&) const = default;
};

template <>
struct EstimatorTraits<Polynomial> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Polynomial::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  static void validate_options(const Polynomial& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "degree", options.degree, 1);
  }

  template <class Y>
  static PolynomialModel fit(const Polynomial& options, const DatasetView<Y>& dataset,
                             const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    std::vector<detail::Monomial> terms = detail::list_monomials(options, X.cols());
    auto [lowest, highest] = detail::find_column_ranges(name, X);
    return {std::move(terms), std::move(lowest), std::move(highest)};
  }

  /// With a constant, the powers span the same functions whatever range they were mapped by. Raw
  /// powers learn nothing from the rows at all.
  static std::optional<detail::DeferredStep> defer_step(const Polynomial& options,
                                                        const SampleView& /*X*/,
                                                        const SplitRange& /*splits*/,
                                                        PendingTransform earlier) {
    using enum PendingTransform;
    if (earlier == change_of_basis || (options.raw && earlier != none)) return std::nullopt;
    return detail::DeferredStep{.pending_transform = options.raw ? none : change_of_basis,
                                .is_applied = true};
  }

  static constexpr auto list_options(auto visit) {
    return visit("degree", &Polynomial::degree, "columns", &Polynomial::columns, "interactions",
                 &Polynomial::interactions, "raw", &Polynomial::raw);
  }
};

STATLEARN_PRECOMPILED_FIT(Polynomial, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const PolynomialModel&,
                                                         const SampleView&));

}  // namespace statlearn
