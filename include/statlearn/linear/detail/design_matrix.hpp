#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/columns.hpp>
#include <statlearn/linear/detail/central_row.hpp>
#include <statlearn/linear/detail/hessian_basis.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>
#include <statlearn/linear/detail/row_pass.hpp>
#include <statlearn/protocol/communicator.hpp>

// The columns that an iterative fit works on, and the one pass over them that all its steps are
// made of.

namespace statlearn::detail {

/// Up to this condition of X'X, Newton's method works on the columns as they are.
inline constexpr double max_untransformed_condition = 1e7;

inline constexpr Index sample_stride = 16;

/// One run of 64 rows in every sample_stride.
inline std::vector<Index> get_sampled_rows(Index n) {
  std::vector<Index> rows(n / sample_stride);
  for (Index i = 0; i < std::ssize(rows); ++i) rows[i] = i / 64 * 64 * sample_stride + i % 64;
  return rows;
}

struct DesignOptions {
  std::string_view caller_name;
  bool intercept = true;
  double ridge = 0;
  double max_condition =
      max_untransformed_condition;  ///< Past it the columns are made orthonormal.
  bool sampled = false;  ///< Test the columns on a sixteenth of the rows, and check no others.
  Communicator* communicator = nullptr;  ///< As in FitContext.
};

/// z = ((x - origin) T, 1). T is the identity if the columns are independent and well conditioned.
/// Otherwise it makes them orthonormal in the row space of X, where slopes of least norm and ridge
/// slopes lie, and z is stored. So there are never more regressors than rows.
template <class = void>
class DesignMatrix {
 public:
  /// For some columns that are centred already, and whose conditioning is the caller's
  /// responsibility.
  DesignMatrix(const Block& centred, Rows columns, bool intercept, Vector lengths)
      : X_(view_block(centred)),
        intercept_(intercept),
        lengths_(std::move(lengths)),
        stored_(std::ssize(columns) + 1, centred.rows) {
    const SampleView transposed_view({centred.data, false, std::ssize(columns), centred.rows,
                                      centred.stride, 1, columns.data()});
    pack(transposed_view, nullptr, stored_.part(0, 0, transposed_view.rows(), rows()));
    for (Index i = 0; i < rows(); ++i) stored_(size() - 1, i) = intercept ? 1 : 0;
  }

  [[gnu::noinline]] DesignMatrix(const DesignOptions& options, const SampleView& X)
      : X_(X), communicator_(options.communicator), intercept_(options.intercept) {
    all_reduce_sum(communicator_, &all_rows_);
    const auto shared = communicator_ != nullptr ? communicator_->gather_pseudo_observations(
                                                       options.caller_name, X, intercept_)
                                                 : nullptr;
    const OwningSampleView tested_rows = options.sampled
                                             ? OwningSampleView(X, get_sampled_rows(X.rows()))
                                             : OwningSampleView(shared ? *shared : X);
    const auto rows = [&] { return Observations{tested_rows}; };
    LinearSolver<> solver({.caller_name = options.caller_name, .intercept = intercept_},
                          compute_moments(options.caller_name, rows(), get_linear_shape(rows())),
                          X.cols(), rows);
    origin_ =
        intercept_ ? find_central_row(tested_rows, solver.centre().count) : solver.centre().origin;
    if (shared && intercept_)
      origin_ = communicator_->broadcast_first_nonempty(
          X.rows() > 0 ? find_central_row(X, compute_total_weight(X)) : Vector());
    lengths_ = solver.scale().length;
    is_plain_ = solver.try_gram_root(options.ridge, options.max_condition).has_value();
    if (options.sampled) {
      is_plain_ = is_plain_ && solver.scale().varying == X.cols();
    } else if (!is_plain_) {
      if (solver.is_wide()) T_ = solver.dual().compute_row_space();
      if (!T_) T_ = solver.root(options.ridge, well_conditioned).B;
      store();
    }
    lengths_.conservativeResize(size());
    lengths_[size() - 1] = intercept_ ? std::sqrt(solver.centre().count) : 0;
    if (options.sampled) lengths_ *= std::sqrt(sample_stride);
  }

  [[nodiscard]] Index rows() const { return X_.rows(); }
  [[nodiscard]] Index source_row(Index i) const { return X_.source_row(i); }
  [[nodiscard]] double all_rows() const { return all_rows_; }  ///< With those of other processes.
  [[nodiscard]] Index size() const { return is_stored() ? stored_.rows : X_.cols() + 1; }
  [[nodiscard]] const SampleView& data() const { return X_; }

  /// Whether the columns are used untransformed.
  [[nodiscard]] bool is_plain() const { return is_plain_; }

  /// The weighted length of each regressor; 0 for one that is excluded from the fit.
  [[nodiscard]] const Vector& lengths() const { return lengths_; }

  /// The matrix of the sum of the squared slopes, as a quadratic form in the coefficients of z.
  [[nodiscard]] Matrix get_slope_penalty_form() const {
    Matrix form = to_matrix(PaddedMatrix::zero(size(), size()));
    const Matrix inner = T_ ? product(transposed(*T_), *T_) : Matrix();
    for (Index j = 0; j + 1 < size(); ++j) {
      form(j, j) = 1;
      if (T_) std::copy_n(&inner(0, j), inner.rows(), &form(0, j));
    }
    return form;
  }

  /// x -> z(x)' theta.
  [[nodiscard]] Affine map(const Matrix& theta) const {
    Affine result{origin_, Matrix(size() - 1, theta.cols()), Vector(theta.cols())};
    for (Index k = 0; k < theta.cols(); ++k) {
      std::copy_n(&theta(0, k), size() - 1, result.slopes.data() + k * (size() - 1));
      result.level[k] = intercept_ ? theta(size() - 1, k) : 0;
    }
    if (T_) result.slopes = product(*T_, result.slopes);
    return result;
  }

  /// Calls work on blocks of the rows in parallel, and adds up the products that the plan asks for.
  [[nodiscard, gnu::noinline]] PassResult pass(
      const Matrix& theta, const PassPlan& plan,
      FunctionRef<Totals(const LikelihoodBlock&)> work) const {
    const Index m = theta.cols();
    const Index blocks = divide_up(divide_up(rows(), block_size()), plan.stride);
    const Index min_task_blocks =
        divide_up(std::max<Index>(32768 / size(), plan.hessian ? 4 * size() : 1), block_size());
    const Index tasks = std::clamp<Index>(blocks / min_task_blocks / 2 * 2, 1, 32);
    const PaddedMatrix coefficients = to_padded_matrix(theta);
    Part total;
    parallel_reduce(
        tasks,
        [&](Index task) {
          return sum_blocks(coefficients, plan, blocks * task / tasks, blocks * (task + 1) / tasks,
                            work);
        },
        [&](Part& part) {
          if (total.gradient.cols == 0) return std::swap(total, part);
          total.totals.merge(part.totals);
          add(total.gradient, part.gradient);
          add(total.squares, part.squares);
        });
    if (communicator_ != nullptr) all_reduce_part(total);
    PassResult result{total.totals, std::move(total.gradient)};
    if (plan.hessian) result.hessian = assemble(total.squares, m);
    return result;
  }

  /// A pass for the side effects of `work` alone.
  void visit(Index outputs, FunctionRef<void(const LikelihoodBlock&)> work) const {
    static_cast<void>(pass(to_matrix(PaddedMatrix::zero(size(), outputs)), {.gradient = false},
                           [&](const LikelihoodBlock& rows) {
                             work(rows);
                             return Totals{};
                           }));
  }

 private:
  struct Part {
    Totals totals = {};
    PaddedMatrix gradient = {};
    PaddedMatrix squares = {};  ///< Upper triangles side by side, one for each pair of outputs.
  };

  [[nodiscard]] bool is_stored() const { return stored_.rows > 0; }
  [[nodiscard]] Index block_size() const { return get_block_rows(size()); }

  static void add(const Block& sum, const Block& addend) {
    for (Index index = 0; index < sum.stride * sum.cols; ++index)
      sum.data[index] += addend.data[index];
  }

  [[gnu::cold]] void all_reduce_part(Part& part) const {
    const auto to_span = [](const Block& block) {
      return std::span<double>(block.data, block.stride * block.cols);
    };
    const std::span<double> pieces[] = {part.totals.sums, to_span(part.gradient),
                                        to_span(part.squares)};
    std::vector<double> message;
    for (const std::span<double> piece : pieces)
      message.insert(message.end(), piece.begin(), piece.end());
    all_reduce_sum(communicator_, message.data(), std::ssize(message));
    const double* next = message.data();
    for (const std::span<double> piece : pieces) {
      std::copy_n(next, piece.size(), piece.data());
      next += piece.size();
    }
  }

  [[nodiscard]] Part sum_blocks(const Block& theta, const PassPlan& plan, Index begin, Index end,
                                FunctionRef<Totals(const LikelihoodBlock&)> work) const {
    const Index q = size();
    const Index m = theta.cols;
    const Index pairs = pair_column(0, m);
    const Index max_block_rows = std::min(block_size(), rows());
    Part part{{}, PaddedMatrix::zero(q, m), PaddedMatrix::zero(q, plan.hessian ? q * pairs : 0)};
    const PaddedMatrix packed_rows(q, is_stored() ? 0 : max_block_rows);
    for (Index i = 0; i < packed_rows.cols; ++i) packed_rows(q - 1, i) = intercept_ ? 1 : 0;
    const PaddedMatrix scaled(q, plan.hessian ? max_block_rows : 0);
    const PaddedMatrix values(max_block_rows, 2 * m + pairs);
    for (Index b = begin; b < end; ++b) {
      const Index first = b * plan.stride * block_size();
      const Index n = std::min(max_block_rows, rows() - first);
      const Block z = is_stored() ? stored_.columns(first, n) : packed_rows.columns(0, n);
      if (!is_stored())
        pack(X_.middle_rows(first, n), origin_.data(), z.part(0, 0, q - 1, n), true);
      const LikelihoodBlock block{first, z, values.part(0, 0, n, m), values.part(0, m, n, m),
                                  values.part(0, 2 * m, n, pairs)};
      for (Index k = 0; k < m; ++k) dispatch(ColumnDotsKernel{z, theta.col(k), block.eta.col(k)});
      part.totals.merge(work(block));
      for (Index k = 0; plan.gradient && k < m; ++k) {
        dispatch(AddColumnsKernel{z, block.scores.col(k), part.gradient.col(k)});
      }
      for (Index pair = 0; plan.hessian && pair < pairs; ++pair) {
        dispatch(ScaleColumnsKernel{z, block.curvatures.col(pair), scaled});
        multiply(part.squares.columns(pair * q, q), scaled.columns(0, n),
                 StridedOperand(z).transposed(), {.add = true, .upper = true});
      }
    }
    return part;
  }

  [[nodiscard]] Matrix assemble(const Block& squares, Index m) const {
    const Index q = size();
    Matrix hessian(q * m, q * m);
    for (Index l = 0; l < m; ++l) {
      for (Index k = 0; k < m; ++k) {
        const Block upper = squares.columns(q * pair_column(std::min(k, l), std::max(k, l)), q);
        for (Index j = 0; j < q; ++j) {
          for (Index i = 0; i < q; ++i)
            hessian(k * q + i, l * q + j) = upper(std::min(i, j), std::max(i, j));
        }
      }
    }
    return hessian;
  }

  void store() {
    const Index r = T_->cols();
    stored_ = PaddedMatrix(r + 1, rows());
    for_each_block(X_, [&](Index first, const SampleView& block) {
      const PaddedMatrix z(block.rows(), r);
      multiply(z, packed(block, origin_.data()), *T_);
      pack(view_block(z), nullptr, stored_.part(0, first, r, block.rows()), true);
      for (Index i = 0; i < block.rows(); ++i) stored_(r, first + i) = intercept_ ? 1 : 0;
    });
    lengths_.setZero(r);
    for (Index i = 0; i < rows(); ++i) {
      for (Index j = 0; j < r; ++j) lengths_[j] += X_.weight(i) * square(stored_(j, i));
    }
    all_reduce_sum(communicator_, lengths_.data(), r);
    for (Index j = 0; j < r; ++j) lengths_[j] = std::sqrt(lengths_[j]);
  }

  SampleView X_;
  Communicator* communicator_ = nullptr;
  double all_rows_ = static_cast<double>(X_.rows());
  bool intercept_;
  bool is_plain_ = true;
  Vector origin_;

  Vector lengths_;
  std::optional<Matrix> T_;
  PaddedMatrix stored_;
};

STATLEARN_PRECOMPILED(class DesignMatrix<>);

}  // namespace statlearn::detail
