#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/rescaling.hpp>
#include <statlearn/svm/options.hpp>

namespace statlearn::detail {

/// The index of classes a < b in the order (0, 1), (0, 2), (1, 2), (0, 3) and so on.
constexpr Index get_pair_index(Index a, Index b) { return b * (b - 1) / 2 + a; }

/// One SVM for a real response, or one for each pair of classes.
struct SvmParameters {
  Labels classes = {};
  Rescaling rescaling = {};
  SvmKernel kind = SvmKernel::rbf;
  Index degree = 1;
  double offset = 0;
  double gamma = 0;
  std::vector<Index> support = {};  ///< Training rows, by class.
  std::vector<Index> starts = {};   ///< Where each class begins in that list, and its end.
  Matrix vectors = {};              ///< Those rows.
  Matrix coefficients = {};         ///< For each, a column for each of the other classes.
  Vector intercepts = {};           ///< For rescaled rows.
  Matrix slopes = {};               ///< For the linear kernel.

  static auto fields(auto visit) {
    return visit("classes", require_increasing(&SvmParameters::classes), "rescaling",
                 &SvmParameters::rescaling, "kernel",
                 require_at_most(&SvmParameters::kind, SvmKernel::polynomial), "degree",
                 require_at_most(&SvmParameters::degree, 100), "offset",
                 require_non_negative(&SvmParameters::offset), "gamma",
                 require_non_negative(&SvmParameters::gamma), "support",
                 require_non_negative(&SvmParameters::support), "starts", &SvmParameters::starts,
                 "vectors", require_finite(&SvmParameters::vectors), "coefficients",
                 require_finite(&SvmParameters::coefficients), "intercepts",
                 require_finite(&SvmParameters::intercepts), "slopes",
                 require_finite(&SvmParameters::slopes));
  }
  template <class = void>
  [[nodiscard]] bool is_consistent() const {
    const Index count = classes.size();
    const Index p = rescaling.columns();
    return std::ssize(starts) == std::max<Index>(count, 1) + 1 && starts[0] == 0 &&
           std::is_sorted(starts.begin(), starts.end()) && starts.back() == vectors.rows() &&
           std::ssize(support) == vectors.rows() && (kind != SvmKernel::polynomial || degree > 0) &&
           p > 0 && vectors.cols() == p && coefficients.rows() == vectors.rows() &&
           coefficients.cols() == (count > 0 ? count - 1 : 1) &&
           intercepts.size() == (count > 0 ? get_pair_index(0, count) : 1) &&
           (kind != SvmKernel::linear ||
            (slopes.rows() == p && slopes.cols() == intercepts.size()));
  }
};

}  // namespace statlearn::detail
