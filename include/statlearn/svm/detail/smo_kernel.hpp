#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>
#include <statlearn/svm/detail/dual_problem.hpp>

namespace statlearn::detail {

/// Sequential minimal optimisation of a small problem whose kernel matrix is in memory. Each step
/// raises the variable that gains fastest, and lowers the one with which it gains most (Fan, Chen
/// and Lin 2005).
struct SmoKernel {
  Block K;
  Block work;  ///< Four columns.
  DualProblem* problem;
  double tolerance;
  Index* remaining_steps;

  /// The index of a maximum is stored in its low bits.
  static constexpr std::uint64_t max_variables = 4096;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    const Index padded = round_up(K.rows, max_width);
    double* residuals = work.col(0);
    double* diagonal = work.col(3);
    double min_curvature = 1e-200;
    for (Index i = 0; i < padded; ++i) {
      residuals[i] = i < K.rows ? problem->variables[i].residual : 0;
      diagonal[i] = i < K.rows ? K(i, i) : 0;
      min_curvature = std::max(min_curvature, 1e-14 * diagonal[i]);
      set_shifts(i, i < K.rows ? problem->variables[i] : DualVariable());
    }
    Index i = 0;
    Index j = 0;
    double step = 0;
    double highest = problem->compute_bounds().lower_limit;
    for (; *remaining_steps > 0; --*remaining_steps) {
      ArgMax<Isa> rising;
      for (Index offset = 0; offset < padded; offset += width<Isa>) {
        V residual, up, down, shift;
        load(residual, residuals + offset);
        load(up, K.col(i) + offset);
        load(down, K.col(j) + offset);
        load(shift, work.col(1) + offset);
        residual -= (up - down) * step;
        store(residuals + offset, residual);
        rising.update((residual + shift) -
                      highest);  // Relative to a nearby value, so the low bits do not matter.
      }
      i = rising.get_index();
      highest = residuals[i] + work(i, 1);

      ArgMax<Isa> gains;
      V max_violation{};
      for (Index offset = 0; offset < padded; offset += width<Isa>) {
        V residual, shift, self_kernel, cross_kernel;
        load(residual, residuals + offset);
        load(shift, work.col(2) + offset);
        load(self_kernel, diagonal + offset);
        load(cross_kernel, K.col(i) + offset);
        V slope = highest - (residual + shift);
        Isa::assign_max(slope, V{});
        Isa::assign_max(max_violation, slope);
        V curvature = (self_kernel + diagonal[i]) - 2 * cross_kernel;
        Isa::assign_max(curvature, V{} + min_curvature);
        gains.update(slope * slope / curvature);
      }
      if (get_max_lane(max_violation) <= tolerance) return;
      j = gains.get_index();
      step = apply_step(i, j,
                        (highest - (residuals[j] + work(j, 2))) /
                            std::max(diagonal[i] + diagonal[j] - 2 * K(j, i), min_curvature));
    }
  }

 private:
  template <class V>
  STATLEARN_KERNEL static double get_max_lane(const V& vector) {
    double lanes[sizeof(V) / sizeof(double)];
    store(lanes, vector);
    return *std::max_element(std::begin(lanes), std::end(lanes));
  }

  template <class Isa>
  struct ArgMax {
    typename Isa::Doubles best = typename Isa::Doubles{} - infinity;
    typename Isa::Bits indices;

    STATLEARN_KERNEL ArgMax() {
      constexpr std::uint64_t first[max_width] = {0, 1, 2, 3, 4, 5, 6, 7};
      load(indices, first);
    }

    STATLEARN_KERNEL void update(const typename Isa::Doubles& values) {
      typename Isa::Bits bits;
      typename Isa::Doubles tagged;
      load(bits, &values);
      bits = (bits & ~(max_variables - 1)) | indices;
      load(tagged, &bits);
      Isa::assign_max(best, tagged);
      indices += width<Isa>;
    }

    [[nodiscard]] STATLEARN_KERNEL Index get_index() const {
      return static_cast<Index>(std::bit_cast<std::uint64_t>(get_max_lane(best)) % max_variables);
    }
  };

  void set_shifts(Index i, const DualVariable& variable) const {
    work(i, 1) = variable.get_increase_shift(problem->epsilon);
    work(i, 2) = variable.get_decrease_shift(problem->epsilon);
  }

  /// Takes the step as far as a bound, or as zero, where the slope changes.
  [[nodiscard]] double apply_step(Index i, Index j, double newton_step) const {
    DualVariable& up = problem->variables[i];
    DualVariable& down = problem->variables[j];
    const double ceiling = up.value < 0 ? 0 : up.upper;
    const double floor = down.value > 0 ? 0 : down.lower;
    const double max_step = std::min(ceiling - up.value, down.value - floor);
    const double step = std::min(newton_step, max_step);
    // A value within rounding of its bound is set to the bound.
    up.value = step >= (ceiling - up.value) * (1 - 1e-13) ? ceiling : up.value + step;
    down.value = step >= (down.value - floor) * (1 - 1e-13) ? floor : down.value - step;
    set_shifts(i, up);
    set_shifts(j, down);
    return step;
  }
};

}  // namespace statlearn::detail
