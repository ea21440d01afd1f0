#pragma once

#include <statlearn/dataset/detail/final_model.hpp>
#include <statlearn/linear/glm.hpp>
#include <statlearn/linear/indicator_regression.hpp>
#include <statlearn/linear/logistic.hpp>
#include <statlearn/linear/quantile_regression.hpp>
#include <statlearn/linear/subset_model.hpp>
#include <statlearn/results/coefficients.hpp>
#include <statlearn/svm/svm_model.hpp>

namespace statlearn::detail {

/// Reads the coefficients of the linear models, for the columns that they get.
template <class = void>
class CoefficientReader {
 public:
  explicit CoefficientReader(const TableSchema& schema) : schema_(&schema) {}

  /// Empty if the model is not linear.
  std::optional<Coefficients> read(const ModelPart& part) && {
    const bool is_linear = try_read<LinearModel>(part) || try_read<SubsetModel>(part) ||
                           try_read<QuantileModel>(part) || try_read<GlmModel>(part) ||
                           try_read<LogisticModel>(part) || try_read<IndicatorModel>(part) ||
                           try_read<SvmRegressorModel>(part) || try_read<SvmClassifierModel>(part);
    return is_linear ? std::optional(std::move(result_)) : std::nullopt;
  }

 private:
  template <class M>
  bool try_read(const ModelPart& part) {
    const M* model = part.get_if<M>();
    if (model == nullptr) return false;
    if constexpr (std::same_as<M, IndicatorModel>) {
      result_.slopes = model->regression().slopes();
      result_.intercepts = model->regression().intercept();
    } else {
      try {
        copy_slopes(model->slopes());
      } catch (const InvalidInput&) {
        return false;  // An SVM whose kernel is not linear.
      }
      result_.intercepts.resize(result_.slopes.cols());
      for (Index k = 0; k < result_.slopes.cols(); ++k) {
        if constexpr (requires { model->intercept(k); }) {
          result_.intercepts[k] = model->intercept(k);
        } else {
          result_.intercepts[k] = model->intercept();
        }
      }
    }
    name_outputs(*model);
    if constexpr (requires { model->separated(); }) {
      if (model->separated())
        add_note("The data are separated, so some coefficients have no finite estimate.");
    }
    return true;
  }

  template <class Slopes>
  void copy_slopes(const Slopes& slopes) {
    result_.slopes.resize(slopes.rows(), slopes.cols());
    std::copy_n(slopes.data(), slopes.size(), result_.slopes.data());
  }

  template <class M>
  void name_outputs(const M& /*regressor*/) {
    result_.output_names = {schema_->response.name};
    if (std::same_as<M, GlmModel>) add_note("The output is on the scale of the link function.");
  }

  void name_outputs(const LogisticModel& model) {
    const std::vector<std::string> classes = list_class_names(*schema_, model.classes());
    result_.output_names.assign(classes.end() - result_.slopes.cols(), classes.end());
    add_note(join({"The outputs are log odds against class ", classes[0], "."}));
  }

  void name_outputs(const IndicatorModel& model) {
    result_.output_names = list_class_names(*schema_, model.classes());
    add_note("The outputs are the fitted indicators of the classes.");
  }

  /// In the order of SvmModel::pairwise_values.
  void name_outputs(const SvmClassifierModel& model) {
    const std::vector<std::string> classes = list_class_names(*schema_, model.classes());
    for (std::size_t second = 1; second < classes.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first)
        result_.output_names.push_back(join({classes[second], " vs ", classes[first]}));
    }
    add_note("The outputs are decision values, positive for the first class named.");
  }

  void add_note(std::string note) { result_.notes.push_back(std::move(note)); }

  const TableSchema* schema_;
  Coefficients result_;
};

/// See TableModel::coefficients.
template <class = void>
Coefficients list_coefficients(const TableSchema& schema, const ErasedModel& model) {
  FinalModel last = find_final_model(schema, model);
  std::optional<Coefficients> fitted = CoefficientReader<>(schema).read(last.part);
  if (!fitted) {
    last.throw_unavailable("TableModel::coefficients", "linear",
                           "partial_dependence or permutation_importance");
  }
  last.columns.ensure_count(fitted->slopes.rows());
  Coefficients result = *fitted;
  for (const std::vector<Index>& set : group_indicators(last.columns.metadata)) {
    for (const Index j : set) {
      // a + b (x - center) / scale = (a - center b / scale) + (b / scale) x.
      const auto [center, scale] = last.columns.scalings[j];
      const Index row = std::ssize(result.names);
      result.names.push_back(last.columns.metadata[j].name);
      for (Index k = 0; k < result.slopes.cols(); ++k) {
        result.slopes(row, k) = fitted->slopes(j, k) / scale;
        result.intercepts[k] -= center * result.slopes(row, k);
      }
    }
  }
  result.notes.insert(result.notes.end(), last.notes.begin(), last.notes.end());
  return result;
}

STATLEARN_PRECOMPILED(Coefficients list_coefficients<>(const TableSchema&, const ErasedModel&));

}  // namespace statlearn::detail
