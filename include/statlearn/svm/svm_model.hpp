#pragma once

#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/svm/detail/svm_predict.hpp>

namespace statlearn {
/// The model of an SvmRegressor or an SvmClassifier. Y is Vector or Labels.
template <class Y>
class SvmModel {
 public:
  explicit SvmModel(detail::SvmParameters parameters, KernelFunction user_kernel = {})
      : svm_(detail::make_fitted_svm(std::move(parameters), std::move(user_kernel))) {}

  /// For classes, the one with the largest decision value; of tied classes, the smallest.
  [[nodiscard]] Y predict(const Features auto& X) const {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::predict_svm_labels(svm_, detail::make_view(X));
    } else {
      return detail::evaluate_svm<Vector>("SvmRegressorModel::predict", svm_, detail::make_view(X),
                                          false);
    }
  }

  /// For two classes, one column that is positive for the second. Otherwise a column for each
  /// class: its least value against any other. That is positive if it beats them all.
  [[nodiscard]] Matrix decision_values(const Features auto& X) const
    requires std::same_as<Y, Labels>
  {
    return detail::evaluate_svm<Matrix>("SvmClassifierModel::decision_values", svm_,
                                        detail::make_view(X), classes().size() != 2);
  }

  /// A column for each pair of classes, in the order (0, 1), (0, 2), (1, 2), (0, 3) and so on. It
  /// is positive for the second of the pair.
  [[nodiscard]] Matrix pairwise_values(const Features auto& X) const
    requires std::same_as<Y, Labels>
  {
    return detail::evaluate_svm<Matrix>("SvmClassifierModel::pairwise_values", svm_,
                                        detail::make_view(X), false);
  }

  [[nodiscard]] const Labels& classes() const
    requires std::same_as<Y, Labels>
  {
    return svm_.parameters.classes;
  }

  /// The training rows that are support vectors, by class and then by row.
  [[nodiscard]] const std::vector<Index>& support() const { return svm_.parameters.support; }
  [[nodiscard]] const Matrix& support_vectors() const { return svm_.parameters.vectors; }

  /// For each support vector, its factor in the sum of kernels. With more than two classes it has a
  /// column for the SVM against each other class.
  [[nodiscard]] const Matrix& dual_coefficients() const { return svm_.parameters.coefficients; }

  /// The one given, or else the default computed from the data.
  [[nodiscard]] double gamma() const { return svm_.parameters.gamma; }

  /// For the linear kernel: a column for each SVM.
  [[nodiscard]] const Matrix& slopes() const {
    if (!svm_.kernel.is_linear())
      detail::fail<InvalidInput>({"SvmModel::slopes: only the linear kernel has slopes"});
    return svm_.parameters.slopes;
  }

  /// What one SVM adds to its sum of kernels, or for the linear kernel, to x . slopes.
  [[nodiscard]] double intercept(Index svm_index = 0) const {
    detail::check_column("SvmModel::intercept", svm_index, svm_.parameters.intercepts.size());
    double value = svm_.parameters.intercepts[svm_index];
    for (Index j = 0; svm_.kernel.is_linear() && j < slopes().rows(); ++j)
      value -= svm_.parameters.rescaling.mean[j] * slopes()(j, svm_index);
    return value;
  }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "SvmClassifierModel" : "SvmRegressorModel";
  static auto fields(auto visit) { return visit("machines", &SvmModel::get_saved_parameters); }
  [[nodiscard]] bool is_consistent() const {
    return (svm_.parameters.classes.size() > 0) == std::same_as<Y, Labels>;
  }

 private:
  friend class RowEvaluator<SvmModel>;

  [[nodiscard]] const detail::SvmParameters& get_saved_parameters() const {
    if (svm_.kernel.user_kernel)
      detail::fail<InvalidInput>({"save: a model with your own kernel cannot be saved"});
    return svm_.parameters;
  }

  detail::FittedSvm svm_;
};

template <class Y>
class RowEvaluator<SvmModel<Y>> {
 public:
  explicit RowEvaluator(const SvmModel<Y>& model)
      : svm_(&model.svm_),
        by_class_(std::same_as<Y, Labels> && svm_->parameters.classes.size() != 2),
        workspace_(detail::make_svm_workspace(*svm_, 1)),
        values_(by_class_ ? svm_->parameters.classes.size() : 1) {}

  [[nodiscard]] Index get_input_count() const { return svm_->parameters.rescaling.columns(); }

  [[nodiscard]] typename Y::Scalar predict(RowSpan row) {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::select_svm_class(svm_->parameters.classes, compute_decision_values(row).data(),
                                      1);
    } else {
      return evaluate("SvmRegressorModel::predict", row)[0];
    }
  }

  [[nodiscard]] RowSpan compute_decision_values(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    return evaluate("SvmClassifierModel::decision_values", row);
  }

 private:
  RowSpan evaluate(std::string_view caller_name, RowSpan row) {
    detail::evaluate_svm_block(caller_name, *svm_, detail::view_row(row), 0, by_class_, workspace_,
                               values_.data());
    return values_;
  }

  const detail::FittedSvm* svm_;
  bool by_class_;
  detail::SvmWorkspace workspace_;
  std::vector<double> values_;
};

using SvmRegressorModel = SvmModel<Vector>;
using SvmClassifierModel = SvmModel<Labels>;

}  // namespace statlearn
