#include "protocol/offset_estimator.hpp"

namespace protocol_test {

TEST_CASE("A user's shortcut does all the work of cross_validate and tune", "[protocol]") {
  const auto [X, y] = make_linear_sample();
  const Index fold_count = GENERATE(4, 60);
  CHECK(measure_shortcut_error(Offset<>{0.5}, X, y, fold_count) < 1e-13);
  CHECK(measure_tuning_error(std::vector<Offset<>>{{0.1}, {0.5}, {1}}, X, y, fold_count) < 1e-13);
  const auto holdout = cross_validate(Offset<>{}, X, y, Holdout{});
  const auto declined = cross_validate(Offset<>{.fault = Fault::declines}, X, y, Holdout{});
  CHECK((holdout.refit_count == 0 && declined.refit_count == 1));
  CHECK(max_relative_error(holdout.predictions, declined.predictions) < 1e-13);
}

/// This check and the next two run with a shortcut that accepts every task, which shows that the
/// task has the feature, and with one that must never be given it.
template <bool accepts>
void check_pending_transforms() {
  const auto [X, y] = make_linear_sample();
  TaskLog log;
  const Offset<accepts> offset{0.5, &log};
  CHECK(measure_shortcut_error(pipeline(Standardize{}, offset), X, y, 4, 4) < 1e-13);
  CHECK(measure_shortcut_error(pipeline(Polynomial{}, offset), X, y, 4, 4) < 1e-13);
  CHECK(log.with_standardization == (accepts ? 1 : 0));
  CHECK(log.with_change_of_basis == (accepts ? 1 : 0));
  CHECK(log.calls == (accepts ? 10 : 8));  // Each fold's transformed columns reach it too.
}

TEST_CASE("A shortcut gets a pending transform only if it asks for one", "[protocol]") {
  check_pending_transforms<false>();
  check_pending_transforms<true>();
}

template <bool accepts>
void check_weighted_tasks() {
  const auto [X, y] = make_linear_sample();
  TaskLog log;
  const auto estimator = weighted(Offset<accepts>{0.5, &log}, detail::make_whole_weights(60));
  CHECK(measure_shortcut_error(estimator, X, y, 4, accepts ? 0 : 4) < 1e-13);
  CHECK(log.calls == (accepts ? 1 : 0));
  CHECK(log.with_weights == (accepts ? 1 : 0));
}

TEST_CASE("A shortcut gets weights only if it asks for them", "[protocol]") {
  check_weighted_tasks<false>();
  check_weighted_tasks<true>();
}

template <bool accepts>
void check_tuned_tasks() {
  const auto [X, y] = make_linear_sample({.row_count = 30});
  TaskLog log;
  const std::vector<Offset<accepts>> candidates{{0.1, &log}, {1, &log}};
  const Tuning tuning = tuned(candidates, LeaveOneOut{}).fit(X, y).tuning();
  CHECK((tuning.refit_count == 0 && log.calls == 1));

  // A row is left out with its copy, so doubling the rows does not change the errors.
  const std::vector<Index> rows = detail::list_repeated_rows(Vector::Constant(30, 2));
  const Tuning doubled = tuned(candidates, LeaveOneOut{})
                             .fit(take_rows(X, rows), detail::select_entries(y, rows))
                             .tuning();
  CHECK(max_relative_error(doubled.errors, tuning.errors) < 1e-13);
  CHECK(doubled.refit_count == (accepts ? 0 : 120));
  CHECK(log.with_copies == (accepts ? 1 : 0));
}

TEST_CASE("A shortcut runs inside tuned, and gets copies only if it asks for them", "[protocol]") {
  check_tuned_tasks<false>();
  check_tuned_tasks<true>();
}

TEST_CASE("The driver refuses a shortcut that drops, repeats or misnumbers rows", "[protocol]") {
  using enum Fault;
  const Sample<Vector> sample = make_linear_sample();
  const std::vector<std::pair<Fault, const char*>> cases{
      {drops_row, "must add each of the 60 held-out rows once, but added 56"},
      {repeats_row, "once, but added 64"},
      {replaces_row, "once, but added 60 with other indices"},
      {declines_after_adding, "once, but added 120"},
      {row_too_large, "added a batch with row 60, which must be from 0 to 59"},
      {negative_row, "added a batch with row -14, which must be from 0 to 59"},
      {wrong_split, "added row 0 to split 1, but it is a test row of split 0"},
      {split_too_large, "added a batch with split 4, which must be from 0 to 3"},
      {unnumbered_split, "added a batch with split -1, which must be from 0 to 3"},
      {one_batch, "must add a batch for each of the 4 splits, but did so for 1"},
      {candidate_too_large, "added a batch with candidate 1, which must be from 0 to 0"},
      {no_predictions, "added a batch without predictions"}};
  for (const std::pair<Fault, const char*>& test_case : cases) {
    CHECK_ERROR(FitError, test_case.second,
                cross_validate(Offset<>{.fault = test_case.first}, sample.X, sample.y,
                               KFold{.folds = 4, .shuffle = false}, Run{.threads = 1}));
  }
  CHECK_ERROR(
      FitError, "tune, candidate 0: predict_out_of_fold must add each",
      tune(std::vector<Offset<>>(2, Offset<>{.fault = drops_row}), sample.X, sample.y, KFold{}));
  CHECK_ERROR(FitError, "added a batch with row 60",
              cross_validate(pipeline(Standardize{}, Offset<>{.fault = row_too_large}), sample.X,
                             sample.y, KFold{}));
}

}  // namespace protocol_test
