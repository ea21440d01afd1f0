#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/unsupervised/detail/graph_predict.hpp>

namespace statlearn {

class IsomapModel {
 public:
  IsomapModel(detail::Vertices<> vertices, Matrix geodesics, detail::Affine map, Vector explained)
      : vertices_(std::move(vertices)),
        geodesics_(std::move(geodesics)),
        map_(std::move(map)),
        explained_(std::move(explained)) {}

  /// A row reaches each landmark through the best of its nearest training rows, and is placed by
  /// those distances.
  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::embed_rows(vertices_, geodesics_, map_, detail::make_view(X));
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> /*input*/) const {
    return detail::make_numbered_columns("isomap", map_.slopes.cols(), 1);
  }

  /// Each component's fraction of the positive eigenvalues of the landmarks.
  [[nodiscard]] const Vector& explained() const { return explained_; }

  static constexpr const char* saved_name = "IsomapModel";
  static auto fields(auto visit) {
    return visit("vertices", &IsomapModel::vertices_, "geodesics",
                 detail::require_non_negative(&IsomapModel::geodesics_), "map",
                 detail::require_finite(&IsomapModel::map_), "explained",
                 detail::require_finite(&IsomapModel::explained_));
  }
  [[nodiscard]] bool is_consistent() const {
    return geodesics_.cols() == std::ssize(vertices_.first_rows()) &&
           map_.origin.size() == geodesics_.rows() && map_.level.size() == explained_.size();
  }

 private:
  friend class RowEvaluator<IsomapModel>;

  detail::Vertices<> vertices_;
  Matrix geodesics_;    ///< Landmarks x vertices.
  detail::Affine map_;  ///< From squared distances to coordinates.
  Vector explained_;
};

template <std::same_as<IsomapModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : model_(&model),
        finder_(model.vertices_),
        paths_(model.geodesics_.rows()),
        coordinates_(1, model.map_.level.size()) {}

  [[nodiscard]] Index get_input_count() const { return finder_.get_input_count(); }
  [[nodiscard]] Index get_output_count() const { return coordinates_.cols(); }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    constexpr std::string_view caller_name = "IsomapModel::transform";
    detail::embed_row(model_->geodesics_, model_->map_, finder_.find_edges(caller_name, row),
                      paths_, coordinates_, 0);
    detail::check_result(caller_name, detail::view_row(row), 0,
                         {coordinates_.data(), 1, coordinates_.cols(), 1});
    return detail::to_row_span(coordinates_);
  }

 private:
  const Model* model_;
  detail::EdgeFinder<> finder_;
  Vector paths_;
  Matrix coordinates_;
};

}  // namespace statlearn
