#pragma once

#include <statlearn/dataset/detail/coefficients.hpp>
#include <statlearn/dataset/detail/named_trees.hpp>

namespace statlearn::detail {

/// The members of TableModel that report on it by name. As members of a template they are compiled
/// only where they are used. They reach through every wrapper, and throw InvalidInput for a model
/// of another kind.
template <class Derived>
class NamedResults {
 public:
  /// Those of a linear model, with each category's indicators adjacent. Standardize is undone, so
  /// they are in the units of the table unless another step changed those.
  [[nodiscard]] Coefficients coefficients() const {
    return list_coefficients(get_model().get_schema(), get_model().get_erased());
  }

  /// Those of a single tree, as in TreeModel::rules.
  [[nodiscard]] std::string rules() const {
    const Derived& model = get_model();
    return model.is_classifier()
               ? format_named_rules<Labels>(model.get_schema(), model.get_erased())
               : format_named_rules<Vector>(model.get_schema(), model.get_erased());
  }

  /// That of a tree, a forest or boosted trees. The indicators of a category are added up.
  [[nodiscard]] ImpurityImportance impurity_importance() const {
    const Derived& model = get_model();
    return model.is_classifier()
               ? list_impurity_importance<Labels>(model.get_schema(), model.get_erased())
               : list_impurity_importance<Vector>(model.get_schema(), model.get_erased());
  }

  /// Those of a conformal classifier, for each row of the table.
  [[nodiscard]] PredictionSets sets(const Table& table, double level = 0.95) const {
    const Derived& model = get_model();
    PredictionSets result = model.classifier().sets(model.encode_predictors(table), level);
    result.class_names = list_class_names(model.get_schema(), result.classes);
    return result;
  }

 private:
  friend Derived;
  NamedResults() = default;

  [[nodiscard]] const Derived& get_model() const { return static_cast<const Derived&>(*this); }
};

}  // namespace statlearn::detail
