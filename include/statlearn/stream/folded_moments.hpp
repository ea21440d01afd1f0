#pragma once

#include <statlearn/assess/cross_validate.hpp>
#include <statlearn/assess/dependent_splitters.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/assess/tune.hpp>
#include <statlearn/compose/weighted.hpp>
#include <statlearn/protocol/penalty_grid.hpp>
#include <statlearn/stream/moments.hpp>

namespace statlearn {

/// Moments for each of K folds of rows with a real response. The squared error of a linear model on
/// a fold depends only on that fold's moments, so one pass over the rows suffices for any number of
/// candidates.
class FoldedMoments {
 public:
  explicit FoldedMoments(Index folds = 10, Seed seed = 0) : folds_(folds), random_(seed) {
    if (folds < 2 || folds > 1000)
      detail::fail<InvalidInput>({"FoldedMoments: folds must be from 2 to 1000, got ", folds});
  }

  /// Each run of K rows is assigned at random, one to each fold, independently of the chunk
  /// boundaries.
  void add(const Features auto& X, const RealResponse auto& y) {
    Random random = random_;
    std::vector<int> pending_folds = pending_folds_;
    Labels fold_of_row(detail::get_row_count(X));
    for (int& row_fold : fold_of_row) {
      if (pending_folds.empty()) {
        for (int fold = 0; fold < folds_; ++fold) pending_folds.push_back(fold);
        random.shuffle(pending_folds);
      }
      row_fold = pending_folds.back();
      pending_folds.pop_back();
    }
    add(X, y, FixedFolds{std::move(fold_of_row)});
    random_ = random;
    pending_folds_ = std::move(pending_folds);
  }

  /// With each row's fold given, from 0 to K - 1, as for groups that must stay together.
  template <RealResponse R>
  void add(const Features auto& X, const R& y, const FixedFolds& given) {
    constexpr std::string_view caller_name = "FoldedMoments::add";
    const OwningSampleView data = detail::make_view(X);
    const Labels& folds = given.fold_of_row;
    if (data.rows() == 0 && std::ssize(y) == 0) return;
    const auto response = detail::copy_training_response<Vector>(caller_name, data, y);
    detail::check_entry_count(caller_name, "fold_of_row", folds.size(), data.rows());
    const detail::ClassCoding coding = detail::encode_classes(folds);
    for (const int fold : {coding.classes[0], coding.classes[coding.classes.size() - 1]}) {
      if (fold < 0 || fold >= folds_)
        detail::fail<InvalidInput>(
            {caller_name, ": folds must be from 0 to ", folds_ - 1, ", got ", fold});
    }
    sums_.add(caller_name, detail::GroupMoments::Kind::real, data, detail::make_view(response),
              coding);
  }

  void merge(const FoldedMoments& other) {
    if (other.folds_ != folds_)
      detail::fail<InvalidInput>(
          {"FoldedMoments::merge: one has ", folds_, " folds and the other ", other.folds_});
    sums_.merge("FoldedMoments::merge", other.sums_);
  }

  /// Of all the rows.
  [[nodiscard]] Moments total() const { return Moments(sums_.merge_groups()); }

  [[nodiscard]] Index folds() const { return folds_; }
  [[nodiscard]] const detail::GroupMoments& sums() const { return sums_; }

  /// The same folds with other sums.
  [[nodiscard]] FoldedMoments with_sums(detail::GroupMoments sums) const {
    FoldedMoments other = *this;
    other.sums_ = std::move(sums);
    return other;
  }

 private:
  Index folds_;
  Random random_;
  std::vector<int> pending_folds_;  ///< The folds not yet assigned in the current run of K rows.
  detail::GroupMoments sums_;
};

namespace detail {

template <class E>
concept FitsMoments = Regressor<E> && capabilities_of<E>.moments;

/// Returns use(weighted candidates, X, y, folds, loss) for the pseudo-observations of each fold.
template <class E, class Use>
auto with_fold_observations(std::string_view caller_name, const std::vector<E>& candidates,
                            const FoldedMoments& moments, const Use& use) {
  const GroupMoments& sums = moments.sums();
  if (std::ssize(sums.groups) < moments.folds()) {
    fail<InvalidInput>({caller_name, ": only ", sums.groups.size(), " of the ", moments.folds(),
                        " folds have rows"});
  }
  const PseudoObservations<> rows(
      sums, std::all_of(candidates.begin(), candidates.end(), has_intercept<E>));
  SampleView X = rows;
  X.weights = nullptr;
  const PartialWeights weights(rows.row_weights);
  return use(weighted(candidates, weights), X, rows.y, FixedFolds{rows.labels},
             weighted(SquaredError{}, weights));
}

}  // namespace detail

/// The K-fold squared error of each candidate.
template <detail::FitsMoments E>
[[nodiscard]] Tuning tune(const std::vector<E>& candidates, const FoldedMoments& moments,
                          const Run& run = {}) {
  return detail::with_fold_observations("tune", candidates, moments, [&](const auto&... arguments) {
    return tune(arguments..., run);
  });
}

/// The result has no predictions, since the rows are not stored.
template <detail::FitsMoments E>
[[nodiscard]] CrossValidation<Vector> cross_validate(const E& estimator,
                                                     const FoldedMoments& moments,
                                                     const Run& run = {}) {
  const CrossValidation<Vector> all =
      detail::with_fold_observations("cross_validate", std::vector<E>{estimator}, moments,
                                     [&](const auto& one, const auto&... arguments) {
                                       return cross_validate(one[0], arguments..., run);
                                     });
  return {.error = all.error,
          .standard_error = all.standard_error,
          .fold_errors = all.fold_errors,
          .refit_count = all.refit_count};
}

/// The penalties worth trying for a Lasso or an ElasticNet, or a pipeline that ends in one.
template <detail::FitsMoments E>
[[nodiscard]] std::vector<E> penalty_grid(const E& estimator, const Moments& moments,
                                          const PathOptions& options = {}) {
  moments.check_kind("penalty_grid", detail::GroupMoments::Kind::real);
  const detail::PseudoObservations<> rows(moments.sums(), detail::has_intercept(estimator));
  return penalty_grid(estimator, static_cast<const SampleView&>(rows), rows.y, options);
}

}  // namespace statlearn
