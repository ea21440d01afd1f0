#pragma once

#include <statlearn/bayes/detail/class_moments.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/numerics/fold_moments.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// Fitting and held-out prediction for the Gaussian classifiers. Each supplies a Method with
//   has_shrinkage              whether its options have `shrinkage`
//   scatter                    which moments it needs
//   add_densities              which completes a GaussianFit that has means and priors
//   Method(fit, moments)       with compute_log_densities(X, codes): for a block of training rows,
//   each
//                              class's log density with the row left out, or NaN in the first
//                              column where the update is inaccurate.

namespace statlearn::detail {

/// A row is refitted if removing it leaves less than this fraction of a scatter.
inline constexpr double min_remaining_fraction = 1e-3;

inline bool has_enough_remaining(double remaining, double total) {
  return remaining >= min_remaining_fraction * total;
}

inline constexpr double inaccurate = std::numeric_limits<double>::quiet_NaN();

template <class Method, class E>
GaussianFit fit_gaussian(const E& options, const ClassMoments& data) {
  double shrinkage = 0;
  if constexpr (Method::has_shrinkage) shrinkage = options.shrinkage;
  return Method::add_densities(start_fit(data, options.priors, options.classes), data, shrinkage);
}

template <class Method, class E>
class GaussianShortcut {
 public:
  GaussianShortcut(Candidates<E> candidates, const CrossValidationTask<Labels>& task)
      : candidates_(std::move(candidates)),
        task_(task),
        coding_(encode_classes(task.response)),
        data_{.X = task.features, .codes = &coding_.codes},
        left_out_(task.features, task.splits),
        shape_{task.features.cols(), coding_.classes.size(), Method::scatter} {
    // Priors belong to the classes of the whole response, whichever of them a fold lacks.
    for (Candidate<E>& candidate : candidates_) {
      E& options = candidate.estimator;
      if (options.priors.size() > 0 && options.classes.size() == 0)
        options.classes = coding_.classes;
    }
  }

  void run(PredictionSink<Labels>& sink) const {
    if (task_.splits.is_leave_one_out()) {
      const GramMoments<> moments = compute_moments(task_.context.caller_name, data_, shape_);
      for (const Candidate<E>& candidate : candidates_)
        predict_leave_one_out(candidate, moments, sink);
    } else if (can_use_fold_moments(task_.splits, shape_)) {
      const FoldMoments<> moments =
          compute_fold_moments(task_.context.caller_name, data_, shape_, task_.splits);
      for (const Candidate<E>& candidate : candidates_) predict_k_fold(candidate, moments, sink);
    } else {
      for (const Candidate<E>& candidate : candidates_) refit_all(candidate, sink);
    }
  }

 private:
  void refit_all(const Candidate<E>& candidate, PredictionSink<Labels>& sink) const {
    for_each_split(task_.splits, 1, sink,
                   [&](Index /*item*/, Index split, PredictionSink<Labels>& part) {
                     refit(candidate, task_, split, part);
                   });
  }

  void score(const GaussianFit& fit, Index candidate, Index split, Rows rows,
             PredictionSink<Labels>& sink) const {
    const OwningSampleView X(data_.X, rows);
    const PaddedMatrix result = compute_posteriors(fit, X);
    sink.with_error_context(candidate, split,
                            [&] { check_result(estimator_name<E>, X, 0, result); });
    const Matrix probabilities = to_matrix(result);
    sink.add({candidate, split, rows, nullptr, &fit.classes, &probabilities});
  }

  [[nodiscard]] GaussianFit fit_fold(const Candidate<E>& candidate, const GramMoments<>& moments,
                                     Index fold, const PredictionSink<Labels>& sink) const {
    LazyTrainingRows training(data_, task_.splits, fold);
    return sink.with_error_context(candidate.id, fold, [&] {
      return fit_gaussian<Method>(candidate.estimator,
                                  {estimator_name<E>, coding_.classes, moments, training});
    });
  }

  void predict_k_fold(const Candidate<E>& candidate, const FoldMoments<>& moments,
                      PredictionSink<Labels>& sink) const {
    std::vector<GaussianFit> fits(task_.splits.count);
    parallel_for(task_.splits.count, [&](Index fold) {
      fits[fold] = fit_fold(candidate, moments.training[fold], fold, sink);
    });
    for_each_fold_block(task_.splits, shape_.columns, sink,
                        [&](Index fold, Rows rows, PredictionSink<Labels>& part) {
                          score(fits[fold], candidate.id, fold, rows, part);
                        });
  }

  void predict_leave_one_out(const Candidate<E>& candidate, const GramMoments<>& moments,
                             PredictionSink<Labels>& sink) const {
    if constexpr (Method::has_shrinkage) {
      if (candidate.estimator.shrinkage > 0) {
        return sink.for_each_task(data_.X.rows(), [&](Index row, PredictionSink<Labels>& part) {
          predict_by_downdating(candidate, moments, row, part);
        });
      }
    }
    GaussianFit fit;
    try {
      const LazyTrainingRows training_rows(data_, task_.splits, -1);
      fit = fit_gaussian<Method>(candidate.estimator,
                                 {estimator_name<E>, coding_.classes, moments, training_rows});
    } catch (const std::exception&) {
      return refit_all(candidate, sink);  // That names the fold that fails, if one does.
    }
    if (fit.classes.size() < coding_.classes.size()) return refit_all(candidate, sink);
    const Method method(fit, moments);
    const std::vector<Index> all = make_sequence(0, data_.X.rows());
    for_each_block(all, shape_.columns, sink, [&](Rows rows, PredictionSink<Labels>& part) {
      predict_by_rank_one_updates(candidate, fit, method, rows, part);
    });
  }

  void predict_by_rank_one_updates(const Candidate<E>& candidate, const GaussianFit& fit,
                                   const Method& method, Rows rows,
                                   PredictionSink<Labels>& sink) const {
    const int* codes = coding_.codes.data() + rows[0];
    const PaddedMatrix scores =
        method.compute_log_densities(left_out_.middle_rows(rows[0], std::ssize(rows)), codes);
    const bool fixed_priors = candidate.estimator.priors.size() > 0;
    for (Index k = 0; k < scores.cols; ++k) {
      const double count = fit.means[k].count;
      const double log_prior[] = {std::log(fixed_priors ? fit.priors[k] : count),
                                  std::log(fixed_priors ? fit.priors[k] : count - 1)};
      for (Index i = 0; i < scores.rows; ++i) {
        const double w = fixed_priors ? 1 : left_out_.weight(rows[i]);
        scores(i, k) +=
            w != 1 && codes[i] == k ? std::log(count - w) : log_prior[codes[i] == k ? 1 : 0];
      }
    }
    dispatch(SoftmaxKernel{scores});
    for_each_accurate_run(
        scores.rows, [&](Index i) { return !is_nan(scores(i, 0)); },
        [&](Index first, Index count) {
          const Matrix probabilities = to_matrix(scores.part(first, 0, count, scores.cols));
          sink.add({candidate.id, -1, rows.subspan(first, count), nullptr, &fit.classes,
                    &probabilities});
        },
        [&](Index i) { refit(candidate, task_, (*task_.splits.fold_of_row)[rows[i]], sink); });
  }

  /// Shrinkage moves the whole diagonal, so only the moments get a rank-one update, and they are
  /// factored again for each row.
  void predict_by_downdating(const Candidate<E>& candidate, GramMoments<> moments, Index row,
                             PredictionSink<Labels>& sink) const {
    const Index k = coding_.codes[row];
    const Index fold = (*task_.splits.fold_of_row)[row];
    const Index matrix = shape_.scatter == Scatter::pooled ? 0 : k;
    Vector before(shape_.columns);
    for (Index j = 0; j < before.size(); ++j) before[j] = moments.scatter(j, j, matrix);
    const double count = moments.mean(k).count;
    const double weight = left_out_.weight(row);
    bool is_accurate = count > 0 && has_enough_remaining(count - weight, count);
    if (is_accurate) moments.remove(left_out_, row, k);
    for (Index j = 0; j < before.size(); ++j) {
      is_accurate = is_accurate && has_enough_remaining(moments.scatter(j, j, matrix), before[j]);
    }
    if (!is_accurate) return refit(candidate, task_, fold, sink);
    score(fit_fold(candidate, moments, fold, sink), candidate.id, fold, {&row, 1}, sink);
  }

  Candidates<E> candidates_;
  const CrossValidationTask<Labels>& task_;
  ClassCoding coding_;
  Observations data_;
  LeftOutView left_out_;
  MomentsShape shape_;
};

/// Shifting and scaling columns changes none of these classifiers, so a Standardize in front is
/// simply left out.
template <class E, class Method, class Model>
struct GaussianTraits : ViewEstimatorTraits<Labels> {
  static constexpr Capabilities capabilities{
      .weights = true,
      .moments = true,
      .shortcut = {.weights = true, .copies = true, .standardization = true}};

  static void validate_options(const E& options, const FitContext& context) {
    if constexpr (Method::has_shrinkage)
      check_proportion(context.caller_name, "shrinkage", options.shrinkage);
    check_priors(context.caller_name, options.priors, options.classes);
  }

  static Model fit(const E& options, const DatasetView<Labels>& dataset,
                   const FitContext& context) {
    const SampleView& X = dataset.features;
    const ClassCoding coding = encode_classes(dataset.response);
    const auto rows = [&] { return Observations{.X = X, .codes = &coding.codes}; };
    const GramMoments<> moments = compute_moments(
        context.caller_name, rows(), {X.cols(), coding.classes.size(), Method::scatter});
    return Model(
        fit_gaussian<Method>(options, {context.caller_name, coding.classes, moments, rows}));
  }

  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Labels>& task,
                                  PredictionSink<Labels>& sink) {
    GaussianShortcut<Method, E>(candidates, task).run(sink);
    return true;
  }
};

}  // namespace statlearn::detail
