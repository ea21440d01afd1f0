#pragma once

#include <cmath>
#include <functional>

#include <statlearn/core/function_ref.hpp>
#include <statlearn/core/types.hpp>
#include <statlearn/data/checks.hpp>

namespace statlearn {

/// A loss with a cost for each pair of a true and a predicted class.
struct LossMatrix {
  Matrix costs = {};    ///< costs(i, j): predicting classes[j] when classes[i] is true.
  Labels classes = {};  ///< 0..K-1 unless given.

  static constexpr std::string_view name = "cost";

  double operator()(int truth, int predicted) const {
    check_sizes("LossMatrix");
    return costs(find_index(truth), find_index(predicted));
  }

  /// The label of row and column k.
  [[nodiscard]] int get_label(Index k) const {
    return classes.size() == 0 ? static_cast<int>(k) : classes[k];
  }

  /// The row and column of a label. Throws InvalidInput if it has none.
  [[nodiscard]] Index find_index(int label) const {
    if (classes.size() == 0 && label >= 0 && label < costs.rows()) return label;
    for (Index k = 0; k < classes.size(); ++k) {
      if (classes[k] == label) return k;
    }
    detail::fail<InvalidInput>({"LossMatrix: label ", label, " is not one of its ", costs.rows(),
                                " classes, which count from 0 unless .classes names them"});
  }

  void check_options(std::string_view caller_name) const {
    check_sizes(caller_name);
    for (Index k = 0; k < costs.rows(); ++k) {
      if (find_index(get_label(k)) != k) {
        detail::fail<InvalidInput>(
            {caller_name, ": the loss matrix names class ", get_label(k), " twice"});
      }
      for (Index j = 0; j < costs.cols(); ++j) {
        if (detail::is_finite(costs(k, j))) continue;
        detail::fail<InvalidInput>({caller_name, ": the loss matrix must be finite, got ",
                                    costs(k, j), " at costs(", k, ", ", j, ")"});
      }
    }
  }

  static auto fields(auto visit) {
    return visit("costs", &LossMatrix::costs, "classes", &LossMatrix::classes);
  }
  [[nodiscard]] bool is_consistent() const {
    if (costs.size() > 0) check_options("LossMatrix");
    return true;
  }

  static constexpr auto list_options(auto visit) {
    return visit("costs", &LossMatrix::costs, "classes", &LossMatrix::classes);
  }

 private:
  void check_sizes(std::string_view caller_name) const {
    if (costs.rows() != costs.cols() || costs.rows() == 0) {
      detail::fail<InvalidInput>({caller_name,
                                  ": the loss matrix must be square and not empty, got ",
                                  costs.rows(), " x ", costs.cols()});
    }
    if (classes.size() != 0 && classes.size() != costs.rows()) {
      detail::fail<InvalidInput>({caller_name, ": the loss matrix has ", costs.rows(),
                                  " rows but names ", classes.size(), " classes"});
    }
  }
};

namespace detail {

/// The Bayes rule: the decision j with the least risk sum_k P(k) costs(k, j) (ESL, 2nd ed.,
/// eq. 2.21); of tied decisions, the smallest label. It refers to the loss matrix.
class DecisionRule {
 public:
  DecisionRule(const LossMatrix& loss, const Labels& classes)
      : loss_(&loss), truth_indices_(classes.size()) {
    for (Index k = 0; k < classes.size(); ++k) truth_indices_[k] = loss.find_index(classes[k]);
  }

  [[nodiscard]] Index get_class_count() const { return std::ssize(truth_indices_); }

  /// P(k) is probabilities[k * stride]. An error names the row get_row().
  template <class GetRow>
  [[nodiscard]] int decide(const double* probabilities, Index stride, const GetRow& get_row) const {
    double min_risk = 0;
    int decision = 0;
    for (Index j = 0; j < loss_->costs.cols(); ++j) {
      double risk = 0;
      double margin = 0;
      for (Index k = 0; k < get_class_count(); ++k) {
        const double term = probabilities[k * stride] * loss_->costs(truth_indices_[k], j);
        risk += term;
        margin += tie_tolerance * std::abs(term);
      }
      if (!is_finite(risk)) {
        fail<FitError>({"the Bayes rule got a probability that is not finite at row ", get_row()});
      }
      const int label = loss_->get_label(j);
      if (j == 0 || risk < min_risk + (label < decision ? margin : -margin) ||
          (risk == min_risk && label < decision)) {
        min_risk = risk;
        decision = label;
      }
    }
    return decision;
  }

  /// For a single row.
  [[nodiscard]] int decide(std::span<const double> probabilities) const {
    return decide(probabilities.data(), 1, [] { return 0; });
  }

 private:
  const LossMatrix* loss_;
  std::vector<Index> truth_indices_;
};

/// The decision for each row.
inline Labels apply_bayes_rule(const LossMatrix& loss, const Labels& classes,
                               const Matrix& probabilities,
                               FunctionRef<Index(Index)> get_row = std::identity()) {
  const DecisionRule rule(loss, classes);
  Labels decisions(probabilities.rows());
  for (Index i = 0; i < probabilities.rows(); ++i)
    decisions[i] =
        rule.decide(probabilities.data() + i, probabilities.rows(), [&] { return get_row(i); });
  return decisions;
}

}  // namespace detail
}  // namespace statlearn
