#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/smooth/detail/local_polynomial.hpp>
#include <statlearn/smooth/detail/shared_evaluator.hpp>

namespace statlearn::detail {

struct LoessFit {
  Coordinates coordinates = {};
  Index degree = 2;
  Neighborhood neighborhood = {};
  LocalPoints points = {};         ///< Only their level is kept once there are centres.
  Vector robustness_weights = {};  ///< Empty unless the fit is robust.

  /// For an interpolated surface, a column for each point where a local fit was made, and for its
  /// polynomial.
  Matrix centres = {};
  Matrix polynomials = {};

  static auto fields(auto visit) {
    return visit("coordinates", &LoessFit::coordinates, "degree", &LoessFit::degree, "reach",
                 &LoessFit::neighborhood, "points", &LoessFit::points, "trust",
                 require_non_negative(&LoessFit::robustness_weights), "centres",
                 require_finite(&LoessFit::centres), "polynomials",
                 require_finite(&LoessFit::polynomials));
  }
  [[nodiscard]] bool is_consistent() const {
    const Index p = coordinates.units.size();
    if (degree < 0 || degree > 2 || !(neighborhood.weight > 0)) return false;
    if (centres.size() == 0)
      return points.x.rows() > 0 && points.x.cols() == p &&
             (robustness_weights.size() == 0 || robustness_weights.size() == points.x.rows());
    return centres.rows() == p && polynomials.rows() == p + count_terms(p, degree) &&
           polynomials.cols() == centres.cols();
  }
};

/// A number of points whose total weight is always enough for a local fit.
inline Index count_neighborhood_points(const LoessFit& fit) {
  const double count = std::ceil(fit.neighborhood.weight / fit.points.weights.minCoeff());
  return static_cast<Index>(std::min(count, static_cast<double>(fit.points.x.rows())));
}

template <class = void>
class LoessEvaluator;

/// Evaluates a LoessFit.
template <class = void>
class LoessSurface {
 public:
  explicit LoessSurface(LoessFit saved_fit) : fit(std::move(saved_fit)) {
    if (fit.centres.size() > 0)
      centre_index_.emplace("Loess", make_view(Matrix(fit.centres.transpose())),
                            Distance::euclidean, Search::kd_tree, 1);
    if (fit.points.x.rows() == 0) return;
    neighbor_count_ = count_neighborhood_points(fit);
    if (columns() > 1 && 32 * neighbor_count_ <= fit.points.x.rows() && !centre_index_)
      point_index_.emplace("Loess", make_view(fit.points.x), Distance::euclidean, Search::kd_tree,
                           1);
  }

  LoessFit fit;

  /// Makes the local fits at the centres, from the points as they now are.
  void update() {
    if (!centre_index_) return;
    fit.polynomials.resize(columns() + count_terms(columns(), fit.degree), fit.centres.cols());
    fit_each(fit.centres,
             [&](Index c, const Vector& polynomial) { fit.polynomials.col(c) = polynomial; });
  }

  /// At each row of some coordinates, less the level.
  [[nodiscard]] Vector evaluate(const Matrix& rows) const {
    const Matrix queries = rows.transpose();
    Vector result(rows.rows());
    if (!centre_index_) {
      fit_each(queries, [&](Index i, const Vector& polynomial) {
        result[i] = evaluate_polynomial(polynomial.data(), &queries(0, i), columns(), fit.degree);
      });
      return result;
    }
    for_each_range(rows.rows(), 1024, [&](Index first, Index count) {
      const Neighborhoods found = centre_index_->find_nearest(
          "Loess", make_view(rows).middle_rows(first, count), count_blended_centres());
      for (Index i = first; i < first + count; ++i)
        result[i] = blend_polynomials(&queries(0, i), found[i - first]);
    });
    return result;
  }

 private:
  template <class>
  friend class LoessEvaluator;

  /// What one thread needs to make local fits.
  struct FitWorkspace {
    LocalPolynomial<> local;
    Vector polynomial;
    std::optional<SearchWorkspace<>> search = {};  ///< For point_index_.
  };

  [[nodiscard]] Index columns() const { return fit.coordinates.units.size(); }
  [[nodiscard]] Index count_blended_centres() const { return 2 * columns() + 3; }

  [[nodiscard]] FitWorkspace make_fit_workspace() const {
    return {LocalPolynomial<>(fit.points, fit.robustness_weights, fit.neighborhood, fit.degree),
            Vector(columns() + count_terms(columns(), fit.degree))};
  }

  /// Calls use(i, polynomial) for each column of the queries.
  void fit_each(const Matrix& queries, FunctionRef<void(Index, const Vector&)> use) const {
    const Index size = std::max({Index{1}, 65536 / (neighbor_count_ + 256), queries.cols() / 8});
    for_each_range(queries.cols(), std::min<Index>(size, 256), [&](Index first, Index count) {
      FitWorkspace workspace = make_fit_workspace();
      if (point_index_) workspace.search = point_index_->make_workspace(1, neighbor_count_);
      double bound = infinity;  // The last radius plus the distance moved.
      for (Index i = first; i < first + count; ++i) {
        if (i > first) bound += (queries.col(i) - queries.col(i - 1)).norm();
        bound = fit_at(&queries(0, i), bound, workspace);
        use(i, workspace.polynomial);
      }
    });
  }

  /// Sets workspace.polynomial and returns its radius, which is at most `bound`.
  double fit_at(const double* query, double bound, FitWorkspace& workspace) const {
    collect_hits(query, bound, workspace);
    return workspace.local.fit(workspace.polynomial.data());
  }

  /// A tree is faster where few of the points are in a neighbourhood. In one column, those beside
  /// the query bound the radius.
  void collect_hits(const double* query, double bound, FitWorkspace& workspace) const {
    std::vector<Hit>& hits = workspace.local.hits;
    if (workspace.search) {
      point_index_->find_nearest("Loess", view_row({query, query + columns()}), *workspace.search);
      hits = workspace.search->found.hits;
      return;
    }
    const Matrix& x = fit.points.x;
    const Index position = std::lower_bound(x.data(), x.data() + x.rows(), query[0]) - x.data();
    const Index first =
        std::clamp<Index>(position - neighbor_count_ / 2, 0, x.rows() - neighbor_count_);
    const double window_radius =
        std::max(query[0] - x(first, 0), x(first + neighbor_count_ - 1, 0) - query[0]);
    fit.points.find_within_radius(query, columns() > 1 ? bound : std::min(bound, window_radius),
                                  hits);
  }

  /// A mean of the nearest centres' polynomials. Its weights fall to 0 at the furthest, so it is
  /// continuous.
  [[nodiscard]] double blend_polynomials(const double* query, std::span<const Hit> nearest) const {
    double total = 0;
    double sum = 0;
    for (const auto [key, centre] : nearest) {
      const double relative_key = nearest.back().key > 0 ? key / nearest.back().key : 1;
      const double weight = square((1 - relative_key) / (relative_key + 1e-12)) + 1e-30;
      total += weight;
      sum +=
          weight * evaluate_polynomial(&fit.polynomials(0, centre), query, columns(), fit.degree);
    }
    return sum / total;
  }

  Index neighbor_count_ = 0;
  std::optional<NeighborIndex<>> point_index_;
  std::optional<NeighborIndex<>> centre_index_;
};

using SharedLoessSurface = SharedEvaluator<LoessSurface<>, LoessFit>;

STATLEARN_PRECOMPILED(
    std::shared_ptr<const LoessSurface<>> make_evaluator<LoessSurface<>>(LoessFit));

template <class = void>
Vector predict_loess(const LoessSurface<>& surface, const SampleView& X) {
  const LoessFit& fit = surface.fit;
  return surface.evaluate(fit.coordinates.transform("LoessModel::predict", X)).array() +
         fit.points.level;
}

STATLEARN_PRECOMPILED(Vector predict_loess<>(const LoessSurface<>&, const SampleView&));

/// The RowEvaluator of a LoessModel.
template <class>
class LoessEvaluator {
 public:
  explicit LoessEvaluator(const LoessSurface<>& surface);

  [[nodiscard]] Index get_input_count() const { return std::ssize(query_); }
  [[nodiscard]] double predict(RowSpan row);

 private:
  const LoessSurface<>* surface_;
  std::vector<double> query_;
  std::optional<SearchWorkspace<>> centre_search_;             ///< For an interpolated surface.
  std::optional<LoessSurface<>::FitWorkspace> fit_workspace_;  ///< For a direct one.
};

template <class Lazy>
LoessEvaluator<Lazy>::LoessEvaluator(const LoessSurface<>& surface)
    : surface_(&surface), query_(surface.columns()) {
  if (surface.centre_index_) {
    centre_search_ = surface.centre_index_->make_row_workspace(surface.count_blended_centres());
    return;
  }
  auto& workspace = fit_workspace_.emplace(surface.make_fit_workspace());
  workspace.local.reserve_all_points();
  if (surface.point_index_)
    workspace.search = surface.point_index_->make_row_workspace(surface.neighbor_count_);
}

template <class Lazy>
double LoessEvaluator<Lazy>::predict(RowSpan row) {
  const LoessFit& fit = surface_->fit;
  fit.coordinates.transform_row("LoessModel::predict", row, query_);
  if (centre_search_) {
    const Neighborhoods& found =
        surface_->centre_index_->find_nearest("Loess", view_row(query_), *centre_search_);
    return surface_->blend_polynomials(query_.data(), found[0]) + fit.points.level;
  }
  surface_->fit_at(query_.data(), infinity, *fit_workspace_);
  return evaluate_polynomial(fit_workspace_->polynomial.data(), query_.data(), get_input_count(),
                             fit.degree) +
         fit.points.level;
}

STATLEARN_PRECOMPILED(class LoessEvaluator<>);

}  // namespace statlearn::detail
