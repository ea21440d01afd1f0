#pragma once

#include <numeric>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/kernels/columns.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/smooth/detail/local_points.hpp>

// The polynomial that loess fits around one query.

namespace statlearn::detail {

constexpr Index count_terms(Index p, Index degree) {
  return 1 + (degree > 0 ? p : 0) + (degree > 1 ? p * (p + 1) / 2 : 0);
}

/// A polynomial is stored as the point that it is written about, then its coefficients: the
/// constant, the slopes, and those of the products.
inline double evaluate_polynomial(const double* polynomial, const double* x, Index p,
                                  Index degree) {
  const double* coefficient = polynomial + p;
  double sum = *coefficient++;
  for (Index j = 0; degree > 0 && j < p; ++j) sum += *coefficient++ * (x[j] - polynomial[j]);
  for (Index j = 0; degree > 1 && j < p; ++j) {
    for (Index k = 0; k <= j; ++k)
      sum += *coefficient++ * (x[j] - polynomial[j]) * (x[k] - polynomial[k]);
  }
  return sum;
}

/// Which points a local fit takes.
struct Neighborhood {
  double weight = 0;             ///< Its radius is the distance within which they have this much.
  bool has_whole_counts = true;  ///< If not, the radius moves smoothly from one point to the next.
  double radius_factor = 1;      ///< Of the squared radius, for a span above 1.

  static auto fields(auto visit) {
    return visit("weight", require_positive(&Neighborhood::weight), "whole",
                 &Neighborhood::has_whole_counts, "stretch",
                 require_positive(&Neighborhood::radius_factor));
  }
};

/// It keeps its working space between queries, so each thread needs its own.
template <class = void>
class LocalPolynomial {
 public:
  /// `robustness_weights` multiplies the points' weights in a fit, but not in finding its radius.
  LocalPolynomial(const LocalPoints& points, const Vector& robustness_weights,
                  const Neighborhood& neighborhood, Index degree)
      : points_(&points),
        robustness_weights_(&robustness_weights),
        neighborhood_(neighborhood),
        degree_(degree),
        terms_(count_terms(points.x.cols(), degree)),
        columns_(PaddedMatrix::zero(chunk_size, terms_ + 2)),
        sums_(terms_ + 1, terms_),
        weighted_(chunk_size),
        dots_(terms_ + 1),
        scale_(terms_),
        cholesky_(terms_),
        root_column_(terms_) {}

  /// After this, fit does not allocate.
  void reserve_all_points() {
    for (std::vector<Hit>* list : {&hits, &narrowed_, &selected_}) list->reserve(points_->x.rows());
  }

  /// Set these to some points that include all within the radius.
  std::vector<Hit> hits;

  /// Returns a radius within which the points have enough weight.
  double fit(double* polynomial) {
    const Index p = points_->x.cols();
    Hit nearest = hits[0];
    double furthest = 0;
    for (const Hit& hit : hits) {
      if (hit.key < nearest.key) [[unlikely]]
        nearest = hit;
      furthest = std::max(furthest, hit.key);
    }
    for (Index j = 0; j < p; ++j) polynomial[j] = points_->x(nearest.point, j);
    std::fill_n(polynomial + p, terms_, 0.0);
    const Interval keys = find_boundary_keys({nearest.key, furthest});
    accumulate_products(polynomial, keys.lower * neighborhood_.radius_factor, true);
    if (sums_(0, 0) == 0)
      accumulate_products(polynomial, keys.lower * neighborhood_.radius_factor, false);
    if (sums_(0, 0) > 0) {
      solve(polynomial + p);
    } else {  // Ties can put every point on the edge, where the weight is 0.
      polynomial[p] = compute_mean_within(nearest.key * (1 + boundary_tolerance));
    }
    return std::sqrt(keys.upper);
  }

 private:
  static constexpr Index chunk_size = 256;
  static constexpr double boundary_tolerance = 1e-9;  ///< A key this near the radius is on it.

  [[nodiscard]] double compute_mean_within(double limit) const {
    double total = 0;
    double sum = 0;
    for (const auto [key, point] : hits) {
      total += key <= limit ? points_->weights[point] : 0;
      sum += key <= limit ? points_->weights[point] * points_->means[point] : 0;
    }
    return sum / total;
  }

  /// The squared radius, and the key of the point that completes the weight. Histograms over the
  /// range of the keys narrow them down, and the last few are sorted.
  Interval find_boundary_keys(Interval range) {
    constexpr Index bins = 256;
    double remaining_weight = neighborhood_.weight * (1 - 1e-12);
    double below = 0;  // The largest key known to be too small.
    std::span<const Hit> remaining = hits;
    while (remaining.size() > 16 && range.upper - range.lower > 1e-300) {
      const double scale = (bins - 0.5) / (range.upper - range.lower);
      const auto bin = [&, minimum = range.lower](const Hit& hit) {
        return static_cast<Index>((hit.key - minimum) * scale);
      };
      // Consecutive hits often share a bin, so four accumulators avoid a dependency.
      std::array<std::array<double, 4>, bins> weights{};
      for (std::size_t k = 0; k < remaining.size(); ++k)
        weights[bin(remaining[k])][k % 4] += points_->weights[remaining[k].point];
      Index chosen = 0;
      for (; chosen + 1 < bins; ++chosen) {
        const double weight = std::accumulate(weights[chosen].begin(), weights[chosen].end(), 0.0);
        if (weight >= remaining_weight) break;
        remaining_weight -= weight;
      }
      selected_.clear();
      range = {infinity, 0};
      for (const Hit& hit : remaining) {
        if (!neighborhood_.has_whole_counts && bin(hit) < chosen) below = std::max(below, hit.key);
        if (bin(hit) != chosen) continue;
        selected_.push_back(hit);
        range = {std::min(range.lower, hit.key), std::max(range.upper, hit.key)};
      }
      narrowed_.swap(selected_);
      remaining = narrowed_;
    }
    selected_.assign(remaining.begin(), remaining.end());
    std::sort(selected_.begin(), selected_.end(),
              [](const Hit& a, const Hit& b) { return a.key < b.key; });
    for (const auto [key, point] : selected_) {
      const double weight = points_->weights[point];
      if (remaining_weight <= weight)
        return {
            neighborhood_.has_whole_counts ? key : std::lerp(below, key, remaining_weight / weight),
            key};
      remaining_weight -= weight;
      below = key;
    }
    return {below, below};
  }

  /// The weighted products of the terms with each other and, in the last row, with the response.
  void accumulate_products(const double* centre, double radius, bool is_robust) {
    sums_.setZero();
    std::array<Hit, chunk_size> inside;
    Index count = 0;
    for (const Hit& hit : hits) {
      inside[count] = hit;
      count += hit.key < radius * (1 - boundary_tolerance) ? 1 : 0;
      if (count < chunk_size) continue;
      add_chunk(inside, centre, radius, is_robust);
      count = 0;
    }
    add_chunk(std::span(inside).first(count), centre, radius, is_robust);
  }

  void add_chunk(std::span<const Hit> inside, const double* centre, double radius, bool is_robust) {
    const Index n = std::ssize(inside);
    const Index p = points_->x.cols();
    const auto column = [&](Index c) { return Eigen::Map<Vector>(columns_.col(c), n).array(); };
    auto weights = column(terms_ + 1);
    for (Index i = 0; i < n; ++i) weights[i] = inside[i].key;
    weights *= 1 / radius;
    weights = (1 - weights * weights.sqrt()).cube();
    for (Index i = 0; i < n; ++i) {
      const Index point = inside[i].point;
      weights[i] *= is_robust && robustness_weights_->size() > 0
                        ? (*robustness_weights_)[point] * points_->weights[point]
                        : points_->weights[point];
      columns_(i, terms_) = points_->means[point];
    }
    column(0).setOnes();
    Index term = 1;
    for (; degree_ > 0 && term <= p; ++term) {
      for (Index i = 0; i < n; ++i)
        columns_(i, term) = points_->x(inside[i].point, term - 1) - centre[term - 1];
    }
    for (Index j = 1; degree_ > 1 && j <= p; ++j) {
      for (Index k = 1; k <= j; ++k) column(term++) = column(j) * column(k);
    }
    std::fill(weighted_.data() + n, weighted_.data() + round_up(n, max_width), 0.0);
    for (Index t = 0; t < terms_; ++t) {
      weighted_.head(n) = weights * column(t);
      dispatch(
          ColumnDotsKernel{columns_.part(0, t, n, terms_ + 1 - t), weighted_.data(), &dots_[t]});
      sums_.col(t).tail(terms_ + 1 - t) += dots_.tail(terms_ + 1 - t);
    }
  }

  /// A term that depends on earlier ones among these points stays 0.
  void solve(double* coefficients) {
    scale_.length = sums_.diagonal().cwiseSqrt();
    scale_.rounding = 1e-6 * scale_.length;
    eliminate_columns(sums_, scale_, cholesky_);
    Eigen::Map<Vector> result(coefficients, terms_);
    for (const Index term : cholesky_.kept) {
      const double* direction = cholesky_.get_direction(term);
      for (Index t = 0; t < terms_; ++t) root_column_[t] = direction[t] * cholesky_.unit[t];
      result += root_column_ * sums_.row(terms_).dot(root_column_);
    }
  }

  const LocalPoints* points_;
  const Vector* robustness_weights_;
  Neighborhood neighborhood_;
  Index degree_;
  Index terms_;
  PaddedMatrix columns_;  ///< The terms, the response and the weights.
  Matrix sums_;
  Vector weighted_;
  Vector dots_;
  ColumnScale scale_;
  CholeskyWorkspace cholesky_;
  Vector root_column_;
  std::vector<Hit> narrowed_;
  std::vector<Hit> selected_;
};

}  // namespace statlearn::detail
