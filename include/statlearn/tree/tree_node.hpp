#pragma once

#include <map>
#include <string>

#include <statlearn/core/types.hpp>

namespace statlearn {

/// One node of a tree. A leaf has -1 for its children and its column.
struct TreeNode {
  Index left = -1;
  Index right = -1;
  Index column = -1;
  /// Smaller values go left. It is infinite if only missing values go right.
  double threshold = 0;
  bool is_category = false;
  std::vector<double> levels = {};  ///< For a category: the levels that go right.
  bool missing_right = false;
  double rows = 0;            ///< The training rows that reach it, or their weight.
  double prediction = 0;      ///< Their mean, or their most common class.
  Vector probabilities = {};  ///< For a classifier.
};

/// Names for printing or drawing a tree. Indices replace any that are empty.
struct TreeNames {
  std::vector<std::string> columns = {};
  std::vector<std::string> classes = {};  ///< In sorted order of their labels.
  /// By column: of levels 0, 1, 2 and so on.
  std::map<Index, std::vector<std::string>> levels = {};
};

}  // namespace statlearn
