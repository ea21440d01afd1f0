#pragma once

#include <iterator>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/detail/row_units.hpp>
#include <statlearn/data/partition.hpp>
#include <statlearn/data/row_copies.hpp>
#include <statlearn/numerics/validation_splitter.hpp>

namespace statlearn::detail {

/// 1 for a random fraction of the rows, or of each class, and 0 for the others. Every class keeps a
/// training row.
template <class Y>
Labels draw_validation_mask(std::string_view caller_name, const Y& y, double fraction,
                            Random random) {
  ClassCoding coding{Labels::Zero(1), Labels::Zero(y.size())};
  if constexpr (std::same_as<Y, Labels>) coding = encode_classes(y);
  const Groups groups(coding.codes, coding.classes.size());
  Labels mask = Labels::Zero(y.size());
  Index row_count = 0;
  Index held_out_count = 0;
  for (Index k = 0; k < coding.classes.size(); ++k) {
    std::vector<Index> rows(groups[k].begin(), groups[k].end());
    random.shuffle(rows);
    row_count += std::ssize(rows);
    const Index target_count =
        std::max<Index>(std::lround(fraction * static_cast<double>(row_count)), 1);
    for (Index i = 1; i < std::ssize(rows) && held_out_count < target_count; ++i, ++held_out_count)
      mask[rows[i]] = 1;
  }
  if (held_out_count == 0)
    fail<FitError>({caller_name, ": there are too few rows to hold any out for early stopping"});
  return mask;
}

/// Moves the held-out rows of any class that has no training row to the training rows.
template <class = void>
void keep_classes_in_training(const Labels& y, Split& split) {
  const Labels classes = encode_classes(select_entries(y, split.train)).classes;
  const auto is_untrained = [&](Index row) { return find_class_index(classes, y[row]) < 0; };
  std::copy_if(split.test.begin(), split.test.end(), std::back_inserter(split.train), is_untrained);
  std::erase_if(split.test, is_untrained);
}

/// The rows that early stopping holds out: by `splitter`, or else by the times or groups of X, or
/// else at random with all copies of a row on one side. A held-out row that depends on a training
/// row would reward overfitting, and the training would never stop.
template <class Y>
Split make_validation_split(std::string_view caller_name, const SampleView& X, const Y& y,
                            const ValidationSplitter& splitter, double fraction, Random random) {
  if (!splitter.is_set() && !X.has_dependent_rows()) {
    const RowGroups copies = find_row_copies(X, y);
    Labels mask = draw_validation_mask(
        caller_name, copies.empty() ? y : select_entries(y, copies.first_rows), fraction, random);
    if (!copies.empty()) mask = Labels(mask(copies.group_of_row));
    return Partition(std::move(mask), 2)[1];
  }
  Split split = splitter.is_set()
                    ? splitter.split_rows(caller_name, X, y)
                    : hold_out_units(caller_name, get_row_structure(X), fraction, random);
  check_split(caller_name, "the validation split", split, X.rows());
  if constexpr (std::same_as<Y, Labels>) keep_classes_in_training(y, split);
  if (split.test.empty())
    fail<FitError>({caller_name, ": no validation row has a class that the training rows have"});
  return split;
}

template <class E>
void check_validation_splitter(std::string_view caller_name, const E& options) {
  if (options.patience || !options.validation_splitter.is_set()) return;
  fail<InvalidInput>(
      {caller_name, ": validation_splitter is for early stopping, so set patience too"});
}

/// The losses on held-out rows, step by step.
struct LossHistory {
  std::vector<double> losses = {};
  Index best = 0;  ///< The first step with the minimum loss, up to rounding.

  void add(double loss) {
    losses.push_back(loss);
    if (loss < losses[best] * (1 - 1e-10)) best = std::ssize(losses) - 1;
  }

  [[nodiscard]] Index steps_since_best() const { return std::ssize(losses) - 1 - best; }
};

STATLEARN_PRECOMPILED(Split make_validation_split(std::string_view, const SampleView&,
                                                  const Vector&, const ValidationSplitter&, double,
                                                  Random));
STATLEARN_PRECOMPILED(Split make_validation_split(std::string_view, const SampleView&,
                                                  const Labels&, const ValidationSplitter&, double,
                                                  Random));

}  // namespace statlearn::detail
