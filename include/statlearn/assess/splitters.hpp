#pragma once

#include <statlearn/assess/detail/folds.hpp>

namespace statlearn {

/// Folds whose sizes differ by at most one.
struct KFold {
  Index folds = 10;
  Seed seed = 0;
  bool shuffle = true;  ///< False makes each fold a run of consecutive rows.

  [[nodiscard]] Partition split(const Response auto& y) const {
    detail::check_folds("KFold", folds, std::ssize(y));
    return detail::make_consecutive_folds(detail::make_row_order(std::ssize(y), shuffle, seed),
                                          folds);
  }

  static constexpr auto list_options(auto visit) {
    return visit("folds", &KFold::folds, "seed", &KFold::seed, "shuffle", &KFold::shuffle);
  }
};

/// Folds whose sizes, and whose counts of each class, differ by at most one.
struct StratifiedKFold {
  Index folds = 10;
  Seed seed = 0;
  bool shuffle = true;

  [[nodiscard]] Partition split(const LabelResponse auto& y) const {
    detail::check_folds("StratifiedKFold", folds, std::ssize(y));
    return detail::make_stratified_folds(detail::copy_response("StratifiedKFold", y),
                                         detail::make_row_order(std::ssize(y), shuffle, seed),
                                         folds);
  }

  static constexpr auto list_options(auto visit) {
    return visit("folds", &StratifiedKFold::folds, "seed", &StratifiedKFold::seed, "shuffle",
                 &StratifiedKFold::shuffle);
  }
};

/// A fold for each row.
struct LeaveOneOut {
  [[nodiscard]] Partition split(const Response auto& y) const {
    detail::check_at_least("LeaveOneOut", "the number of rows", std::ssize(y), 2);
    return detail::make_consecutive_folds(detail::make_sequence(0, std::ssize(y)), std::ssize(y));
  }
};

/// One split: the validation-set method.
struct Holdout {
  double test_fraction = 0.25;  ///< The test set has the nearest whole number of rows.
  Seed seed = 0;
  bool shuffle = true;  ///< False tests the last rows.

  [[nodiscard]] std::vector<Split> split(const Response auto& y) const {
    std::vector<Split> splits(1);  // A braced list would copy the split.
    splits[0] = detail::make_holdout_split(std::ssize(y), test_fraction, shuffle, seed);
    return splits;
  }

  static constexpr auto list_options(auto visit) {
    return visit("test_fraction", &Holdout::test_fraction, "seed", &Holdout::seed, "shuffle",
                 &Holdout::shuffle);
  }
};

/// Folds of the caller's choosing.
struct FixedFolds {
  Labels fold_of_row = {};  ///< Any integers. The folds come in their sorted order.

  [[nodiscard]] Partition split(const Response auto& y) const {
    check_row_count("FixedFolds", std::ssize(y));
    detail::ClassCoding coding = detail::encode_classes(fold_of_row);
    detail::check_folds("FixedFolds", coding.classes.size(), std::ssize(y));
    return {std::move(coding.codes), coding.classes.size()};
  }

  /// The same folds, for a subset of the rows.
  [[nodiscard]] FixedFolds subset(const std::vector<Index>& rows) const {
    return {detail::select_checked_entries("FixedFolds", "fold_of_row", fold_of_row, rows)};
  }

  void check_row_count(std::string_view caller_name, Index rows) const {
    detail::check_entry_count(caller_name, "fold_of_row", fold_of_row.size(), rows);
  }

  static constexpr auto list_options(auto visit) {
    return visit("fold_of_row", &FixedFolds::fold_of_row);
  }
};

}  // namespace statlearn
