#pragma once

#include <statlearn/neural/detail/network.hpp>

namespace statlearn::detail {

/// The training data of a network.
struct TrainingSet {
  PaddedMatrix inputs = {};  ///< A column for each row.
  Vector targets = {};       ///< The standardised response, or the position of the class.
  Vector weights = {};       ///< With a mean of 1.
};

/// The loss of some examples, and its gradient. A batch is divided into parts by its size alone,
/// and threads take whole parts.
template <class = void>
class BatchLoss {
 public:
  BatchLoss(const Network& network, const TrainingSet& training_set, Index batch_size)
      : network_(&network), training_set_(&training_set) {
    Index parameters = 0;
    for (const PaddedMatrix& weights : network.weights) {
      parameters += weights.rows * weights.cols;
      transposed_.emplace_back(transposed_.empty() ? 0 : weights.cols - 1, weights.rows);
    }
    const Index parts =
        parameters * batch_size < 100'000 || batch_size < 16
            ? 1
            : std::clamp<Index>(std::bit_floor<std::size_t>(batch_size / 64), 2, 16);
    part_size_ = divide_up(batch_size, parts);
    for (Index part = 0; part < parts; ++part)
      parts_.push_back(
          {{network, part_size_, true}, PaddedMatrix(training_set.inputs.rows, part_size_)});
  }

  /// The weighted sum of the squared errors, or of the log losses, of up to a batch of rows. If
  /// `factor` is not 0, it also finds the gradient of factor times that.
  double evaluate(Rows rows, double factor = 0, double dropout = 0, Seed seed = 0) {
    for (Index l = 1; factor != 0 && l < network_->layers(); ++l) {
      transpose_into(network_->weights[l].columns(0, transposed_[l].rows), transposed_[l]);
    }
    used_part_count_ = divide_up(std::ssize(rows), part_size_);
    parallel_for(used_part_count_, [&](Index p) {
      BatchPart& part = parts_[p];
      const Rows part_rows =
          rows.subspan(p * part_size_, std::min(part_size_, std::ssize(rows) - p * part_size_));
      const Block inputs = part.inputs.columns(0, std::ssize(part_rows));
      for (Index i = 0; i < inputs.cols; ++i)
        std::copy_n(training_set_->inputs.col(part_rows[i]), inputs.rows, inputs.col(i));
      part.loss = compute_output_errors(part.pass.forward(inputs, dropout, Random(seed, p)),
                                        part_rows, factor, part.pass.output_errors());
      if (factor != 0) part.pass.backward(inputs, transposed_);
    });
    double loss = 0;
    for (Index p = 0; p < used_part_count_; ++p) loss += parts_[p].loss;
    return loss;
  }

  /// The gradient for some columns of a layer's weights, with their padding. Call it only once for
  /// each column.
  Eigen::Map<Eigen::ArrayXd> gradient(Index layer, Index first, Index count) {
    const auto map_part = [&](Index p) {
      const PaddedMatrix& layer_matrix = parts_[p].pass.gradients[layer];
      return Eigen::Map<Eigen::ArrayXd>(layer_matrix.col(first), count * layer_matrix.stride);
    };
    for (Index p = 1; p < used_part_count_; ++p) map_part(0) += map_part(p);
    return map_part(0);
  }

 private:
  struct BatchPart {
    Propagation<> pass;
    PaddedMatrix inputs;
    double loss = 0;
  };

  [[nodiscard]] double compute_output_errors(const Block& outputs, Rows rows, double factor,
                                             const Block& errors) const {
    double loss = 0;
    for (Index i = 0; i < outputs.rows; ++i) {
      const double weight = training_set_->weights[rows[i]];
      const double target = training_set_->targets[rows[i]];
      if (network_->is_classifier) {
        const auto truth = static_cast<Index>(target);
        for (Index k = 0; k < outputs.cols; ++k) errors(k, i) = factor * weight * outputs(i, k);
        errors(truth, i) -= factor * weight;
        loss -= weight * std::log(outputs(i, truth) + 1e-300);
      } else {
        errors(0, i) = 2 * factor * weight * (outputs(i, 0) - target);
        loss += weight * square(outputs(i, 0) - target);
      }
    }
    return loss;
  }

  const Network* network_;
  const TrainingSet* training_set_;
  std::vector<PaddedMatrix> transposed_;
  std::vector<BatchPart> parts_;
  Index part_size_ = 0;
  Index used_part_count_ = 0;
};

/// Adam (Kingma and Ba 2015), with the decay of the weights kept apart from the gradient
/// (Loshchilov and Hutter 2019). The biases do not decay.
template <class = void>
class Adam {
  using Array = Eigen::ArrayXd;

 public:
  Adam(Network& network, double rate, double decay)
      : network_(&network), learning_rate_(rate), weight_decay_(decay) {
    Index parameters = 0;
    for (Index l = 0; l < network.layers(); ++l) {
      const PaddedMatrix& weights = network.weights[l];
      const Index size = divide_up(2048, weights.stride);
      const auto add = [&](Index first, Index count) {
        blocks_.push_back({l, first, count, Array::Zero(count * weights.stride),
                           Array::Zero(count * weights.stride)});
      };
      for (Index first = 0; first < weights.cols - 1; first += size)
        add(first, std::min(size, weights.cols - 1 - first));
      add(weights.cols - 1, 1);
      parameters += weights.rows * weights.cols;
    }
    is_large_ = parameters > 2048;
  }

  void step(BatchLoss<>& loss) {
    beta1_power_ *= 0.9;
    beta2_power_ *= 0.999;
    const double root = std::sqrt(1 - beta2_power_);
    const double rate = learning_rate_ * root / (1 - beta1_power_);
    const Index workers =
        is_large_ ? std::min<Index>(std::ssize(blocks_), count_free_threads()) : 1;
    parallel_for(workers, [&](Index worker) {
      for (std::size_t s = worker; s < blocks_.size(); s += workers) {
        ParameterBlock& block = blocks_[s];
        const PaddedMatrix& layer_matrix = network_->weights[block.layer];
        Eigen::Map<Array> weights(layer_matrix.col(block.first), block.mean.size());
        const auto gradient = loss.gradient(block.layer, block.first, block.count);
        // The tiny terms keep the averages of an inactive unit from becoming subnormal, which is
        // slow.
        block.mean = 0.9 * block.mean + (0.1 * gradient + 1e-100);
        block.square = 0.999 * block.square + (0.001 * gradient.square() + 1e-100);
        const double decay_factor =
            block.first + 1 == layer_matrix.cols ? 1 : 1 - learning_rate_ * weight_decay_;
        weights = decay_factor * weights - rate * block.mean / (block.square.sqrt() + 1e-8 * root);
      }
    });
  }

 private:
  /// Some columns of a layer's weights, and the running averages of their gradient.
  struct ParameterBlock {
    Index layer;
    Index first;
    Index count;
    Array mean;
    Array square;
  };

  Network* network_;
  double learning_rate_;
  double weight_decay_;
  std::vector<ParameterBlock> blocks_;
  bool is_large_ = false;
  double beta1_power_ = 1;  ///< The weight that the averages still give to their initial value, 0.
  double beta2_power_ = 1;
};

}  // namespace statlearn::detail
