#pragma once

#include <memory>

#include <statlearn/data/checks.hpp>
#include <statlearn/protocol/fit_context.hpp>

namespace statlearn {

/// Rows without a response, which copies of an estimator share. Any matrix converts to it.
class Unlabelled {
 public:
  Unlabelled() = default;
  Unlabelled(const Features auto& X)
      : rows_(std::make_shared<const Matrix>(detail::to_matrix(detail::make_view(X)))) {}

  /// The rows of X and below them these, after any earlier steps of a pipeline that X has been
  /// through.
  [[nodiscard]] Matrix append_to(const SampleView& X, const FitContext& context) const {
    if (!rows_ || rows_->rows() == 0) return to_matrix(X);
    const Matrix extra_rows = with_error_context(context.caller_name, [&] {
      return context.apply_earlier_steps ? context.apply_earlier_steps(detail::make_view(*rows_))
                                         : *rows_;
    });
    if (extra_rows.cols() != X.cols()) {
      detail::fail<InvalidInput>({context.caller_name, ": X has ", X.cols(),
                                  " columns but the unlabelled rows have ", extra_rows.cols()});
    }
    Matrix all(X.rows() + extra_rows.rows(), X.cols());
    for (Index j = 0; j < X.cols(); ++j) {
      for (Index i = 0; i < all.rows(); ++i)
        all(i, j) = i < X.rows() ? X(i, j) : extra_rows(i - X.rows(), j);
    }
    return all;
  }

  /// Returns work(), whose errors are about the unlabelled rows.
  template <std::invocable Work>
  static std::invoke_result_t<Work> with_error_context(std::string_view caller_name,
                                                       const Work& work) {
    try {
      return work();
    } catch (...) {
      detail::rethrow_with_context(detail::join({caller_name, ", in the unlabelled rows: "}));
    }
  }

  [[nodiscard]] std::string format_with(auto format) const { return rows_ ? format(*rows_) : "{}"; }

 private:
  std::shared_ptr<const Matrix> rows_;
};

}  // namespace statlearn
