#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/unsupervised/detail/graph_predict.hpp>

namespace statlearn {

class LabelSpreadingModel {
 public:
  LabelSpreadingModel(Labels classes, detail::Vertices<> vertices, Matrix scores)
      : classes_(std::move(classes)), vertices_(std::move(vertices)), scores_(std::move(scores)) {}

  /// The most probable class; of tied classes, the smallest.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::find_most_probable(classes_, probabilities(X));
  }

  /// For a row that the fit saw, with a label or without, the normalised class scores. For a new
  /// row, the weighted mean of its neighbours' probabilities.
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::average_vertex_probabilities(vertices_, scores_, detail::make_view(X));
  }

  [[nodiscard]] const Labels& classes() const { return classes_; }

  static constexpr const char* saved_name = "LabelSpreadingModel";
  static auto fields(auto visit) {
    return visit("classes", detail::require_increasing(&LabelSpreadingModel::classes_), "vertices",
                 &LabelSpreadingModel::vertices_, "shares",
                 detail::require_non_negative(&LabelSpreadingModel::scores_));
  }
  [[nodiscard]] bool is_consistent() const {
    for (Index v = 0; v < scores_.rows(); ++v) {
      if (std::abs(scores_.row(v).sum() - 1) > 1e-6) return false;
    }
    return classes_.size() > 0 && scores_.cols() == classes_.size() &&
           scores_.rows() == std::ssize(vertices_.first_rows());
  }

 private:
  friend class RowEvaluator<LabelSpreadingModel>;

  Labels classes_;
  detail::Vertices<> vertices_;
  Matrix scores_;  ///< Vertices x classes.
};

template <std::same_as<LabelSpreadingModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : model_(&model), finder_(model.vertices_), probabilities_(1, model.classes().size()) {}

  [[nodiscard]] Index get_input_count() const { return finder_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(model_->classes(), compute_probabilities(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    detail::average_scores(model_->scores_,
                           finder_.find_edges("LabelSpreadingModel::probabilities", row),
                           probabilities_, 0);
    return detail::to_row_span(probabilities_);
  }

 private:
  const Model* model_;
  detail::EdgeFinder<> finder_;
  Matrix probabilities_;
};

}  // namespace statlearn
