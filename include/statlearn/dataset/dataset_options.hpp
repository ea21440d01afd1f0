#pragma once

#include <string>
#include <vector>

namespace statlearn {

/// The roles of a table's columns, by name.
struct DatasetOptions {
  std::string response = {};
  std::vector<std::string> predictors = {};  ///< Empty takes every column that has no other role.
  std::vector<std::string> categories =
      {};  ///< Predictors whose numbers are codes. Text always is.

  std::string groups = {};   ///< No split divides the rows that share a value.
  std::string times = {};    ///< Numbers or dates. No split shuffles the rows.
  std::string weights = {};  ///< They apply to the fits and to the losses.
};

}  // namespace statlearn
