#pragma once

#include <statlearn/core/random.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/neural/detail/activation.hpp>

// Here an observation is a column, so that one alone fills the vectors too. Each layer's input ends
// in a row of ones, and so its weights end in a column of biases.

namespace statlearn::detail {

template <class = void>
void transpose_into(const Block& source, const Block& destination) {
  pack(view_block(source), nullptr, destination, true);
}

/// The input of the first layer for some rescaled rows.
template <class = void>
void set_inputs(const Block& rows, const Block& inputs) {
  transpose_into(rows, inputs.part(0, 0, rows.cols, rows.rows));
  for (Index i = 0; i < rows.rows; ++i) inputs(rows.cols, i) = 1;
}

struct Network {
  std::vector<PaddedMatrix> weights = {};  ///< For each layer: units x (inputs + 1).
  Activation activation = Activation::relu;
  bool is_classifier = false;  ///< It ends in the softmax.

  [[nodiscard]] Index layers() const { return std::ssize(weights); }

  [[nodiscard]] std::vector<Matrix> copy_weights() const {
    std::vector<Matrix> all(weights.size());
    for (Index l = 0; l < layers(); ++l) all[l] = to_matrix(weights[l]);
    return all;
  }
};

/// Takes a block of observations through a network, and its errors back (ESL, 2nd ed.,
/// section 11.4).
template <class = void>
class Propagation {
 public:
  Propagation(const Network& network, Index max_rows_per_block, bool is_training)
      : network_(&network), outputs_(max_rows_per_block, network.weights.back().rows) {
    for (Index l = 0; l < network.layers(); ++l) {
      const PaddedMatrix& weights = network.weights[l];
      units_.emplace_back(weights.rows + 1, max_rows_per_block);
      if (!is_training) continue;
      slopes_.push_back(PaddedMatrix::zero(weights.rows, max_rows_per_block));
      errors_.emplace_back(weights.rows, max_rows_per_block);
      gradients.push_back(PaddedMatrix::zero(weights.rows, weights.cols));
    }
  }

  /// Gives a row of outputs for each column of inputs. With dropout, hidden units are left out at
  /// that rate, and the others scaled up to compensate.
  Block forward(const Block& inputs, double dropout = 0, Random random = Random()) {
    const Index count = inputs.cols;
    for (Index l = 0; l < network_->layers(); ++l) {
      const PaddedMatrix& weights = network_->weights[l];
      const Block units = units_[l].part(0, 0, weights.rows, count);
      multiply(units, weights, l == 0 ? inputs : units_[l - 1], {.parallel = count > 1});
      if (l + 1 == network_->layers()) {
        const Block outputs = outputs_.part(0, 0, count, weights.rows);
        transpose_into(units, outputs);
        if (network_->is_classifier) dispatch(SoftmaxKernel{outputs});
        return outputs;
      }
      const Block slopes = slopes_.empty() ? Block() : slopes_[l].columns(0, count);
      if (dropout > 0) draw_factors(slopes, dropout, random);
      dispatch(ActivationKernel{units, network_->activation, slopes, dropout > 0});
      for (Index i = 0; i < count; ++i) units_[l](weights.rows, i) = 1;
    }
    return {};
  }

  /// Where the caller puts the loss's derivatives by the last layer's sums: a column per
  /// observation.
  [[nodiscard]] const Block& output_errors() const { return errors_.back(); }

  /// Sets the gradients, after forward. `transposed` holds each layer's weights without the biases.
  void backward(const Block& inputs, const std::vector<PaddedMatrix>& transposed) {
    for (Index l = network_->layers() - 1; l >= 0; --l) {
      const Block errors = errors_[l].columns(0, inputs.cols);
      multiply(gradients[l], errors, StridedOperand(l == 0 ? inputs : units_[l - 1]).transposed());
      if (l == 0) return;
      const Block previous_errors = errors_[l - 1].columns(0, inputs.cols);
      multiply(previous_errors, transposed[l], errors);
      dispatch(EntryProductKernel{previous_errors, slopes_[l - 1]});
    }
  }

  std::vector<PaddedMatrix> gradients;

 private:
  /// Each unit takes 16 random bits.
  static void draw_factors(const Block& factors, double dropout, Random& random) {
    const auto threshold = static_cast<std::uint64_t>(dropout * 65536);
    const double choices[] = {0, 65536 / static_cast<double>(65536 - threshold)};
    for (Index j = 0; j < factors.cols; ++j) {
      for (Index i = 0; i < factors.rows; i += 4) {
        const std::uint64_t bits = random.bits();
        STATLEARN_UNROLL
        for (int part = 0; part < 4; ++part)
          factors(i + part, j) = choices[(bits >> (16 * part) & 65535) >= threshold ? 1 : 0];
      }
    }
  }

  const Network* network_;
  std::vector<PaddedMatrix> units_;
  std::vector<PaddedMatrix> slopes_;
  std::vector<PaddedMatrix> errors_;
  PaddedMatrix outputs_;
};

}  // namespace statlearn::detail
