#pragma once

#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/neighbors/detail/knn_model_base.hpp>

namespace statlearn {

class KnnRegressorModel : public detail::KnnModelBase<> {
 public:
  using KnnModelBase::KnnModelBase;

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::predict_knn_values(get_predictor(), detail::make_view(X));
  }

  static constexpr const char* saved_name = "KnnRegressorModel";
  static auto fields(auto visit) { return visit("fit", &KnnRegressorModel::export_fit); }
  [[nodiscard]] bool is_consistent() const { return get_predictor().pooling.classes == 0; }

 private:
  friend class RowEvaluator<KnnRegressorModel>;
};

template <std::same_as<KnnRegressorModel> Model>
class RowEvaluator<Model> : public detail::KnnEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model) : detail::KnnEvaluator<>(model.get_predictor()) {}

  [[nodiscard]] double predict(RowSpan row) {
    return summarize("KnnRegressorModel::predict", row)[0];
  }
};

class KnnClassifierModel : public detail::KnnModelBase<> {
 public:
  KnnClassifierModel(KnnModelBase base, Labels classes)
      : KnnModelBase(std::move(base)), classes_(std::move(classes)) {}

  /// The class with the most votes; of tied classes, the smallest.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::predict_knn_labels(get_predictor(), classes_, detail::make_view(X));
  }

  /// Each class's fraction of the votes, a column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::compute_knn_probabilities(get_predictor(), detail::make_view(X));
  }

  [[nodiscard]] const Labels& classes() const { return classes_; }

  static constexpr const char* saved_name = "KnnClassifierModel";
  static auto fields(auto visit) {
    return visit("fit", &KnnClassifierModel::export_fit, "classes",
                 detail::require_increasing(&KnnClassifierModel::classes_));
  }
  [[nodiscard]] bool is_consistent() const {
    return classes_.size() > 0 && get_predictor().pooling.classes == classes_.size();
  }

 private:
  friend class RowEvaluator<KnnClassifierModel>;

  Labels classes_;
};

template <std::same_as<KnnClassifierModel> Model>
class RowEvaluator<Model> : public detail::KnnEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model)
      : detail::KnnEvaluator<>(model.get_predictor()), classes_(&model.classes()) {}

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(*classes_,
                                            summarize("KnnClassifierModel::predict", row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    return summarize("KnnClassifierModel::probabilities", row);
  }

 private:
  const Labels* classes_;
};

}  // namespace statlearn
