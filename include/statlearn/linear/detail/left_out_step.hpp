#pragma once

#include <Eigen/LU>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/glm_fit.hpp>

namespace statlearn::detail {

/// Sets a block's linear predictors to those of a finished fit, from `eta`, which includes any
/// offsets.
inline void copy_predictors(const Likelihood<>& likelihood, const Matrix& eta,
                            const LikelihoodBlock& rows) {
  for (Index k = 0; k < eta.cols(); ++k) {
    for (Index i = 0; i < rows.eta.rows; ++i)
      rows.eta(i, k) = eta(rows.first + i, k) - likelihood.offset(rows.first + i);
  }
}

/// The likelihood of a block at those linear predictors.
template <class = void>
Totals compute_terms_at_fit(const Likelihood<>& likelihood, const Matrix& eta,
                            const LikelihoodBlock& rows, Curvature kind) {
  copy_predictors(likelihood, eta, rows);
  return likelihood(rows, kind);
}

/// For each output k, z' times its part of a root: a row for each row of the block.
template <class = void>
std::vector<PaddedMatrix> whiten_rows(const LikelihoodBlock& rows, const Matrix& root) {
  const PaddedMatrix z(rows.z.cols, rows.z.rows);
  pack(view_block(rows.z), nullptr, z, true);
  std::vector<PaddedMatrix> parts;
  for (Index k = 0; k < rows.eta.cols; ++k) {
    parts.emplace_back(z.rows, root.cols());
    multiply(parts.back(), z, {root.size() > 0 ? &root(k * z.cols, 0) : nullptr, 1, root.rows()});
  }
  return parts;
}

/// Each row's linear predictors after one Newton step toward the fit without it (Rad and Maleki
/// 2020): eta - (I - V W)^-1 V s, with s and W its score and curvature, and V = z' H^-1 z. For the
/// lasso X has only the columns whose slopes are not zero.
template <class = void>
Matrix compute_left_out_step(const DesignOptions& options, const SampleView& X,
                             const Likelihood<>& likelihood, const Matrix& eta) {
  const Index m = eta.cols();
  const DesignMatrix<> design(options, X);
  const Matrix zero = Matrix::Zero(design.size(), m);
  const auto fill = [&](const LikelihoodBlock& rows) {
    return compute_terms_at_fit(likelihood, eta, rows, Curvature::observed);
  };
  Matrix hessian = design.pass(zero, {.gradient = false, .hessian = true}, fill).hessian;
  if (options.ridge > 0) hessian += make_ridge_form(design, m, options.ridge);
  const Matrix root = compute_hessian_basis(hessian, design.lengths()).root;
  Matrix result = eta;
  const ThreadScope eigen_on_one_thread;
  design.visit(m, [&](const LikelihoodBlock& rows) {
    fill(rows);
    const std::vector<PaddedMatrix> parts = whiten_rows(rows, root);
    Matrix V(m, m);
    Matrix W(m, m);
    Matrix score(m, 1);
    for (Index i = 0; i < rows.eta.rows; ++i) {
      for (Index l = 0; l < m; ++l) {
        score(l) = rows.scores(i, l);
        for (Index k = 0; k <= l; ++k) {
          double sum = 0;
          for (Index c = 0; c < root.cols(); ++c) sum += parts[k](i, c) * parts[l](i, c);
          V(k, l) = V(l, k) = sum;
          W(k, l) = W(l, k) = rows.curvatures(i, pair_column(k, l));
        }
      }
      double remaining = 1 - V(0, 0) * W(0, 0);
      if (m == 1) {
        result(rows.first + i) -= V(0, 0) * score(0) / remaining;
      } else {
        const Eigen::PartialPivLU<Matrix> lu(Matrix::Identity(m, m) - V.lazyProduct(W));
        result.row(rows.first + i) -= lu.solve(V.lazyProduct(score)).transpose();
        remaining = lu.matrixLU().diagonal().cwiseAbs().minCoeff();
      }
      if (!(remaining > 1e-8)) {
        fail<FitError>({options.caller_name, ": row ", X.source_row(rows.first + i),
                        " has leverage 1, so approximate leave-one-out is undefined; use "
                        "cross_validate, or more penalty"});
      }
    }
  });
  return result;
}

inline void check_interior_maximum(std::string_view caller_name, const GlmFit& fit) {
  if (fit.is_on_boundary) {
    fail<FitError>({caller_name,
                    ": a fitted mean is at a bound of its range, where a Newton step does not "
                    "approximate a refit; use cross_validate, or the default link"});
  }
  if (!fit.separated) return;
  fail<FitError>({caller_name,
                  ": the data are separated, so there is no finite fit to step from; use "
                  "cross_validate, or set lambda"});
}

STATLEARN_PRECOMPILED(Matrix compute_left_out_step<>(const DesignOptions&, const SampleView&,
                                                     const Likelihood<>&, const Matrix&));

}  // namespace statlearn::detail
