#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <statlearn/io/detail/column_schema.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn::detail {

/// How one column of a table becomes columns of a matrix.
struct Term {
  std::string name = {};
  std::vector<std::string> levels = {};  ///< The baseline first. Empty for a column of numbers.

  [[nodiscard]] Index get_column_count() const {
    return levels.empty() ? 1 : std::ssize(levels) - 1;
  }

  static auto fields(auto visit) { return visit("name", &Term::name, "levels", &Term::levels); }
};

/// See Coding::matrix.
template <class = void>
Matrix make_design_matrix(const std::vector<Term>& terms, const Table& table, Missing missing) {
  const Index n = table.rows();
  Index column_count = 0;
  for (const Term& term : terms) column_count += term.get_column_count();
  Matrix X = allocate_matrix("Coding::matrix", "the design matrix", n, column_count);
  double* column = X.data();
  for (const Term& term : terms) {
    if (term.levels.empty()) {
      column = std::copy_n(table.vector(term.name, missing).data(), n, column);
      continue;
    }
    std::vector<double> codes(n);
    encode_column(infer_column_schema(term.name, term.levels), table, missing, UnseenLevels::refuse,
                  codes.data());
    for (int level = 1; level < std::ssize(term.levels); ++level) {
      column = std::transform(codes.begin(), codes.end(), column, [&](double code) {
        return is_nan(code) ? code : static_cast<double>(code == level);
      });
    }
  }
  return X;
}

STATLEARN_PRECOMPILED(Matrix make_design_matrix<>(const std::vector<Term>&, const Table&, Missing));

}  // namespace statlearn::detail
