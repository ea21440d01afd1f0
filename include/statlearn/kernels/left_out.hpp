#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// With fitted values Sy, leaving out row i turns its residual r_i into r_i / (1 - S_ii) (ESL, 2nd
/// ed., exercise 7.3). All the columns are those of a PaddedMatrix.
struct LeftOutKernel {
  Block y;
  Block fitted;           ///< Becomes the predictions without each row.
  double* leverages;      ///< Becomes S_ii, from the slopes' term for each unit of weight.
  double intercept_term;  ///< The intercept's term, likewise.
  const double* weights;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    for (Index i = 0; i < y.rows; i += width<Isa>) {
      V leverage;
      V weight;
      load(leverage, leverages + i);
      load(weight, weights + i);
      leverage = (leverage + intercept_term) * weight;
      store(leverages + i, leverage);
      for (Index k = 0; k < y.cols; ++k) {
        V truth;
        V fit;
        load(truth, y.col(k) + i);
        load(fit, fitted.col(k) + i);
        store(fitted.col(k) + i, truth - (truth - fit) / (1.0 - leverage));
      }
    }
  }
};

}  // namespace statlearn::detail
