#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/linear/linear_model.hpp>

namespace statlearn {

/// A LinearModel whose other slopes are zero. Its degrees of freedom are its number of
/// coefficients; information_criteria adds those of the search.
class SubsetModel : public LinearModel {
 public:
  SubsetModel(LinearModel model, std::vector<Index> columns)
      : LinearModel(std::move(model)), columns_(std::move(columns)) {}

  /// In their original order.
  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }

  static constexpr const char* saved_name = "SubsetModel";
  static auto fields(auto visit) {
    return visit(
        "model", [](const SubsetModel& self) -> const LinearModel& { return self; }, "columns",
        &SubsetModel::columns_);
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): load checks the base apart.
  [[nodiscard]] bool is_consistent() const {
    return std::all_of(columns_.begin(), columns_.end(),
                       [&](Index j) { return j >= 0 && j < slopes().size(); });
  }

 private:
  std::vector<Index> columns_;
};

template <std::same_as<SubsetModel> Model>
class RowEvaluator<Model> : public RowEvaluator<LinearModel> {
 public:
  explicit RowEvaluator(const Model& model) : RowEvaluator<LinearModel>(model) {}
};

}  // namespace statlearn
