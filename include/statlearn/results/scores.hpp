#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// Named estimates of error. cross_validate gives one for each loss of a tuple, in its order.
struct Scores {
  std::vector<std::string> names = {};  ///< A loss's member `name`, if it has one.
  Vector errors = {};
  Vector standard_errors = {};
  Index refit_count = 0;  ///< As in CrossValidation.

  /// Appends any result that has an error and its standard error, such as another method's.
  template <class Result>
    requires requires(const Result& result) { result.error + result.standard_error; }
  void add(std::string name, const Result& result) {
    const Index count = errors.size();
    names.push_back(std::move(name));
    errors.conservativeResize(count + 1);
    standard_errors.conservativeResize(count + 1);
    errors[count] = result.error;
    standard_errors[count] = result.standard_error;
  }

  friend std::ostream& operator<<(std::ostream& out, const Scores& scores) {
    TextTable table({"", "error", "standard error"});
    for (Index l = 0; l < scores.errors.size(); ++l)
      table.row({scores.names.at(l), scores.errors[l], scores.standard_errors[l]});
    return out << table;
  }
};

}  // namespace statlearn
