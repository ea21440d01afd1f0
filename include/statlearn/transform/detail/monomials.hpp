#pragma once

#include <utility>
#include <vector>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>

namespace statlearn::detail {

/// One output column: an input column, or the product of two earlier output columns.
struct Monomial {
  Index input = -1;
  bool mapped = false;  ///< Whether the input is mapped to [-1, 1].
  Index left = -1;
  Index right = -1;

  static auto fields(auto visit) {
    return visit("input", &Monomial::input, "mapped", &Monomial::mapped, "left", &Monomial::left,
                 "right", &Monomial::right);
  }
};

template <class E>
std::vector<Monomial> list_monomials(const E& options, Index p) {
  std::vector<char> expanded(p, options.columns.empty() ? 1 : 0);
  for (const Index j : options.columns) {
    check_column(estimator_name<E>, j, p);
    expanded[j] = 1;
  }
  std::vector<Monomial> terms;
  const auto add = [&](const Monomial& term) {
    if (std::ssize(terms) == options.max_terms) {
      fail<InvalidInput>({estimator_name<E>, ": degree ", options.degree, " on ", p,
                          " columns would make more than ", options.max_terms, " columns"});
    }
    terms.push_back(term);
  };

  // A product grows only by powers of later columns, so that each is made once.
  struct PartialMonomial {
    Index term;
    Index degree;
    std::size_t next_column;
  };
  std::vector<PartialMonomial> partial_terms;
  std::vector<Index> first_power;
  for (Index j = 0; j < p; ++j) {
    const Index base = std::ssize(terms);
    add({.input = j, .mapped = expanded[j] != 0 && !options.raw});
    if (expanded[j] == 0) continue;
    first_power.push_back(base);
    for (Index d = 1; d < options.degree; ++d) {
      add({.left = base + d - 1, .right = base});
      if (options.interactions) partial_terms.push_back({base + d - 1, d, first_power.size()});
    }
  }
  for (std::size_t g = 0; g < partial_terms.size(); ++g) {
    const PartialMonomial partial = partial_terms[g];
    for (std::size_t c = partial.next_column; c < first_power.size(); ++c) {
      for (Index d = 1; partial.degree + d <= options.degree; ++d) {
        if (partial.degree + d < options.degree)
          partial_terms.push_back({std::ssize(terms), partial.degree + d, c + 1});
        add({.left = partial.term, .right = first_power[c] + d - 1});
      }
    }
  }
  return terms;
}

/// The minimum and the maximum of each column, which must be finite.
template <class = void>
std::pair<Vector, Vector> find_column_ranges(std::string_view caller_name, const SampleView& X) {
  Vector lowest = Vector::Constant(X.cols(), infinity);
  Vector highest = -lowest;
  const Index size = get_block_rows(X.cols());
  for (Index first = 0; first < X.rows(); first += size) {
    const PaddedMatrix block =
        packed(X.middle_rows(first, std::min(size, X.rows() - first)), nullptr);
    check_result(caller_name, X, first, block);
    for (Index j = 0; j < block.cols; ++j) {
      const Eigen::Map<const Vector> column(block.col(j), block.rows);
      lowest[j] = std::min(lowest[j], column.minCoeff());
      highest[j] = std::max(highest[j], column.maxCoeff());
    }
  }
  return {std::move(lowest), std::move(highest)};
}

/// Writes a column of `out` for each term.
template <class = void>
void evaluate_monomials(const std::vector<Monomial>& terms, const Vector& lowest,
                        const Vector& highest, const SampleView& X, const Block& out) {
  for (Index t = 0; t < out.cols; ++t) {
    const Monomial& term = terms[t];
    double* x = out.col(t);
    if (term.input < 0) {
      for (Index i = 0; i < out.rows; ++i) x[i] = out(i, term.left) * out(i, term.right);
      continue;
    }
    copy_column(X, term.input, x);
    if (!term.mapped) continue;
    const double low = lowest[term.input];
    const double high = highest[term.input];
    const double range = high > low ? high - low : 2;
    // In this form the two ends give exactly -1 and 1.
    for (Index i = 0; i < out.rows; ++i) x[i] = ((x[i] - low) - (high - x[i])) / range;
  }
}

/// Names such as "a", "a^2" and "a^2:b".
template <class = void>
Columns describe_monomials(const std::vector<Monomial>& terms,
                           std::span<const ColumnMetadata> input) {
  Columns columns(terms.size());
  std::vector<Index> exponents(terms.size(), 1);
  for (Index t = 0; t < std::ssize(terms); ++t) {
    const auto [j, mapped, left, right] = terms[t];
    if (j >= 0) {
      if (!mapped) columns[t] = input[j];
      columns[t].name = get_column_name(input, j);
    } else if (left == right || (terms[left].right == right && exponents[left] > 1)) {
      exponents[t] = exponents[left] + 1;
      columns[t].name = join({columns[right].name, "^", exponents[t]});
    } else {
      columns[t].name = join({columns[left].name, ":", columns[right].name});
    }
  }
  return columns;
}

STATLEARN_PRECOMPILED(void evaluate_monomials<>(const std::vector<Monomial>&, const Vector&,
                                                const Vector&, const SampleView&, const Block&));

}  // namespace statlearn::detail
