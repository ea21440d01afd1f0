#pragma once

#include <iterator>
#include <utility>

#include <statlearn/core/memory.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn {
namespace detail {

/// Makes a range of a type with size() and [], whose splits are made when asked for.
template <class Range>
class IndexableSplits {
 public:
  class Iterator {
   public:
    using value_type = Split;
    using difference_type = Index;

    Iterator() = default;
    Iterator(const Range* range, Index position) : range_(range), position_(position) {}

    Split operator*() const { return (*range_)[position_]; }
    Iterator& operator++() {
      ++position_;
      return *this;
    }
    Iterator operator++(int) { return {range_, position_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const Range* range_ = nullptr;
    Index position_ = 0;
  };

  [[nodiscard]] Iterator begin() const { return {&range(), 0}; }
  [[nodiscard]] Iterator end() const { return {&range(), range().size()}; }

 private:
  friend Range;
  IndexableSplits() = default;

  [[nodiscard]] const Range& range() const { return static_cast<const Range&>(*this); }

  void check_split_index(std::string_view caller_name, Index fold) const {
    if (fold >= 0 && fold < range().size()) return;
    fail<InvalidInput>({caller_name, ": there is no fold ", fold, " among ", range().size()});
  }
};

}  // namespace detail

/// The splits of a partition into folds: split f tests fold f and trains on the rest. Each is made
/// when asked for, so n folds take O(n) memory.
class Partition : public detail::IndexableSplits<Partition> {
 public:
  /// Each row's fold is in 0..folds - 1.
  Partition(Labels fold_of_row, Index folds)
      : fold_of_row_(std::move(fold_of_row)), folds_(folds) {}

  [[nodiscard]] Index size() const { return folds_; }
  [[nodiscard]] const Labels& fold_of_row() const { return fold_of_row_; }

  [[gnu::noinline]] Split operator[](Index fold) const {
    check_split_index("Partition", fold);
    const Index n = fold_of_row_.size();
    Index tested = 0;
    for (Index i = 0; i < n; ++i) tested += fold_of_row_[i] == fold ? 1 : 0;
    // Each row is written to both lists and kept by one, since a branch could not be foreseen.
    Split split{detail::make_sequence(0, n - tested + 1), detail::make_sequence(0, tested + 1)};
    for (Index i = 0, in_test = 0; i < n; ++i) {
      split.test[in_test] = split.train[i - in_test] = i;
      in_test += static_cast<Index>(fold_of_row_[i] == fold);
    }
    split.train.pop_back();
    split.test.pop_back();
    return split;
  }

 private:
  Labels fold_of_row_;
  Index folds_;
};

}  // namespace statlearn
