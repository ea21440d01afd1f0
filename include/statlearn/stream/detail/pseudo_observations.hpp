#pragma once

#include <statlearn/core/concepts.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/stream/detail/group_moments.hpp>

namespace statlearn::detail {

/// A few weighted rows with the count, mean and scatter of each group of some moments. Whatever
/// depends on the rows only through those gives the same result on these.
template <class = void>
class PseudoObservations : public SampleView {
 public:
  /// Each row r of a group's R gives the two rows mean + c r and mean - c r. If `centred`, all are
  /// less `shift`, so that an offset costs them no digits.
  [[gnu::noinline]] PseudoObservations(const GroupMoments& moments, bool centred) {
    const auto& groups = moments.groups;
    const Index p = moments.columns;
    const Mean* heaviest = &groups.begin()->second.mean();
    const Index q = heaviest->origin.size();
    const auto count_rows = [q](const RootMoments& group) {
      return group.rows() > 1 && q > 0 ? 2 * q : 1;
    };
    Index count = 0;
    for (const auto& [label, group] : groups) {
      if (group.mean().count > heaviest->count) heaviest = &group.mean();
      count += count_rows(group);
    }
    const double weight_divisor = moments.get_weight_divisor();
    const Vector origin = Vector(heaviest->origin) * (centred ? 1 : 0);
    shift = {origin.head(p), q > p ? origin[p] : 0};
    values_.resize(count, p);
    y.setZero(count);
    labels.resize(count);
    row_weights.resize(count);
    Index row = 0;
    for (const auto& [label, group] : groups) {
      const Mean& mean = group.mean();
      const PaddedMatrix R = group.root();
      const Index rows = count_rows(group);
      for (Index i = 0; i < rows; ++i, ++row) {
        const double factor =
            (i % 2 == 0 ? 1 : -1) * std::sqrt(static_cast<double>(q) / mean.count);
        for (Index j = 0; j < q; ++j)
          (j < p ? values_(row, j) : y[row]) =
              ((mean.origin[j] - origin[j]) + mean.offset[j]) + factor * R(i / 2, j);
        labels[row] = label;
        row_weights[row] = mean.count / weight_divisor / static_cast<double>(rows);
      }
    }
    for (Index j = 0; j < q; ++j) {
      double largest = std::abs(origin[j]);
      for (Index i = 0; i < count; ++i)
        largest = std::max(largest, std::abs(j < p ? values_(i, j) : y[i]));
      if (largest == 0 || largest >= 1 / max_magnitude) continue;
      fail<InvalidInput>({"Moments: the values in ", j < p ? join({"column ", j}) : "y",
                          " are too small to square; change their units"});
    }
    static_cast<SampleView&>(*this) = make_view(values_);
    removed_offsets = shift.x.data();
    weights = row_weights.data();
  }

  PseudoObservations(const PseudoObservations&) = delete;
  PseudoObservations& operator=(const PseudoObservations&) = delete;
  ~PseudoObservations() = default;

  Vector y;
  Labels labels;  ///< Of their groups.
  Vector row_weights;
  Shift shift;

 private:
  Matrix values_;
};

STATLEARN_PRECOMPILED(class PseudoObservations<>);

/// The kind of response with which an estimator is fitted from moments.
template <class E>
using MomentsResponse = std::conditional_t<Classifier<E> && !Regressor<E>, Labels, Vector>;

}  // namespace statlearn::detail
