#include <statlearn/data/weights.hpp>

#include "support/catch.hpp"

namespace views_test {

using namespace statlearn;

/// The entries by Eigen's own accessor, which uses no stride of the view.
template <class T>
Matrix read_entries(const T& values) {
  Matrix entries(values.rows(), values.cols());
  for (Index j = 0; j < entries.cols(); ++j) {
    for (Index i = 0; i < entries.rows(); ++i) entries(i, j) = values(i, j);
  }
  return entries;
}

void check_equal(const char* description, const Matrix& actual, const Matrix& expected) {
  CAPTURE(description, actual, expected);
  CHECK(
      (actual.rows() == expected.rows() && actual.cols() == expected.cols() && actual == expected));
}

template <class T>
void check_features(const char* description, const T& X) {
  check_equal(description, detail::to_matrix(detail::make_view(X)), read_entries(X));
}

/// As X, as y and as weights.
template <class T>
void check_vector(const char* description, const T& values) {
  check_features(description, values);
  const Vector expected = read_entries(values).reshaped();
  check_equal(description, detail::copy_response("test", values), expected);
  check_equal(description, detail::normalize_weights("test", values), expected);
}

TEST_CASE("Every kind of Eigen view is read entry for entry", "[core]") {
  using Eigen::seq;
  using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Matrix X = Vector::LinSpaced(42, 1, 42).reshaped(7, 6);
  const RowMajorMatrix by_rows = X;
  const Vector y = X.col(1);

  check_vector("indexed row", X(3, seq(0, 4, 2)));
  check_vector("indexed column", X(seq(0, 6, 3), 2));
  check_vector("indexed row-major column", by_rows(seq(0, 6, 3), 2));
  check_vector("transposed indexed row", X(3, seq(0, 4, 2)).transpose());
  check_vector("descending indices", y(seq(6, 0, -2)));
  check_vector("diagonal", X.diagonal());
  check_vector("reshaped row", X.row(2).reshaped());
  check_vector("segment of a row", X.row(2).segment(1, 3));
  check_vector("strided vector map",
               Eigen::Map<const Vector, 0, Eigen::InnerStride<3>>(X.data(), 5));
  check_features("indexed matrix", X(seq(1, 5, 2), seq(0, 4, 2)));
  check_features("listed rows", X(std::vector<Index>{4, 0, 4}, seq(1, 3)));
  check_features("reshaped block", X.block(1, 1, 4, 3).reshaped(6, 2));
  check_features("reshaped row-major matrix", by_rows.reshaped<Eigen::RowMajor>(6, 7));
  check_features("reversed", X.reverse());
  check_features("block of a transpose", X.transpose().block(1, 2, 3, 4).array());
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Map<const Matrix, 0, Stride> strided(X.data(), 3, 2, Stride(14, 2));
  check_features("strided map", strided);
  check_features("row of a strided map", strided.row(1));
#if EIGEN_MAJOR_VERSION >= 5  // Eigen 3.4 does not compile this, and 5.0 itself misreads it.
  Matrix mutable_copy = X;    // Nor does 5.0 compile it for a constant matrix.
  check_equal("block of an indexed row",
              detail::to_matrix(detail::make_view(mutable_copy(3, seq(0, 4, 2)).tail(2))),
              Matrix{{X(3, 2), X(3, 4)}});
#endif
}

}  // namespace views_test
