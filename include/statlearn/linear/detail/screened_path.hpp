#pragma once

#include <statlearn/linear/detail/design_matrix.hpp>
#include <statlearn/linear/detail/l1_quadratic.hpp>

// A path of lasso fits that works on a few columns at a time. Screening adds those that are likely
// to be active, a run of penalties is solved on them, and one pass over X then checks the
// optimality conditions of the whole run.

namespace statlearn::detail {

/// The penalty is count lambda sum of alpha unit_j |b_j| + (1 - alpha) unit_j^2 b_j^2 / 2.
struct L1Penalty {
  double alpha;
  double count;  ///< The sum of the weights.
  Vector units;  ///< 1, or the column's standard deviation.

  [[nodiscard]] double l1(double lambda, Index j) const {
    return count * lambda * alpha * units[j];
  }
  [[nodiscard]] double l2(double lambda, Index j) const {
    return count * lambda * (1 - alpha) * square(units[j]);
  }
};

/// Decreasing penalties, with intermediate ones inserted, each `step` times the last, so that each
/// warm start is near its solution. `requested_indices` has the index of each given one.
struct PenaltySchedule {
  std::vector<double> lambdas = {};
  std::vector<Index> requested_indices = {};

  PenaltySchedule(const std::vector<double>& given, double highest, double step = 0.7) {
    double last = highest;
    for (const double lambda : given) {
      while (last * step * 6 / 7 > std::max(lambda, highest * epsilon))
        lambdas.push_back(last *= step);
      requested_indices.push_back(std::ssize(lambdas));
      lambdas.push_back(lambda);
      last = std::min(last, lambda);
    }
  }
};

/// A copy of a block in a larger one, whose other entries are zero.
inline PaddedMatrix copy_enlarged(const Block& old, Index rows, Index columns) {
  PaddedMatrix larger = PaddedMatrix::zero(rows, columns);
  for (Index j = 0; j < old.cols; ++j) std::copy_n(old.col(j), old.rows, larger.col(j));
  return larger;
}

/// Centred copies of the columns that screening has added.
template <class = void>
class WorkingColumns {
 public:
  WorkingColumns(std::string_view caller_name, const SampleView& X, const Mean& centre,
                 const Vector& lengths)
      : caller_name_(caller_name),
        X_(X),
        centre_(&centre),
        lengths_(&lengths),
        is_working_(X.cols(), 0) {}

  [[nodiscard]] const SampleView& data() const { return X_; }
  [[nodiscard]] const Mean& centre() const { return *centre_; }
  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }
  [[nodiscard]] Index size() const { return std::ssize(columns_); }
  [[nodiscard]] Block values() const { return {values_.data, X_.rows(), size(), values_.stride}; }
  [[nodiscard]] double length(Index j) const { return (*lengths_)[j]; }
  [[nodiscard]] bool can_add(Index j) const { return is_working_[j] == 0 && length(j) > 0; }

  void add(const std::vector<Index>& added_columns) {
    const Index first = size();
    const Index needed = first + std::ssize(added_columns);
    if (needed > max_covariance_columns) {
      fail<FitError>({caller_name_, ": more than ", max_covariance_columns,
                      " columns would be in the fit; raise lambda or alpha, or use ridge"});
    }
    if (needed > values_.cols)
      values_ = copy_enlarged(values(), X_.rows(), std::min(2 * needed, X_.cols()));
    for (const Index j : added_columns) {
      const Block column = values_.columns(size(), 1);
      pack(X_.middle_columns(j, 1), centre_->origin.data() + j, column);
      for (Index i = 0; i < column.rows; ++i) column(i, 0) -= centre_->offset[j];
      columns_.push_back(j);
      is_working_[j] = 1;
    }
  }

  /// V X for all the centred columns, where V has a weighted residual vector in each row. With an
  /// intercept those sum to zero, so centring on the origin is enough.
  [[nodiscard]] PaddedMatrix gradients(const Block& V) const {
    constexpr Index height = 1024;
    constexpr Index chunk = 32;
    PaddedMatrix result = PaddedMatrix::zero(V.rows, X_.cols());
    const Index task_columns = round_up(std::max(X_.cols() / 32, 65536 / X_.rows() + 1), chunk);
    for_each_range(X_.cols(), task_columns, [&](Index begin, Index count) {
      const PaddedMatrix scratch(std::min(height, X_.rows()), chunk);
      for (Index j = begin; j < begin + count; j += chunk) {
        for (Index i = 0; i < X_.rows(); i += height) {
          const Block part = scratch.part(0, 0, std::min(height, X_.rows() - i),
                                          std::min(chunk, begin + count - j));
          pack(X_.middle_rows(i, part.rows).middle_columns(j, part.cols),
               centre_->origin.data() + j, part);
          multiply(result.columns(j, part.cols), V.columns(i, part.rows), part, {.add = true});
        }
      }
    });
    return result;
  }

 private:
  std::string_view caller_name_;
  SampleView X_;
  const Mean* centre_;
  const Vector* lengths_;
  std::vector<char> is_working_;
  std::vector<Index> columns_;
  PaddedMatrix values_;
};

/// A fit on the working columns. Those added later have slope 0.
struct PathPoint {
  Vector slopes = {};
  double level = 0;  ///< At the centre.
};

/// The least lambda at which every slope is zero, from the gradient there.
inline double compute_max_lambda(const L1Penalty& penalty, const Vector& lengths,
                                 const double* gradient) {
  double highest = 0;
  for (Index j = 0; j < lengths.size(); ++j) {
    if (lengths[j] > 0)
      highest = std::max(highest, std::abs(gradient[j]) / (penalty.count * penalty.units[j]));
  }
  return highest / std::max(penalty.alpha, 1e-3);
}

/// A Loss has start(), the fit without slopes; size(), the length of its residuals; solve(lambda,
/// point), which moves a point to the minimum on the working columns; and residuals(point, out),
/// weighted.
template <class Loss>
class ScreenedPath {
 public:
  ScreenedPath(Loss& loss, WorkingColumns<>& working, const L1Penalty& penalty,
               const Vector& lengths)
      : loss_(&loss), working_(&working), penalty_(&penalty), latest_(lengths.size()) {
    const PaddedMatrix first = compute_gradients_at({loss.start()});
    for (Index j = 0; j < lengths.size(); ++j) latest_[j] = first(0, j);
    earlier_ = latest_;
    highest_ = compute_max_lambda(penalty, lengths, latest_.data());
  }

  [[nodiscard]] double highest() const { return highest_; }

  /// The fits at decreasing penalties.
  std::vector<PathPoint> run(const std::vector<double>& given) {
    // Small steps keep the working columns few. With far more rows than columns that saves nothing,
    // and each step costs passes over the rows.
    const bool is_tall = working_->data().rows() > 20 * latest_.size();
    const PenaltySchedule schedule(given, highest_, is_tall ? 0.02 : 0.7);
    const std::vector<double>& lambdas = schedule.lambdas;
    std::vector<PathPoint> done;
    latest_lambda_ = earlier_lambda_ = highest_;
    while (done.size() < lambdas.size()) {
      const std::size_t first = done.size();
      std::size_t end = first + 1;
      while (end < lambdas.size() && end < first + run_length &&
             lambdas[end] > run_ratio * lambdas[first])
        ++end;
      screen(lambdas[end - 1]);
      std::vector<PathPoint> points;
      PathPoint point = done.empty() ? loss_->start() : done.back();
      for (std::size_t index = first; index < end; ++index) {
        point.slopes.conservativeResizeLike(Vector::Zero(working_->size()));
        loss_->solve(lambdas[index], point);
        points.push_back(point);
      }
      points.resize(count_optimal(points, &lambdas[first]));
      for (PathPoint& optimal : points) done.push_back(std::move(optimal));
    }
    std::vector<PathPoint> requested;
    requested.reserve(given.size());
    for (const Index index : schedule.requested_indices)
      requested.push_back(std::move(done[index]));
    return requested;
  }

 private:
  static constexpr std::size_t run_length = 8;
  static constexpr double run_ratio = 0.7;

  [[nodiscard]] PaddedMatrix compute_gradients_at(const std::vector<PathPoint>& points) const {
    const Index n = working_->data().rows();
    const PaddedMatrix V(std::ssize(points), n);
    const PaddedMatrix residuals(n, 1);
    for (Index k = 0; k < V.rows; ++k) {
      loss_->residuals(points[k], residuals.data);
      for (Index i = 0; i < n; ++i) V(k, i) = residuals(i, 0);
    }
    return working_->gradients(V);
  }

  /// Adds the columns for which get_ratio(j), a gradient over its bound, is highest, down to
  /// `min_ratio`. Their number is limited, since correlated columns all have large gradients until
  /// one of them is added.
  template <class GetRatio>
  void add_best_columns(double min_ratio, const GetRatio& get_ratio) {
    std::vector<std::pair<double, Index>> candidates;
    for (Index j = 0; j < latest_.size(); ++j) {
      if (working_->can_add(j) && get_ratio(j) > min_ratio)
        candidates.emplace_back(-get_ratio(j), j);
    }
    std::sort(candidates.begin(), candidates.end());
    std::vector<Index> added_columns(
        std::min<std::size_t>(candidates.size(), 64 + working_->size() / 2));
    for (std::size_t c = 0; c < added_columns.size(); ++c) added_columns[c] = candidates[c].second;
    working_->add(added_columns);
  }

  /// Gradients are linear in lambda until the active set changes, so extrapolating them predicts
  /// which columns will enter.
  void screen(double lambda) {
    const double step = earlier_lambda_ - latest_lambda_;
    const double step_ratio = step > 0 ? std::min((latest_lambda_ - lambda) / step, 3.0) : 0;
    add_best_columns(0.85, [&](Index j) {
      return std::abs(latest_[j] + step_ratio * (latest_[j] - earlier_[j])) /
             penalty_->l1(lambda, j);
    });
  }

  /// How many of the first points are optimal over all the columns. Adds the columns that violate
  /// the conditions at the other points.
  Index count_optimal(const std::vector<PathPoint>& points, const double* lambdas) {
    if (working_->size() == latest_.size()) return std::ssize(points);
    const PaddedMatrix gradients = compute_gradients_at(points);
    Index optimal = gradients.rows;
    for (Index j = 0; j < gradients.cols; ++j) {
      if (!working_->can_add(j)) continue;
      const double tolerance = 1e-13 * loss_->size() * working_->length(j);
      for (Index k = 0; k < optimal; ++k) {
        if (std::abs(gradients(k, j)) > penalty_->l1(lambdas[k], j) + tolerance) optimal = k;
      }
    }
    if (optimal < gradients.rows) {
      add_best_columns(1, [&](Index j) {
        double max_ratio = 0;
        for (Index k = optimal; k < gradients.rows; ++k)
          max_ratio = std::max(max_ratio, std::abs(gradients(k, j)) / penalty_->l1(lambdas[k], j));
        return max_ratio;
      });
    }
    // Even a point that is not quite optimal shows the trend.
    const Index last = gradients.rows - 1;
    if (last > 0 || lambdas[0] < latest_lambda_) {
      earlier_ = latest_;
      earlier_lambda_ = last > 0 ? lambdas[last / 2] : latest_lambda_;
      for (Index j = 0; last > 0 && j < gradients.cols; ++j) earlier_[j] = gradients(last / 2, j);
    }
    for (Index j = 0; j < gradients.cols; ++j) latest_[j] = gradients(last, j);
    latest_lambda_ = lambdas[last];
    return optimal;
  }

  Loss* loss_;
  WorkingColumns<>* working_;
  const L1Penalty* penalty_;
  double highest_;
  Vector latest_;  ///< Gradients at two recent penalties.
  Vector earlier_;
  double latest_lambda_ = 0;
  double earlier_lambda_ = 0;
};

/// The points as one map of all the columns, with an output for each.
template <class = void>
Affine make_path_map(const std::vector<PathPoint>& points, Rows columns, const Mean& centre,
                     Index p) {
  const Index count = std::ssize(points);
  Affine map{Vector(p), Matrix(p, count), Vector(count)};
  prefer_huge_pages(map.slopes.data(), map.slopes.size());
  std::copy_n(centre.origin.data(), p, map.origin.data());
  std::fill_n(map.slopes.data(), map.slopes.size(), 0.0);
  for (Index k = 0; k < count; ++k) {
    map.level[k] = points[k].level;
    for (Index c = 0; c < points[k].slopes.size(); ++c) {
      map.slopes(columns[c], k) = points[k].slopes[c];
      map.level[k] -= centre.offset[columns[c]] * points[k].slopes[c];
    }
  }
  return map;
}

}  // namespace statlearn::detail
