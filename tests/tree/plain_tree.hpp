#pragma once

#include <set>

#include "support/support.hpp"

// Trees by their definition: every split is made, and its two sides are measured.

namespace plain_tree {

using RowSet = std::vector<Index>;

struct Problem {
  Matrix X;
  Matrix Y;  ///< The response, or an indicator of each class.
  Vector weights = Vector::Ones(X.rows());
  std::vector<Index> categories = {};
  double min_leaf = 1;
  bool entropy = false;

  [[nodiscard]] double weight(const RowSet& rows) const {
    double sum = 0;
    for (const Index i : rows) sum += weights[i];
    return sum;
  }

  [[nodiscard]] double mean(const RowSet& rows, Index k) const {
    double sum = 0;
    for (const Index i : rows) sum += weights[i] * Y(i, k);
    return sum / weight(rows);
  }

  [[nodiscard]] double impurity(const RowSet& rows) const {
    double sum = 0;
    for (Index k = 0; k < Y.cols(); ++k) {
      const double centre = mean(rows, k);
      for (const Index i : rows) {
        if (!entropy) sum += weights[i] * detail::square(Y(i, k) - centre);
        if (entropy && Y(i, k) > 0) sum -= weights[i] * std::log(centre);
      }
    }
    return sum;
  }

  [[nodiscard]] std::array<RowSet, 2> sides(const RowSet& rows, Index j,
                                            detail::FunctionRef<bool(double)> goes_right) const {
    std::array<RowSet, 2> result;
    for (const Index i : rows) result[goes_right(X(i, j)) ? 1 : 0].push_back(i);
    return result;
  }

  /// -1 if a side is too small.
  [[nodiscard]] double gain(const RowSet& rows, const std::array<RowSet, 2>& parts) const {
    if (std::min(weight(parts[0]), weight(parts[1])) < min_leaf) return -1;
    return std::max(impurity(rows) - impurity(parts[0]) - impurity(parts[1]), 0.0);
  }

  struct Best {
    double gain = -1;
    std::array<RowSet, 2> parts = {};
  };

  [[nodiscard]] Best find_best_split(const RowSet& rows) const {
    Best best;
    const auto attempt = [&](Index j, detail::FunctionRef<bool(double)> known_right) {
      for (const bool missing : {false, true}) {
        const auto parts =
            sides(rows, j, [&](double x) { return std::isnan(x) ? missing : known_right(x); });
        if (const double actual = gain(rows, parts); actual > best.gain) best = {actual, parts};
      }
    };
    for (Index j = 0; j < X.cols(); ++j) {
      std::set<double> values;
      for (const Index i : rows) {
        if (!std::isnan(X(i, j))) values.insert(X(i, j));
      }
      if (std::count(categories.begin(), categories.end(), j) == 0) {
        for (const double value : values) attempt(j, [&](double x) { return x > value; });
        continue;
      }
      for (Index subset = 0; subset < Index{1} << values.size(); ++subset) {
        attempt(j, [&](double x) {
          return (subset >> std::distance(values.begin(), values.find(x)) & 1) != 0;
        });
      }
    }
    return best;
  }

  /// The leaves of a tree that always splits the one that gains most.
  [[nodiscard]] std::vector<RowSet> grow_best_first(Index count) const {
    std::vector<RowSet> leaves{detail::make_sequence(0, X.rows())};
    std::vector<Best> splits{find_best_split(leaves[0])};
    while (std::ssize(leaves) < count) {
      const auto index = std::ranges::max_element(splits, {}, &Best::gain) - splits.begin();
      if (splits[index].gain <= 0) break;
      leaves[index] = splits[index].parts[0];
      leaves.push_back(splits[index].parts[1]);
      splits[index] = find_best_split(leaves[index]);
      splits.push_back(find_best_split(leaves.back()));
    }
    return leaves;
  }
};

inline Matrix indicators(const Labels& y) {
  const detail::ClassCoding coding = detail::encode_classes(y);
  Matrix Y = Matrix::Zero(y.size(), coding.classes.size());
  for (Index i = 0; i < y.size(); ++i) Y(i, coding.codes[i]) = 1;
  return Y;
}

/// Columns 0 and 1 are real, 2 has few values, and 3 is a category. Columns 1 and 3 have missing
/// values.
inline Sample<Vector> make_mixed_sample(Index rows, Seed seed) {
  Random random(seed);
  Sample<Vector> data{random.normal(rows, 4), Vector(rows)};
  for (Index i = 0; i < rows; ++i) {
    data.X(i, 2) = std::round(data.X(i, 2));
    data.X(i, 3) = static_cast<double>(random.below(5));
    data.y[i] = data.X(i, 0) * data.X(i, 2) + data.X(i, 1) + std::cos(2.5 * data.X(i, 3)) +
                random.normal() / 2;
    for (const Index j : {1, 3}) {
      if (random.uniform() < (data.y[i] < 0 ? 0.2 : 0.05)) data.X(i, j) = not_a_number;
    }
  }
  return data;
}

inline Labels discretize(const Vector& y, int classes) {
  return y.unaryExpr([&](double value) {
    return std::clamp(static_cast<int>(std::floor(value + classes / 2.0)), 0, classes - 1);
  });
}

/// Friedman's first function, of the first five columns.
inline Sample<Vector> make_friedman_sample(Index rows, Index columns, Seed seed) {
  Random random(seed);
  Sample<Vector> data{random.uniform(rows, columns), Vector(rows)};
  for (Index i = 0; i < rows; ++i) {
    const auto x = [&](Index j) { return data.X(i, j); };
    data.y[i] = 10 * std::sin(std::numbers::pi * x(0) * x(1)) + 20 * detail::square(x(2) - 0.5) +
                10 * x(3) + 5 * x(4) + random.normal();
  }
  return data;
}

}  // namespace plain_tree
