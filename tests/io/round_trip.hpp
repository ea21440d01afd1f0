#pragma once

#include <statlearn/io/save.hpp>

#include "support/files.hpp"
#include "support/row_prediction.hpp"
#include "support/support.hpp"

namespace save_test {

template <class Model>
Matrix compute_outputs(const Model& model, const Matrix& X) {
  if constexpr (requires { model.intervals(X); }) {
    const PredictionIntervals intervals = model.intervals(X, 0.8);
    return join_columns({intervals.lower, intervals.predictions, intervals.upper});
  } else if constexpr (requires { model.sets(X); }) {
    return model.sets(X, 0.6).contains.template cast<double>();
  } else if constexpr (detail::GivesProbabilities<Model>) {
    return join_columns({model.probabilities(X), model.predict(X).template cast<double>()});
  } else if constexpr (std::same_as<Model, Dendrogram>) {
    return model.cut(4).template cast<double>() * model.merges().back().height;
  } else if constexpr (detail::HasPredict<Model>) {
    return model.predict(X).template cast<double>();
  } else {
    return model.transform(X);
  }
}

/// A fitted model of any type.
struct SavedModel {
  std::string name;
  Matrix output;
  std::function<void(const fs::path&)> save_with_data;  ///< With its inputs and outputs.

  /// Loads such a file. The result computes the model's outputs, and gives them with those saved.
  std::function<std::pair<Matrix, Matrix>()> (*load_with_data)(const fs::path&);

  std::function<void(RowPath)> check_rows;  ///< check_row_prediction on its inputs.
};

template <class Model>
SavedModel describe_model(const std::string& name, const Model& model, const Matrix& X) {
  const std::tuple content(model, X, compute_outputs(model, X));
  return {name, std::get<2>(content), [content](const fs::path& path) { save(content, path); },
          [](const fs::path& path) -> std::function<std::pair<Matrix, Matrix>()> {
            return [loaded = load<std::tuple<Model, Matrix, Matrix>>(path)] {
              const auto& [loaded_model, inputs, outputs] = loaded;
              return std::pair(compute_outputs(loaded_model, inputs), outputs);
            };
          },
          [content](RowPath path) {
            check_row_prediction(std::get<0>(content), std::get<1>(content), path);
          }};
}

inline void check_round_trip(const SavedModel& model, const fs::path& path) {
  model.save_with_data(path);
  Matrix output;
  CHECK(capture_error([&] { output = model.load_with_data(path)().first; }) == "nothing");
  CHECK((output.size() == model.output.size() && output == model.output));
}

}  // namespace save_test
