#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>

namespace statlearn {

class PcaModel {
 public:
  PcaModel(detail::Affine map, Vector variances, double total_variance)
      : map_(std::move(map)), variances_(std::move(variances)), total_variance_(total_variance) {}

  /// The scores: a column for each component.
  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::evaluate<Matrix>("PcaModel::transform", map_, detail::make_view(X));
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> /*input*/) const {
    return detail::make_numbered_columns("PC", map_.slopes.cols(), 1);
  }

  /// The points, in the units of X, that have these scores.
  [[nodiscard]] Matrix inverse_transform(const Features auto& scores) const {
    const detail::Affine back{map_.level, detail::transposed(map_.slopes), map_.origin};
    return detail::evaluate<Matrix>("PcaModel::inverse_transform", back, detail::make_view(scores));
  }

  /// p x components, of unit length, each with its largest entry positive. A component in which the
  /// rows vary only by rounding has an axis of zeros.
  [[nodiscard]] const Matrix& axes() const { return map_.slopes; }
  [[nodiscard]] const Vector& means() const { return map_.origin; }

  /// Of the scores, with divisor n - 1.
  [[nodiscard]] const Vector& variances() const { return variances_; }

  /// Each component's fraction of the variance of all the columns.
  [[nodiscard]] Vector explained() const {
    return variances_ / (total_variance_ > 0 ? total_variance_ : 1);
  }

  [[nodiscard]] PcaModel translated(const detail::Shift& shift) const {
    detail::Affine map = map_;
    detail::Shift{shift.x}.apply(map);
    return {std::move(map), variances_, total_variance_};
  }

  static constexpr const char* saved_name = "PcaModel";
  static auto fields(auto visit) {
    return visit("map", detail::require_finite(&PcaModel::map_), "variances",
                 detail::require_not_nan(&PcaModel::variances_), "total_variance",
                 detail::require_not_nan(&PcaModel::total_variance_));
  }
  [[nodiscard]] bool is_consistent() const { return variances_.size() == map_.level.size(); }

 private:
  friend class RowEvaluator<PcaModel>;

  detail::Affine map_;
  Vector variances_;
  double total_variance_;
};

template <std::same_as<PcaModel> Model>
class RowEvaluator<Model> : public detail::AffineEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model) : detail::AffineEvaluator<>(model.map_) {}

  [[nodiscard]] RowSpan transform(RowSpan row) { return evaluate("PcaModel::transform", row); }
};

}  // namespace statlearn
