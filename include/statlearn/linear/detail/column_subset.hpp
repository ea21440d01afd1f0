#pragma once

#include <statlearn/data/sample_view.hpp>
#include <statlearn/numerics/affine.hpp>

// Fitting to some of the columns, and expanding the result to all of them.

namespace statlearn::detail {

/// A copy of some columns of X, with their offsets, and the weights and source indices of its rows.
class ColumnSubset : public SampleView {
 public:
  ColumnSubset(const SampleView& X, Rows columns)
      : values_(X.rows(), std::ssize(columns)), offsets_(columns.size()) {
    for (Index c = 0; c < values_.cols(); ++c) {
      const SampleView column = X.middle_columns(columns[c], 1);
      (X.is_float ? copy_values<float> : copy_values<double>)(column,
                                                              values_.data() + c * X.rows());
      offsets_[c] = X.removed_offset(columns[c]);
    }
    static_cast<SampleView&>(*this) = X.with_columns(make_view(values_));
    removed_offsets = offsets_.data();
  }

  ColumnSubset(const ColumnSubset&) = delete;
  ColumnSubset& operator=(const ColumnSubset&) = delete;
  ~ColumnSubset() = default;

 private:
  Matrix values_;
  Vector offsets_;
};

/// A map of some columns, as one of all p that ignores the others.
inline Affine expand_columns(const Affine& map, Rows columns, Index p) {
  Affine all{Vector(p), to_matrix(PaddedMatrix::zero(p, map.level.size())), map.level};
  std::fill_n(all.origin.data(), p, 0.0);
  for (Index c = 0; c < std::ssize(columns); ++c) {
    all.origin[columns[c]] = map.origin[c];
    for (Index k = 0; k < map.level.size(); ++k) all.slopes(columns[c], k) = map.slopes(c, k);
  }
  return all;
}

}  // namespace statlearn::detail
