#pragma once

#include <statlearn/compose/detail/conformal_predict.hpp>
#include <statlearn/compose/pipeline_model.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/results/intervals.hpp>

namespace statlearn {

/// A model that also gives intervals or sets, from how its fits did on held-out rows.
template <class E, class Y>
class ConformalModel {
  using Model = ModelOf<E, Y>;

 public:
  ConformalModel(std::vector<Model> models, detail::ConformalScores scores, Labels classes)
      : models_(std::move(models)), scores_(std::move(scores)), classes_(std::move(classes)) {}

  /// Fitted on all the rows, or with one split on its training rows.
  [[nodiscard]] const Model& model() const { return models_[0]; }

  [[nodiscard]] detail::PredictionOf<Model> predict(const Features auto& X) const {
    return model().predict(detail::to_model_input<E>(X));
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires detail::GivesProbabilities<Model>
  {
    return model().probabilities(detail::to_model_input<E>(X));
  }

  [[nodiscard]] bool has_probabilities() const { return detail::has_probabilities(model()); }

  [[nodiscard]] Labels classes() const
    requires detail::GivesProbabilities<Model>
  {
    return model().classes();
  }

  /// For each row, an interval that holds a new response with probability `level`, on average.
  [[nodiscard]] PredictionIntervals intervals(const Features auto& X, double level = 0.95) const
    requires std::same_as<Y, Vector>
  {
    constexpr std::string_view caller_name = "ConformalModel::intervals";
    const Index rank = detail::compute_conformal_rank(caller_name, level, scores_.count());
    const Index n = detail::get_row_count(X);
    PredictionIntervals result{level, Vector(n), Vector(n), Vector(n)};
    for_each_row_block(
        caller_name, detail::make_view(X), [&](Index first, const SampleView& block) {
          detail::find_intervals(scores_, rank, compute_outputs(caller_name, block), first, result);
        });
    return result;
  }

  /// For each row, a set that holds its class with probability `level`, on average. A class is left
  /// out if that fraction of the held-out rows gave their own class a higher probability than it
  /// gets.
  [[nodiscard]] PredictionSets sets(const Features auto& X, double level = 0.95) const
    requires std::same_as<Y, Labels>
  {
    constexpr std::string_view caller_name = "ConformalModel::sets";
    const Index rank = detail::compute_conformal_rank(caller_name, level, scores_.count());
    PredictionSets result{level, classes_};
    result.contains.resize(detail::get_row_count(X), classes_.size());
    for_each_row_block(
        caller_name, detail::make_view(X), [&](Index first, const SampleView& block) {
          std::vector<Index> lower_counts(block.rows() * classes_.size(), 0);
          for (std::size_t f = 0; f < models_.size(); ++f) {
            const Vector& sorted = scores_.by_fit[f];
            if (sorted.size() == 0) continue;
            detail::count_lower_scores(
                sorted, detail::compute_nonconformity<E>(models_[f], block, classes_),
                lower_counts);
          }
          for (Index cell = 0; cell < std::ssize(lower_counts); ++cell) {
            result.contains(first + cell % block.rows(), cell / block.rows()) =
                lower_counts[cell] < rank;
          }
        });
    return result;
  }

  static constexpr const char* saved_name = "ConformalModel";
  static auto fields(auto visit) {
    return visit("models", &ConformalModel::models_, "scores", &ConformalModel::scores_, "classes",
                 detail::require_increasing(&ConformalModel::classes_));
  }
  [[nodiscard]] bool is_consistent() const {
    return !models_.empty() && scores_.count_models() == std::ssize(models_) &&
           (std::same_as<Y, Vector> || classes_.size() > 0);
  }

 private:
  /// Calls work(first, rows) on blocks of the rows of X.
  template <class Work>
  void for_each_row_block(std::string_view caller_name, const SampleView& X,
                          const Work& work) const {
    detail::for_each_range(X.rows(), 1024, [&](Index first, Index count) {
      try {
        work(first, X.middle_rows(first, count));
      } catch (...) {
        detail::rethrow_with_context(detail::join({caller_name, ": "}));
      }
    });
  }

  /// A column for each model, and then for each output of the map.
  [[nodiscard]] Matrix compute_outputs(std::string_view caller_name, const SampleView& X) const {
    const Index map_output_count = scores_.map ? scores_.map->level.size() : 0;
    Matrix outputs(X.rows(), std::ssize(models_) + map_output_count);
    for (Index f = 0; f < std::ssize(models_); ++f)
      outputs.col(f) = detail::predict_finite<E>(models_[f], X);
    if (map_output_count == 0) return outputs;
    if constexpr (detail::has_last_input<Model>) {
      outputs.rightCols(map_output_count) = detail::evaluate<Matrix>(
          caller_name, *scores_.map, X.with_columns(detail::make_view(model().last_input(X))));
    } else {
      outputs.rightCols(map_output_count) = detail::evaluate<Matrix>(caller_name, *scores_.map, X);
    }
    return outputs;
  }

  std::vector<Model> models_;
  detail::ConformalScores scores_;
  Labels classes_;  ///< Of all the rows.
};

template <class E, class Y>
class RowEvaluator<ConformalModel<E, Y>> : public RowEvaluator<ModelOf<E, Y>> {
 public:
  explicit RowEvaluator(const ConformalModel<E, Y>& model)
      : RowEvaluator<ModelOf<E, Y>>(model.model()) {}
};

}  // namespace statlearn
