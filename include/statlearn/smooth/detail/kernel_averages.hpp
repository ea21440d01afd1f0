#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/gaussian_sums.hpp>
#include <statlearn/smooth/detail/local_points.hpp>
#include <statlearn/smooth/detail/shared_evaluator.hpp>
#include <statlearn/smooth/kernel.hpp>

namespace statlearn::detail {

/// A kernel smoother, in coordinates whose unit is the bandwidth.
struct KernelFit {
  Coordinates coordinates;
  LocalPoints points;
  Kernel kernel;

  static auto fields(auto visit) {
    return visit("coordinates", &KernelFit::coordinates, "points", &KernelFit::points, "kernel",
                 require_at_most(&KernelFit::kernel, Kernel::uniform));
  }
  [[nodiscard]] bool is_consistent() const {
    return points.x.rows() > 0 && points.x.cols() == coordinates.units.size();
  }
};

template <class = void>
class KernelEvaluator;

template <class = void>
class KernelAverages {
 public:
  explicit KernelAverages(KernelFit fit)
      : fit_(std::move(fit)),
        index_("KernelSmoother", make_view(fit_.points.x), Distance::euclidean, Search::kd_tree,
               2) {}

  [[nodiscard]] const KernelFit& fit() const { return fit_; }

  /// One training row's contribution to its point.
  struct ExcludedRow {
    Index point = -1;
    double weight = 0;
    double value = 0;
  };

  /// The smooth at each row of X, without excluded(i) for row i.
  [[nodiscard]] Vector evaluate(std::string_view caller_name, const SampleView& X,
                                FunctionRef<ExcludedRow(Index)> excluded = {}) const {
    const Matrix queries = transposed(fit_.coordinates.transform(caller_name, X));
    Vector result(X.rows());
    for_each_range(X.rows(), 64, [&](Index first, Index count) {
      const Neighborhoods nearest = index_.find_nearest(
          caller_name, make_view(queries.middleCols(first, count).transpose()), 2);
      std::vector<Hit> hits;
      for (Index i = first; i < first + count; ++i) {
        result[i] =
            fit_.points.level + compute_average(&queries(0, i), nearest[i - first],
                                                excluded ? excluded(i) : ExcludedRow{}, hits);
      }
    });
    return result;
  }

 private:
  template <class>
  friend class KernelEvaluator;

  /// For a kernel that ends at 1. A key is a squared distance.
  [[nodiscard]] double compute_kernel_weight(double key) const {
    if (fit_.kernel == Kernel::uniform) return key <= 1 + 1e-9 ? 1 : 0;
    if (key >= 1 - 1e-9) return 0;
    if (fit_.kernel == Kernel::epanechnikov) return 1 - key;
    const double complement = 1 - key * std::sqrt(key);
    return fit_.kernel == Kernel::tricube ? complement * complement * complement
                                          : 1 - std::sqrt(key);
  }

  /// Where no row has any weight, it is the mean of the nearest.
  double compute_average(const double* query, std::span<const Hit> nearest,
                         const ExcludedRow& excluded, std::vector<Hit>& hits) const {
    const LocalPoints& points = fit_.points;
    const bool is_only_row =
        nearest[0].point == excluded.point && excluded.weight >= points.weights[excluded.point];
    const double min_key = square(index_.distance(nearest[is_only_row ? 1 : 0].key));
    const auto mean = [&](double radius, const auto& kernel) -> std::optional<double> {
      points.find_within_radius(query, radius, hits);
      double total = 0;
      double sum = 0;
      for (const auto [key, point] : hits) {
        const double kernel_weight = kernel(key);
        const double weight = points.weights[point];
        if (point != excluded.point) {
          total += kernel_weight * weight;
          sum += kernel_weight * weight * points.means[point];
        } else if (excluded.weight < weight) {
          total += kernel_weight * (weight - excluded.weight);
          sum += kernel_weight * (weight * points.means[point] - excluded.weight * excluded.value);
        }
      }
      return total > 0 ? std::optional(sum / total) : std::nullopt;
    };
    if (fit_.kernel == Kernel::gaussian) return compute_gaussian_average(query, min_key, excluded);
    if (const auto smooth = mean(1, [&](double key) { return compute_kernel_weight(key); }))
      return *smooth;
    return mean(std::sqrt(min_key), [](double /*key*/) { return 1.0; }).value_or(0);
  }

  /// The weights are taken relative to that of the nearest row, whose squared distance is
  /// `min_key`.
  [[nodiscard]] double compute_gaussian_average(const double* query, double min_key,
                                                const ExcludedRow& excluded) const {
    const LocalPoints& points = fit_.points;
    double sums[2] = {};
    const auto add = [&](Index first, Index end) {
      dispatch(GaussianSumsKernel{points.x, points.weights.data(), points.means.data(), first, end,
                                  query, min_key, sums});
    };
    // Further out, a weight is below 1e-21 of the largest.
    const auto [first, end] = points.find_index_range(query, std::sqrt(min_key + 100) * (1 + 1e-9));
    if (excluded.point < 0) {
      add(first, end);
      return sums[1] / sums[0];
    }
    add(first, excluded.point);
    add(excluded.point + 1, end);
    const double weight = points.weights[excluded.point];
    if (excluded.weight >= weight) return sums[1] / sums[0];
    return (sums[1] + (weight * points.means[excluded.point] - excluded.weight * excluded.value)) /
           (sums[0] + (weight - excluded.weight));
  }

  KernelFit fit_;
  NeighborIndex<> index_;
};

using SharedKernelAverages = SharedEvaluator<KernelAverages<>, KernelFit>;

STATLEARN_PRECOMPILED(
    std::shared_ptr<const KernelAverages<>> make_evaluator<KernelAverages<>>(KernelFit));

template <class = void>
Vector predict_kernel_smoother(const KernelAverages<>& averages, const SampleView& X) {
  return averages.evaluate("KernelModel::predict", X);
}

STATLEARN_PRECOMPILED(Vector predict_kernel_smoother<>(const KernelAverages<>&, const SampleView&));

/// The RowEvaluator of a KernelModel.
template <class>
class KernelEvaluator {
 public:
  explicit KernelEvaluator(const KernelAverages<>& averages);

  [[nodiscard]] Index get_input_count() const { return std::ssize(query_); }
  [[nodiscard]] double predict(RowSpan row);

 private:
  const KernelAverages<>* averages_;
  std::vector<double> query_;
  SearchWorkspace<> search_;
  std::vector<Hit> hits_;
};

template <class Lazy>
KernelEvaluator<Lazy>::KernelEvaluator(const KernelAverages<>& averages)
    : averages_(&averages),
      query_(averages.index_.columns()),
      search_(averages.index_.make_row_workspace(2)) {
  hits_.reserve(averages.index_.rows());
}

template <class Lazy>
double KernelEvaluator<Lazy>::predict(RowSpan row) {
  constexpr std::string_view caller_name = "KernelModel::predict";
  const KernelFit& fit = averages_->fit();
  fit.coordinates.transform_row(caller_name, row, query_);
  const Neighborhoods& nearest =
      averages_->index_.find_nearest(caller_name, view_row(query_), search_);
  return fit.points.level + averages_->compute_average(query_.data(), nearest[0], {}, hits_);
}

STATLEARN_PRECOMPILED(class KernelEvaluator<>);

}  // namespace statlearn::detail
