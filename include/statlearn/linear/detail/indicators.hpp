#pragma once

#include <statlearn/core/memory.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/linear/detail/linear_shortcut.hpp>

namespace statlearn::detail {

template <class = void>
Matrix make_indicators(const ClassCoding& coding) {
  check_memory("IndicatorRegression", "an indicator of each class", coding.codes.size(),
               coding.classes.size());
  Matrix Y = Matrix::Zero(coding.codes.size(), coding.classes.size());
  for (Index i = 0; i < Y.rows(); ++i) Y(i, coding.codes[i]) = 1;
  return Y;
}

template <class = void>
Labels select_best_classes(const Labels& classes, const Matrix& scores) {
  return find_most_probable(classes, scores);
}

template <class = void>
bool try_indicator_shortcut(std::string_view caller_name, const std::vector<Penalty>& penalties,
                            const CrossValidationTask<Labels>& task, PredictionSink<Labels>& sink) {
  const ClassCoding coding = encode_classes(task.response);
  const Matrix responses = make_indicators(coding);
  const auto emit = [&](Index candidate, Index split, Rows rows, const Block& fitted,
                        PredictionSink<Labels>& part) {
    const Labels labels = find_most_probable(coding.classes, to_matrix(fitted));
    part.add({candidate, split, rows, labels.data()});
  };
  const Observations data{task.features, make_view(responses)};
  return try_linear_shortcut<Labels>(
      {task, data, {caller_name}, penalties, fit_single_segment<>, emit}, sink);
}

STATLEARN_PRECOMPILED(Labels select_best_classes<>(const Labels&, const Matrix&));

}  // namespace statlearn::detail
