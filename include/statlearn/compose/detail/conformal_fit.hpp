#pragma once

#include <optional>

#include <statlearn/assess/detail/fold_models.hpp>
#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/compose/conformal_model.hpp>

namespace statlearn::detail {

/// Fits the models of a conformal model, and scores their held-out rows.
template <class E, class Y>
class ConformalFitter {
  using Model = ModelOf<E, Y>;

 public:
  ConformalFitter(const E& estimator, const DatasetView<Y>& dataset, const FitContext& context,
                  const SplitSet& split_set, const RowGroups& copies, RowClusters groups)
      : estimator_(&estimator),
        context_(context),
        X_(dataset.features),
        y_(&dataset.response),
        split_set_(&split_set),
        groups_(std::move(groups)),
        is_scored_(X_.rows()) {
    const Y& y = *y_;
    // A row that the fit gives weight 0 is not scored, nor a copy of a row that is.
    const double* weights = find_fit_weights(estimator);
    std::vector<bool> has_score(y.size(), false);
    for (Index i = 0; i < y.size(); ++i) {
      const Index original = copies.empty() || groups_.count > 0 ? i : copies.group_of_row[i];
      is_scored_[i] = (weights == nullptr || weights[i] > 0) && !has_score[original];
      if (is_scored_[i]) has_score[original] = true;
    }
    if constexpr (std::same_as<Y, Labels>) classes_ = encode_classes(y).classes;
  }

  ConformalModel<E, Y> run() && {
    check_tested_once();
    std::vector<Index> splits_to_refit = make_sequence(0, split_set_->split_count);
    std::vector<Vector> linear_fold_scores;
    if (split_set_->split_count > 1) {
      models_.push_back(fit_dataset(*estimator_, DatasetView<Y>{X_, *y_}, context_));
      scores_.by_fit.emplace_back();
      if constexpr (std::same_as<Y, Vector> && HasLinearFolds<E>)
        use_linear_folds(splits_to_refit, linear_fold_scores);
    }
    refit(splits_to_refit);
    for (Vector& scores : linear_fold_scores) scores_.by_fit.push_back(std::move(scores));
    if (groups_.count > 0 && groups_.count < y_->size()) reduce_to_groups();
    sort_scores(scores_);
    return {std::move(models_), std::move(scores_), std::move(classes_)};
  }

 private:
  static constexpr std::string_view caller_name = "conformal";

  /// A model may hold all its rows, so many of them on much data would not fit in memory.
  static constexpr double max_stored_values = 0x1p30;

  [[nodiscard]] std::vector<Index> select_scored_rows(Rows rows) const {
    std::vector<Index> kept(rows.begin(), rows.end());
    std::erase_if(kept, [&](Index row) { return !is_scored_[row]; });
    return kept;
  }

  /// The last lists of scores are those of the folds, in the order of their rows.
  void reduce_to_groups() {
    std::vector<Labels> group_of_score(split_set_->split_count);
    for (Index s = 0; s < split_set_->split_count; ++s) {
      group_of_score[s] =
          select_entries(groups_.cluster_of_row, select_scored_rows(split_set_->get_split(s).test));
    }
    keep_one_score_per_group(std::span(scores_.by_fit).last(split_set_->split_count),
                             group_of_score, groups_.count);
  }

  void check_tested_once() const {
    if (split_set_->repeats.size() == 1 && split_set_->repeats[0].fold_of_row != nullptr) return;
    std::vector<char> tested(y_->size(), 0);
    for (Index s = 0; s < split_set_->split_count; ++s) {
      for (const Index row : split_set_->get_split(s).test) {
        if (std::exchange(tested[row], 1) == 0) continue;
        fail<InvalidInput>({caller_name,
                            ": the splitter must hold out no row twice, but does so for row ",
                            X_.source_row(row)});
      }
    }
  }

  void use_linear_folds(std::vector<Index>& splits_to_refit,
                        std::vector<Vector>& linear_fold_scores) {
    const SplitRange& splits = split_set_->repeats[0];
    auto fits = EstimatorTraits<E>::fit_linear_folds(
        *estimator_, models_[0], CrossValidationTask<Y>{{X_, *y_}, splits, context_});
    if (!fits) return;
    splits_to_refit.clear();
    scores_.map = fits->map;
    if (splits.is_leave_one_out()) {
      for (Index i = 0; i < y_->size(); ++i) {
        if (!is_scored_[i]) {
          fits->residuals[i] = std::numeric_limits<double>::quiet_NaN();
        } else if (is_nan(fits->residuals[i])) {
          splits_to_refit.push_back((*splits.fold_of_row)[i]);
        }
      }
      scores_.left_out = rank_shifts(*fits);
      return;
    }
    const Groups folds(*splits.fold_of_row, splits.count);
    for (Index f = 0; f < splits.count; ++f)
      linear_fold_scores.push_back(
          select_entries(fits->residuals, select_scored_rows(folds[f])).cwiseAbs());
  }

  void refit(const std::vector<Index>& splits) {
    const Index count = std::ssize(splits);
    if (count > 100 && static_cast<double>(count) * static_cast<double>(X_.rows() * X_.cols()) >
                           max_stored_values) {
      fail<InvalidInput>({caller_name, ": keeping ", count, " models of ", X_.rows(), " x ",
                          X_.cols(), " values is over the limit of 2^30 values in all; use KFold"});
    }
    std::vector<std::optional<Model>> fitted(count);
    std::vector<Vector> scores(count);
    for_each_fold_model(*estimator_, DatasetView<Y>{X_, *y_}, *split_set_, splits, context_,
                        [&](Model& model, const Split& split, Index task) {
                          scores[task] =
                              compute_held_out_scores(model, select_scored_rows(split.test));
                          fitted[task].emplace(std::move(model));
                        });
    for (Index task = 0; task < count; ++task) {
      models_.push_back(std::move(*fitted[task]));
      scores_.by_fit.push_back(std::move(scores[task]));
    }
  }

  [[nodiscard]] Vector compute_held_out_scores(const Model& model, Rows rows) const {
    if (rows.empty()) return {};
    const OwningSampleView subset(X_, rows);

    if constexpr (std::same_as<Y, Labels>) {
      const Matrix by_class = compute_nonconformity<E>(model, subset, classes_);
      Vector scores(by_class.rows());
      for (Index i = 0; i < by_class.rows(); ++i)
        scores[i] = by_class(i, find_class_index(classes_, (*y_)[rows[i]]));
      return scores;
    } else {
      return (predict_finite<E>(model, subset) - select_entries(*y_, rows)).cwiseAbs();
    }
  }

  const E* estimator_;
  FitContext context_;
  SampleView X_;
  const Y* y_;
  const SplitSet* split_set_;
  RowClusters groups_;
  std::vector<bool> is_scored_;
  Labels classes_;
  std::vector<Model> models_;
  ConformalScores scores_;
};

}  // namespace statlearn::detail
