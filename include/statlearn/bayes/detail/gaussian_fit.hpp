#pragma once

#include <optional>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/kernels/squares.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/moments.hpp>

namespace statlearn::detail {

/// Coordinates in which the covariance of some consecutive classes is the identity.
struct Frame {
  Vector origin = {};
  Matrix root = {};  ///< (x - origin) root are the coordinates.
  Index below = dense;
  Index rank = 0;
  Matrix means = {};  ///< In those coordinates, a column for each class.

  static auto fields(auto visit) {
    return visit("origin", require_finite(&Frame::origin), "root", require_finite(&Frame::root),
                 "below", &Frame::below, "rank", require_non_negative(&Frame::rank), "means",
                 require_finite(&Frame::means));
  }
  [[nodiscard]] bool is_consistent() const {
    return root.rows() == origin.size() && means.rows() == root.cols() && below >= 0 &&
           below <= dense;
  }
};

/// A Gaussian density and a prior for each class.
struct GaussianFit {
  Labels classes = {};
  Vector priors = {};
  std::vector<Mean> means = {};
  Vector log_determinants = {};    ///< Of each covariance, up to a shared constant.
  std::vector<Frame> frames = {};  ///< For full covariances.
  Matrix precisions = {};          ///< For diagonal ones: p x K inverse variances.

  /// The log posteriors up to a constant for each row, where they are linear.
  std::optional<Affine> linear = {};

  [[nodiscard]] Index columns() const { return means[0].origin.size(); }

  static auto fields(auto visit) {
    return visit("classes", require_increasing(&GaussianFit::classes), "priors",
                 require_non_negative(&GaussianFit::priors), "means", &GaussianFit::means,
                 "log_determinants", require_finite(&GaussianFit::log_determinants), "frames",
                 &GaussianFit::frames, "precisions", require_non_negative(&GaussianFit::precisions),
                 "linear", &GaussianFit::linear);
  }
  [[nodiscard]] bool is_consistent() const {
    const Index count = classes.size();
    if (count == 0 || priors.size() != count || std::ssize(means) != count ||
        log_determinants.size() != count)
      return false;
    // A linear score has a level of -infinity where the prior is 0.
    bool is_valid = columns() > 0 && (precisions.cols() == 0 || precisions.rows() == columns());
    double prior_sum = 0;
    for (Index k = 0; k < count; ++k) {
      prior_sum += priors[k];
      if (linear && k < linear->level.size() && is_infinite(linear->level[k]))
        is_valid = is_valid && linear->level[k] < 0 && priors[k] == 0;
    }
    Index densities = precisions.cols();
    for (const Mean& mean : means) is_valid = is_valid && mean.origin.size() == columns();
    for (const Frame& frame : frames) {
      is_valid = is_valid && frame.origin.size() == columns();
      densities += frame.means.cols();
    }
    return is_valid && prior_sum > 0 && densities == count &&
           (!linear || (linear->origin.size() == columns() && linear->level.size() == count));
  }
};

inline GaussianFit translate_fit(GaussianFit fit, const Shift& shift) {
  for (Mean& mean : fit.means) shift.apply(mean);
  if (fit.linear) shift.apply(*fit.linear);
  for (Frame& frame : fit.frames) {
    for (Index j = 0; j < frame.origin.size(); ++j) {
      const double rounding_error = shift.add(j, frame.origin[j]);
      for (Index index = 0; index < frame.means.size(); ++index)
        frame.means(index) += rounding_error * frame.root(j, index % frame.means.rows());
    }
  }
  return fit;
}

/// The intermediate results for a block of rows. The linear form needs only `rows`.
struct GaussianWorkspace {
  GaussianWorkspace(const GaussianFit& fit, Index row_count, bool needs_distances)
      : rows(row_count, fit.columns()) {
    if (!needs_distances || fit.frames.empty()) return;
    Index max_rank = 0;
    for (const Frame& frame : fit.frames) max_rank = std::max(max_rank, frame.root.cols());
    centred = PaddedMatrix(row_count, fit.columns());
    whitened = PaddedMatrix(row_count, max_rank);
  }

  PaddedMatrix rows;
  PaddedMatrix centred;
  PaddedMatrix whitened;
};

/// The squared Mahalanobis distance of each row of a block from each class.
template <class = void>
[[gnu::noinline]] void compute_squared_distances(const GaussianFit& fit, const SampleView& X,
                                                 const GaussianWorkspace& workspace,
                                                 const Block& distances) {
  pack(X, nullptr, workspace.rows);
  for (Index k = 0; k < fit.precisions.cols(); ++k) {
    dispatch(SquaredDistanceKernel{workspace.rows, fit.means[k].origin.data(),
                                   fit.means[k].offset.data(), &fit.precisions(0, k),
                                   distances.col(k)});
  }
  Index k = 0;
  for (const Frame& frame : fit.frames) {
    const Block z = workspace.whitened.columns(0, frame.root.cols());
    pack(view_block(workspace.rows), frame.origin.data(), workspace.centred);
    multiply(z, workspace.centred, frame.root, {.below = frame.below});
    for (Index c = 0; c < frame.means.cols(); ++c) {
      dispatch(SquaredDistanceKernel{z, nullptr, &frame.means(0, c), nullptr, distances.col(k++)});
    }
  }
}

template <class = void>
[[gnu::noinline]] PaddedMatrix squared_distances(const GaussianFit& fit, const SampleView& X) {
  PaddedMatrix distances(X.rows(), fit.classes.size());
  compute_squared_distances(fit, X, {fit, X.rows(), true}, distances);
  return distances;
}

/// Bayes' theorem on a block of rows, in logarithms (ESL, 2nd ed., eq. 4.12).
template <class = void>
[[gnu::noinline]] void compute_posteriors(const GaussianFit& fit, const SampleView& X,
                                          const GaussianWorkspace& workspace, const Block& scores) {
  if (fit.linear) {
    pack(X, fit.linear->origin.data(), workspace.rows);
    apply_to_centred(*fit.linear, workspace.rows, scores);
  } else {
    compute_squared_distances(fit, X, workspace, scores);
    for (Index k = 0; k < scores.cols; ++k) {
      Eigen::Map<Eigen::ArrayXd> score(scores.col(k), scores.rows);
      score = (std::log(fit.priors[k]) - fit.log_determinants[k] / 2) - score * 0.5;
    }
  }
  dispatch(SoftmaxKernel{scores});
}

template <class = void>
[[gnu::noinline]] PaddedMatrix compute_posteriors(const GaussianFit& fit, const SampleView& X) {
  PaddedMatrix scores(X.rows(), fit.classes.size());
  compute_posteriors(fit, X, {fit, X.rows(), !fit.linear}, scores);
  return scores;
}

template <class = void>
Labels predict_gaussian_classes(const GaussianFit& fit, const SampleView& X) {
  constexpr std::string_view caller_name = "GaussianModel::predict";
  check_columns(caller_name, X, fit.columns());
  Labels labels(X.rows());
  for_each_block(X, [&](Index first, const SampleView& block) {
    const PaddedMatrix probabilities = compute_posteriors(fit, block);
    check_result(caller_name, X, first, probabilities);
    labels.segment(first, block.rows()) = find_most_probable(fit.classes, to_matrix(probabilities));
  });
  return labels;
}

template <class = void>
Matrix predict_gaussian_probabilities(const GaussianFit& fit, const SampleView& X) {
  constexpr std::string_view caller_name = "GaussianModel::probabilities";
  check_columns(caller_name, X, fit.columns());
  Matrix result = allocate_matrix(caller_name, "the result", X.rows(), fit.classes.size());
  map_rows(caller_name, X, result,
           [&](const SampleView& block) { return compute_posteriors(fit, block); });
  return result;
}

STATLEARN_PRECOMPILED(void compute_squared_distances<>(const GaussianFit&, const SampleView&,
                                                       const GaussianWorkspace&, const Block&));
STATLEARN_PRECOMPILED(void compute_posteriors<>(const GaussianFit&, const SampleView&,
                                                const GaussianWorkspace&, const Block&));
STATLEARN_PRECOMPILED(PaddedMatrix squared_distances<>(const GaussianFit&, const SampleView&));
STATLEARN_PRECOMPILED(Labels predict_gaussian_classes<>(const GaussianFit&, const SampleView&));
STATLEARN_PRECOMPILED(Matrix predict_gaussian_probabilities<>(const GaussianFit&,
                                                              const SampleView&));

}  // namespace statlearn::detail
