#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/unsupervised/detail/kmeans_predict.hpp>

namespace statlearn {

class KMeansModel {
 public:
  KMeansModel(Vector origin, Matrix centres, Labels labels, double within, Index iterations,
              bool converged)
      : origin_(std::move(origin)),
        centres_(std::move(centres)),
        labels_(std::move(labels)),
        within_(within),
        iterations_(iterations),
        converged_(converged) {}

  /// The number of each row's nearest centre; of tied centres, the first.

  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::assign_clusters(centres_, origin_, detail::make_view(X));
  }

  /// The distance from each centre.

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::compute_centre_distances(centres_, origin_, detail::make_view(X));
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> /*input*/) const {
    return detail::make_numbered_columns("distance_to_cluster_", centres_.cols());
  }

  /// A row for each cluster.

  [[nodiscard]] Matrix centres() const { return (centres_.colwise() + origin_).transpose(); }

  /// The cluster of each training row.
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] double within_sum_of_squares() const { return within_; }
  [[nodiscard]] Index iterations() const { return iterations_; }
  [[nodiscard]] bool converged() const { return converged_; }

  static constexpr const char* saved_name = "KMeansModel";
  static auto fields(auto visit) {
    return visit("origin", detail::require_finite(&KMeansModel::origin_), "centres",
                 detail::require_finite(&KMeansModel::centres_), "labels", &KMeansModel::labels_,
                 "within", detail::require_not_nan(&KMeansModel::within_), "iterations",
                 detail::require_non_negative(&KMeansModel::iterations_), "converged",
                 &KMeansModel::converged_);
  }
  [[nodiscard]] bool is_consistent() const {
    return centres_.rows() == origin_.size() && centres_.size() > 0 &&
           std::all_of(labels_.data(), labels_.data() + labels_.size(),
                       [&](int label) { return label >= 0 && label < centres_.cols(); });
  }

 private:
  friend class RowEvaluator<KMeansModel>;

  Vector origin_;
  Matrix centres_;
  Labels labels_;
  double within_;
  Index iterations_;
  bool converged_;
};

template <std::same_as<KMeansModel> Model>
class RowEvaluator<Model> : public detail::KMeansEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model)
      : detail::KMeansEvaluator<>(model.centres_, model.origin_) {}
};

}  // namespace statlearn
