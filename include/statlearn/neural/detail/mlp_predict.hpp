#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/neural/detail/network.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/rescaling.hpp>

namespace statlearn::detail {

/// All that a network's model predicts from. A regression predicts level + scale * output.
struct NetworkView {
  const Network* network;
  const Rescaling* rescaling;
  double level;
  double scale;

  [[nodiscard]] Index get_output_count() const { return network->weights.back().rows; }
};

/// The intermediate results for up to `row_capacity` rows.
template <class = void>
struct NetworkWorkspace {
  NetworkWorkspace(const NetworkView& model, Index row_capacity)
      : pass(*model.network, row_capacity, false),
        rescaled(row_capacity, model.rescaling->columns()),
        inputs(model.rescaling->columns() + 1, row_capacity) {}

  Propagation<> pass;
  PaddedMatrix rescaled;
  PaddedMatrix inputs;
};

/// Fills `count` rows of `result`, from row `first` on, with the outputs for those rows of X.
template <class = void>
void evaluate_network_block(std::string_view caller_name, const NetworkView& model,
                            const SampleView& X, Index first, Index count,
                            NetworkWorkspace<>& workspace, double* result) {
  const Block rescaled = workspace.rescaled.part(0, 0, count, X.cols());
  model.rescaling->apply_checked(caller_name, X.middle_rows(first, count), X, rescaled);
  set_inputs(rescaled, workspace.inputs);
  const Block outputs = workspace.pass.forward(workspace.inputs.columns(0, count));
  for (Index i = 0; !model.network->is_classifier && i < count; ++i)
    outputs(i, 0) = model.level + model.scale * outputs(i, 0);
  check_result(caller_name, X, first, outputs);
  copy_out(outputs, result, X.rows(), first);
}

STATLEARN_PRECOMPILED(void evaluate_network_block<>(std::string_view, const NetworkView&,
                                                    const SampleView&, Index, Index,
                                                    NetworkWorkspace<>&, double*));

/// The probabilities of a classifier as a Matrix, or the predictions of a regressor as a Vector.
template <class Result>
Result evaluate_network(std::string_view caller_name, const NetworkView& model,
                        const SampleView& X) {
  check_columns(caller_name, X, model.rescaling->columns());
  check_memory(caller_name, "the result", X.rows(), model.get_output_count());
  Result result(X.rows(), model.get_output_count());
  constexpr Index block = 96;
  for_each_range(X.rows(), 8 * block, [&](Index begin, Index count) {
    NetworkWorkspace<> workspace(model, std::min(block, count));
    for (Index first = begin; first < begin + count; first += block) {
      evaluate_network_block(caller_name, model, X, first, std::min(block, begin + count - first),
                             workspace, result.data());
    }
  });
  return result;
}

STATLEARN_PRECOMPILED(Vector evaluate_network<Vector>(std::string_view, const NetworkView&,
                                                      const SampleView&));
STATLEARN_PRECOMPILED(Matrix evaluate_network<Matrix>(std::string_view, const NetworkView&,
                                                      const SampleView&));

}  // namespace statlearn::detail
