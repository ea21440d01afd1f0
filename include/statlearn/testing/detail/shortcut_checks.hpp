#pragma once

#include <statlearn/testing/detail/check_fixture.hpp>

// Cross-validation must equal refitting, whether or not a shortcut does the work.

namespace statlearn::detail {

inline bool is_shortcut_required(Shortcuts required, bool is_leave_one_out) {
  return required == Shortcuts::both ||
         required == (is_leave_one_out ? Shortcuts::leave_one_out : Shortcuts::k_fold);
}

/// Each of list_outputs() for held-out rows, by a loop that shares nothing with the tools.
template <class Y>
std::vector<Matrix> compute_by_refitting(const CheckFixture<Y>& fixture, const Vector* weights,
                                         const KFold& splitter) {
  const auto& [X, y] = fixture.sample;
  const std::vector<ModelOutput> outputs = fixture.list_outputs();
  std::vector<Matrix> results(outputs.size());
  for (const Split& split : splitter.split(y)) {
    const Sample<Y> train{take_rows(X, split.train), select_entries(y, split.train)};
    const Vector train_weights =
        weights != nullptr ? select_entries(*weights, split.train) : Vector();
    const auto model =
        fixture.estimator.fit(train.X, train.y, weights != nullptr ? &train_weights : nullptr);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const Matrix part = model->compute(outputs[k], take_rows(X, split.test));
      if (results[k].size() == 0) results[k].resize(X.rows(), part.cols());
      if (part.cols() != results[k].cols()) {
        fail<FitError>({fixture.get_name(outputs[k]), " gave ", results[k].cols(),
                        " columns for one fold and ", part.cols(), " for another"});
      }
      for (Index i = 0; i < part.rows(); ++i) results[k].row(split.test[i]) = part.row(i);
    }
  }
  return results;
}

template <class Y>
void check_shortcuts(CheckFixture<Y>& fixture, const Vector* weights, Shortcuts required,
                     double tolerance) {
  const auto& [X, y] = fixture.sample;
  const std::vector<ModelOutput> outputs = fixture.list_outputs();
  for (const bool is_leave_one_out : {false, true}) {
    const KFold splitter{.folds = is_leave_one_out ? X.rows() : 5, .seed = 3};
    const std::vector<Matrix> expected = compute_by_refitting(fixture, weights, splitter);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const std::string subject =
          join({is_leave_one_out ? "leave-one-out " : "5-fold ", fixture.get_name(outputs[k])});
      const HeldOutResult result =
          fixture.estimator.compute_held_out(outputs[k], X, y, weights, splitter);
      fixture.report.expect_close({subject, " differs from refitting"}, result.outputs, expected[k],
                                  tolerance);
      if (result.refit_count > 0 && is_shortcut_required(required, is_leave_one_out)) {
        fixture.report.add_failure({subject, " did not use the shortcut: refit_count is ",
                                    result.refit_count, ", expected 0"});
      }
    }
  }
}

}  // namespace statlearn::detail
