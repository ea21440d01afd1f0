#pragma once

#include <memory>

#include <statlearn/bayes/detail/discriminant_axes.hpp>
#include <statlearn/bayes/detail/lda_method.hpp>
#include <statlearn/bayes/gaussian_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

class LdaModel : public detail::DiscriminantModel<> {
 public:
  using DiscriminantModel::DiscriminantModel;

  /// Fisher's discriminant coordinates (ESL, 2nd ed., section 4.3.3): at most K - 1 columns, with
  /// identity covariance within classes, by decreasing variance between them. They are centred on
  /// the priors' mean, and signed so that the first class off that centre is on the negative side.
  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::evaluate<Matrix>("LdaModel::transform", detail::find_discriminant_axes(fitted()),
                                    detail::make_view(X));
  }

  [[nodiscard]] Columns describe_columns(
      const std::convertible_to<std::span<const ColumnMetadata>> auto& /*input*/) const {
    return detail::make_numbered_columns("LD",
                                         detail::find_discriminant_axes(fitted()).slopes.cols(), 1);
  }

  /// directions() returns the p x (K - 1) Matrix of the directions of those coordinates.
  using DiscriminantModel::directions;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it returns its own type.
  [[nodiscard]] LdaModel translated(const detail::Shift& shift) const {
    // NOLINTNEXTLINE(modernize-return-braced-init-list): the inherited constructor is explicit.
    return LdaModel(detail::translate_fit(fitted(), shift));
  }

  static constexpr const char* saved_name = "LdaModel";
  [[nodiscard]] bool is_consistent() const { return !fitted().frames.empty(); }

 private:
  friend class RowEvaluator<LdaModel>;
};

template <std::same_as<LdaModel> Model>
class RowEvaluator<Model> : public RowEvaluator<GaussianModel> {
 public:
  explicit RowEvaluator(const Model& model)
      : RowEvaluator<GaussianModel>(model),
        axes_(
            std::make_unique<const detail::Affine>(detail::find_discriminant_axes(model.fitted()))),
        coordinates_(*axes_) {}

  [[nodiscard]] Index get_output_count() const { return coordinates_.get_output_count(); }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    return coordinates_.evaluate("LdaModel::transform", row);
  }

 private:
  std::unique_ptr<const detail::Affine> axes_;  ///< Its address survives a move.
  detail::AffineEvaluator<> coordinates_;
};

/// Linear discriminant analysis: Gaussian classes with one covariance, pooled with divisor n - K
/// (ESL, 2nd ed., section 4.3). Columns that repeat others, or are constant, are left out.
struct Lda {
  double shrinkage = 0;  ///< From 0 to 1: how far the covariance moves toward its diagonal.
  Vector priors = {};    ///< Summing to 1. Empty takes the class proportions.
  Labels classes = {};   ///< The label of each prior. Empty takes the classes of y, sorted.

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Lda, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Lda> : detail::GaussianTraits<Lda, detail::LdaMethod<>, LdaModel> {
  static constexpr std::string_view name = "Lda::fit";

  static constexpr auto list_options(auto visit) {
    return visit("shrinkage", &Lda::shrinkage, "priors", &Lda::priors, "classes", &Lda::classes);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Lda, Labels);

}  // namespace statlearn
