#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <statlearn/compose/detail/inner_splits.hpp>
#include <statlearn/transform/detail/level_set.hpp>

namespace statlearn::detail {

/// What a target encoder averages: y, the indicator of the second of two classes, or that of each
/// of more classes.
struct EncodingTargets {
  Labels classes = {};  ///< Empty for a real response.
  Labels codes = {};
  const Vector* values = nullptr;

  [[nodiscard]] Index width() const { return classes.size() > 2 ? classes.size() : 1; }

  double operator()(Index row, Index k) const {
    if (values != nullptr) return (*values)[row];
    return codes[row] == k + classes.size() - width() ? 1 : 0;
  }
};

template <class Y>
EncodingTargets make_encoding_targets([[maybe_unused]] std::string_view caller_name, const Y& y) {
  if constexpr (std::same_as<Y, Labels>) {
    ClassCoding coding = encode_classes(y);
    return {std::move(coding.classes), std::move(coding.codes)};
  } else {
    check_response_range(caller_name, y);
    return {.values = &y};
  }
}

/// The one-way random-effects model y = prior + effect of the level + noise, updated row by row.
template <class = void>
class LevelEffects {
 public:
  LevelEffects(const LevelCounts& counts, const EncodingTargets& targets,
               std::optional<double> smoothing)
      : counts_(&counts),
        targets_(&targets),
        smoothing_(smoothing),
        prior_index_(counts.levels.size()),
        weights_(prior_index_ + 1, 0.0),
        means_(weights_.size() * targets.width(), 0.0) {}

  void add_row(Index row, double weight) {
    const Index level = counts_->level_of_row[row];
    const double previous = weights_[level];
    level_count_ += previous == 0 ? 1 : 0;
    within_freedom_ += std::max(previous + weight - 1, 0.0) - std::max(previous - 1, 0.0);
    cross_weight_ += 2 * weight * (weights_[prior_index_] - previous);
    within_scatter_ += update_mean(level, row, weight);
    total_scatter_ += update_mean(prior_index_, row, weight);
  }

  [[nodiscard]] double get_prior(Index k) const { return get_mean(prior_index_, k); }

  /// (level mean - prior) n / (n + m), for a level of weight n and the smoothing m.
  [[nodiscard]] double get_effect(Index level, Index k) const {
    const double weight = weights_[level];
    if (weight == 0) return 0;
    return (get_mean(level, k) - get_prior(k)) * (weight / (weight + get_smoothing()));
  }

 private:
  [[nodiscard]] double get_mean(Index level, Index k) const {
    return means_[level * targets_->width() + k];
  }

  /// Welford's update. Returns the increase in the sum of squares about the mean.
  double update_mean(Index level, Index row, double weight) {
    const double previous = weights_[level];
    weights_[level] += weight;
    const double fraction = weight / weights_[level];
    double squares = 0;
    for (Index k = 0; k < targets_->width(); ++k) {
      const double difference = (*targets_)(row, k) - get_mean(level, k);
      means_[level * targets_->width() + k] += fraction * difference;
      squares += difference * difference;
    }
    return previous * fraction * squares;
  }

  /// Unless it is given, m = var(noise) / var(effects), by the moment estimates of the one-way
  /// analysis of variance. It is infinite if those show no effects, or cannot tell them from noise.
  /// The classes share one m, so that their encodings sum to 1.
  [[nodiscard]] double get_smoothing() const {
    if (smoothing_) return *smoothing_;
    if (level_count_ < 2 || within_freedom_ <= 0) return infinity;
    const double noise_variance = within_scatter_ / within_freedom_;
    const double excess = total_scatter_ - within_scatter_ - (level_count_ - 1) * noise_variance;
    return excess > 0 ? noise_variance / excess * (cross_weight_ / weights_[prior_index_])
                      : infinity;
  }

  const LevelCounts* counts_;
  const EncodingTargets* targets_;
  std::optional<double> smoothing_;
  Index prior_index_;  ///< The entry for all the rows, after those of the levels.
  std::vector<double> weights_;
  std::vector<double> means_;
  double level_count_ = 0;
  double within_freedom_ = 0;
  double cross_weight_ = 0;  ///< (sum of n)^2 - sum of n^2, over the levels.
  double within_scatter_ = 0;
  double total_scatter_ = 0;
};

/// The encodings of one column.
struct LevelMeans {
  LevelSet levels = {};
  Matrix means = {};  ///< A column for each level, and then the prior.

  /// Clamps row k to the range of `values` and the prior. A level whose rows were all in one fold
  /// has an effect that no cross-fitted value shows. In a column that is otherwise nearly constant,
  /// that would be thousands of standard deviations.
  void limit_to_range(Index k, std::span<const double> values) {
    const double prior = means(k, levels.size());
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    for (Index level = 0; level < levels.size(); ++level)
      means(k, level) =
          std::clamp(means(k, level), std::min(*lowest, prior), std::max(*highest, prior));
  }

  static auto fields(auto visit) {
    return visit("levels", &LevelMeans::levels, "means", require_finite(&LevelMeans::means));
  }
  [[nodiscard]] bool is_consistent() const { return means.cols() == levels.size() + 1; }
};

template <class = void>
LevelMeans fit_level_means(std::string_view caller_name, const SampleView& X, Index j,
                           const EncodingTargets& targets, std::optional<double> smoothing) {
  const LevelCounts counts = count_levels(caller_name, X, j);
  Matrix means = allocate_matrix(caller_name, "the encodings of the classes and levels",
                                 targets.width(), counts.levels.size() + 1);
  LevelEffects<> effects(counts, targets, smoothing);
  for (Index i = 0; i < X.rows(); ++i) effects.add_row(i, X.weight(i));
  for (Index level = 0; level < means.cols(); ++level) {
    for (Index k = 0; k < means.rows(); ++k)
      means(k, level) = effects.get_prior(k) + effects.get_effect(level, k);
  }
  return {counts.levels, std::move(means)};
}

/// The splits by which the training rows are encoded, with their rows in order of time. With times
/// and no groups there is one, of all the rows against themselves.
template <class Y>
std::vector<Split> make_encoding_splits(std::string_view caller_name, KFold splitter,
                                        DatasetView<Y> dataset) {
  const SampleView X = dataset.features;
  std::vector<Split> splits;
  if (X.source_times != nullptr && X.source_groups == nullptr) {
    splits.push_back({make_sequence(0, X.rows()), make_sequence(0, X.rows())});
  } else if (X.rows() == 1) {
    splits.push_back({.test = {0}});
  } else {
    dataset.features.source_times = nullptr;
    with_inner_splits(caller_name, limit_fold_count(splitter, X.rows()), dataset,
                      [&](const SplitSet& split_set) {
                        for (Index s = 0; s < split_set.split_count; ++s)
                          splits.push_back(split_set.get_split(s));
                      });
  }
  if (X.source_times == nullptr) return splits;
  const auto get_key = [&](Index i) { return std::pair(X.source_times[X.source_row(i)], i); };
  for (Split& split : splits) {
    for (std::vector<Index>* rows : {&split.train, &split.test}) {
      std::sort(rows->begin(), rows->end(),
                [&](Index a, Index b) { return get_key(a) < get_key(b); });
    }
  }
  return splits;
}

/// Calls write(row, k, effect) for each test row, with the effect of its level in column j among
/// its split's training rows, or among those of them that have earlier times.
template <class = void>
void cross_fit_effects(std::string_view caller_name, const SampleView& X, Index j,
                       const EncodingTargets& targets, std::optional<double> smoothing,
                       const std::vector<Split>& splits,
                       FunctionRef<void(Index, Index, double)> write) {
  const LevelCounts counts = count_levels(caller_name, X, j);
  const auto may_inform = [&](Index source, Index target) {
    return X.source_times == nullptr ||
           X.source_times[X.source_row(source)] < X.source_times[X.source_row(target)];
  };
  for (const Split& split : splits) {
    LevelEffects<> effects(counts, targets, smoothing);
    auto next = split.train.begin();
    for (const Index row : split.test) {
      for (; next != split.train.end() && may_inform(*next, row); ++next)
        effects.add_row(*next, X.weight(*next));
      for (Index k = 0; k < targets.width(); ++k)
        write(row, k, effects.get_effect(counts.level_of_row[row], k));
    }
  }
}

STATLEARN_PRECOMPILED(std::vector<Split> make_encoding_splits(std::string_view, KFold,
                                                              DatasetView<Vector>));
STATLEARN_PRECOMPILED(std::vector<Split> make_encoding_splits(std::string_view, KFold,
                                                              DatasetView<Labels>));
STATLEARN_PRECOMPILED(void cross_fit_effects<>(std::string_view, const SampleView&, Index,
                                               const EncodingTargets&, std::optional<double>,
                                               const std::vector<Split>&,
                                               FunctionRef<void(Index, Index, double)>));

}  // namespace statlearn::detail
