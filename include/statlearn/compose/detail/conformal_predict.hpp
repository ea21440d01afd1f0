#pragma once

#include <algorithm>
#include <tuple>

#include <statlearn/compose/detail/conformal_scores.hpp>
#include <statlearn/metrics/detail/row_loss.hpp>
#include <statlearn/results/intervals.hpp>

// The order statistics behind conformal intervals, without a pass over all the held-out rows for
// each new one.

namespace statlearn::detail {

/// Minus each row's probability of each of `classes`: the less a class conforms, the higher.
template <class E, class Model>
Matrix compute_nonconformity(const Model& model, const SampleView& X, const Labels& classes) {
  const Labels model_classes = model.classes().template cast<int>();
  const Matrix probabilities = model.probabilities(to_model_input<E>(X)).template cast<double>();
  check_probabilities(probabilities, X.rows(), model_classes.size());
  Matrix scores = Matrix::Zero(X.rows(), classes.size());
  for (Index k = 0; k < model_classes.size() && X.rows() > 0; ++k) {
    check_each_finite("probability", &probabilities(0, k), X.rows(),
                      [&](Index i) { return X.source_row(i); });
    const Index column = find_class_index(classes, model_classes[k]);
    for (Index i = 0; column >= 0 && i < X.rows(); ++i) scores(i, column) = -probabilities(i, k);
  }
  return scores;
}

template <class E, class Model>
Vector predict_finite(const Model& model, const SampleView& X) {
  Predictions<Vector> predictions;
  predictions.make(model, to_model_input<E>(X), false);
  check_each_finite("prediction", predictions.values.data(), predictions.values.size(),
                    [&](Index i) { return X.source_row(i); });
  return std::move(predictions.values);
}

/// Sorted values, each plus a shift.
struct ShiftedRun {
  const double* first;
  const double* end;
  double shift;
  const double* below = nullptr;  ///< Where the values below a pivot end.
  const double* above = nullptr;  ///< Where those above it start.
};

/// The rank-th smallest value of some runs, none empty, which it consumes. Each round partitions
/// them all at one value from the longest.
template <class = void>
double select_from_runs(std::vector<ShiftedRun>& runs, Index rank) {
  while (true) {
    const ShiftedRun* longest = &runs[runs.size() / 2];
    Index total = 0;
    for (const ShiftedRun& run : runs) {
      total += run.end - run.first;
      if (run.end - run.first > longest->end - longest->first) longest = &run;
    }
    // The runs have similar distributions, so the same relative rank is a good pivot.
    const Index length = longest->end - longest->first;
    const Index pivot_index =
        std::clamp((rank - 1) * length / total, length / 8, length - 1 - length / 8);
    const double pivot = longest->first[pivot_index] + longest->shift;
    Index count_below = 0;
    Index count_up_to = 0;
    for (ShiftedRun& run : runs) {
      run.below =
          std::partition_point(run.first, run.end, [&](double v) { return v + run.shift < pivot; });
      run.above = run.below;
      if (run.below != run.end && *run.below + run.shift == pivot) {
        run.above = std::partition_point(run.below, run.end,
                                         [&](double v) { return v + run.shift <= pivot; });
      }
      count_below += run.below - run.first;
      count_up_to += run.above - run.first;
    }
    if (count_below < rank && rank <= count_up_to) return pivot;
    const bool lower = rank <= count_below;
    for (ShiftedRun& run : runs) (lower ? run.end : run.first) = lower ? run.below : run.above;
    if (!lower) rank -= count_up_to;
    std::erase_if(runs, [](const ShiftedRun& run) { return run.first == run.end; });
  }
}

/// Finds the ends of intervals, one row after another.
template <class = void>
class IntervalFinder {
 public:
  IntervalFinder(const ConformalScores& scores, Index rank)
      : scores_(&scores),
        rank_(rank),
        other_count_(scores.count() - (scores.left_out ? scores.left_out->residuals.size() : 0)) {}

  /// `outputs` has the predictions of the fitted models, the first on all rows, and then those of
  /// the map. The upper end is the rank-th smallest of prediction + residual over the held-out
  /// rows, and the lower end is its mirror image.
  Interval operator()(const Vector& outputs) {
    Index first = 0;
    prediction_shifts_.clear();
    if (scores_->left_out) {
      const auto z = outputs.tail(scores_->map->level.size());
      Index end = 0;
      std::tie(first, end) = scores_->left_out->find_window(rank_, other_count_,
                                                            z.norm() * scores_->left_out->longest);
      for (Index i = first; i < end; ++i)
        prediction_shifts_.push_back(z.dot(scores_->left_out->shifts.col(i)));
    }
    return {-find_upper_end(outputs, first, -1), find_upper_end(outputs, first, 1)};
  }

 private:
  double find_upper_end(const Vector& outputs, Index first, double sign) {
    runs_.clear();
    for (Index f = 0; f < std::ssize(scores_->by_fit); ++f) {
      const Vector& sorted = scores_->by_fit[f];
      if (sorted.size() > 0)
        runs_.push_back({sorted.data(), sorted.data() + sorted.size(), sign * outputs[f]});
    }
    for (Index i = 0; i < std::ssize(prediction_shifts_); ++i) {
      const double* residual = &scores_->left_out->residuals[first + i];
      runs_.push_back({residual, residual + 1, sign * (outputs[0] + prediction_shifts_[i])});
    }
    return select_from_runs(runs_, rank_ - first);
  }

  const ConformalScores* scores_;
  Index rank_;
  Index other_count_;
  std::vector<double> prediction_shifts_;
  std::vector<ShiftedRun> runs_;
};

/// Writes rows first.. of `result`. Each row of `outputs` is what IntervalFinder takes.
template <class = void>
void find_intervals(const ConformalScores& scores, Index rank, const Matrix& outputs, Index first,
                    PredictionIntervals& result) {
  IntervalFinder<> find_interval(scores, rank);
  Vector row(outputs.cols());
  for (Index i = 0; i < outputs.rows(); ++i) {
    row = outputs.row(i);
    const Interval interval = find_interval(row);
    result.predictions[first + i] = row[0];
    result.lower[first + i] = interval.lower;
    result.upper[first + i] = interval.upper;
  }
}

/// Adds to counts[i] the number of `sorted` scores that are below scores(i), and not tied with it.
template <class = void>
void count_lower_scores(const Vector& sorted, const Matrix& scores, std::vector<Index>& counts) {
  for (Index i = 0; i < scores.size(); ++i) {
    const double threshold = scores(i) * (1 + tie_tolerance);
    counts[i] +=
        std::lower_bound(sorted.data(), sorted.data() + sorted.size(), threshold) - sorted.data();
  }
}

STATLEARN_PRECOMPILED(void find_intervals<>(const ConformalScores&, Index, const Matrix&, Index,
                                            PredictionIntervals&));
STATLEARN_PRECOMPILED(void count_lower_scores<>(const Vector&, const Matrix&, std::vector<Index>&));

}  // namespace statlearn::detail
