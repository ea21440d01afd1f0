#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/category_predict.hpp>

namespace statlearn {

class CategoryModel {
 public:
  CategoryModel(Vector levels, Vector means, double overall)
      : levels_(std::move(levels)), means_(std::move(means)), overall_(overall) {}

  /// A level that the training rows lack gets the mean of them all.
  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::look_up_means(levels_, means_, overall_, detail::make_view(X));
  }

  [[nodiscard]] const Vector& levels() const { return levels_; }
  [[nodiscard]] double degrees_of_freedom() const { return static_cast<double>(levels_.size()); }

  static constexpr const char* saved_name = "CategoryModel";
  static auto fields(auto visit) {
    return visit("levels", detail::require_increasing(&CategoryModel::levels_), "means",
                 detail::require_finite(&CategoryModel::means_), "overall",
                 detail::require_finite(&CategoryModel::overall_));
  }
  [[nodiscard]] bool is_consistent() const { return levels_.size() == means_.size(); }

 private:
  friend class RowEvaluator<CategoryModel>;

  Vector levels_;
  Vector means_;
  double overall_;
};

template <std::same_as<CategoryModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model) : model_(&model) {}

  [[nodiscard]] Index get_input_count() const { return 1; }

  [[nodiscard]] double predict(RowSpan row) const {
    return detail::map_value("CategoryModel::predict", row, [&](double x) {
      return detail::look_up_mean(model_->levels_, model_->means_, model_->overall_, x);
    });
  }

 private:
  const Model* model_;
};

/// The mean response at each distinct value of one column, whose numbers are codes.
struct Category {
  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Category, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Category> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "Category::fit";
  static constexpr Capabilities capabilities{.weights = true};

  template <class Y>
  static CategoryModel fit(const Category& /*options*/, const DatasetView<Y>& dataset,
                           const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    detail::check_one_column(name, X);
    const detail::Distinct distinct = detail::find_distinct_rows(name, X);
    const Vector weights = distinct.weights(X);
    const auto means = distinct.means(X, dataset.response, weights);
    return {distinct.values, means, means.dot(weights) / weights.sum()};
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Category, Vector);

}  // namespace statlearn
