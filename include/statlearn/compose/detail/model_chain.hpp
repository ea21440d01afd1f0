#pragma once

#include <typeinfo>
#include <vector>

#include <statlearn/compose/pipeline_model.hpp>

// A model without its wrappers: the steps that a row goes through, and the model that predicts.
// Every ModelHolder instantiates this, so it only records pointers.

namespace statlearn {

template <class Y>
class AnyModel;
template <class C>
class BayesRuleModel;
template <class C>
class CalibratedModel;
template <class Step, class Model>
class ColumnTransformerModel;
template <class E, class Y>
class ConformalModel;
template <class C>
class SelfTrainedModel;
template <class E, class Model>
class TransformedResponseModel;
template <class E, class Model>
class TunedModel;

}  // namespace statlearn

namespace statlearn::detail {

/// A pointer to a model that holds no other.
struct ModelPart {
  const void* model;
  const std::type_info* type;
  const char* type_name = "a user-defined model";

  /// Null if the model has no describe_columns.
  Columns (*describe)(const void* model, std::span<const ColumnMetadata> input) = nullptr;
  Index input_count = -1;  ///< Negative if the model does not give it.

  /// For the ColumnRouting of a ColumnTransformer: how many of the next parts belong to its step.
  Index inner_part_count = 0;

  template <class M>
  [[nodiscard]] const M* get_if() const {
    return *type == typeid(M) ? static_cast<const M*>(model) : nullptr;
  }
};

struct ModelChain {
  std::vector<ModelPart> parts = {};  ///< In the order in which they are applied.
  bool is_calibrated = false;
  bool has_transformed_response = false;
};

template <class M>
void append_to_chain(const M& model, ModelChain& chain) {
  ModelPart part{&model, &typeid(M)};
  if constexpr (requires { part.type_name = M::saved_name; }) part.type_name = M::saved_name;
  if constexpr (requires { part.input_count = model.get_input_count(); })
    part.input_count = model.get_input_count();
  if constexpr (DescribesColumns<M>) {
    part.describe = [](const void* held, std::span<const ColumnMetadata> input) {
      return static_cast<const M*>(held)->describe_columns(input);
    };
  }
  chain.parts.push_back(part);
}

template <class Y>
void append_to_chain(const AnyModel<Y>& model, ModelChain& chain) {
  model.get_erased()->extend_chain(chain);
}

template <class First, class Rest, class Y>
void append_to_chain(const PipelineModel<First, Rest, Y>& model, ModelChain& chain) {
  append_to_chain(model.first(), chain);
  append_to_chain(model.rest(), chain);
}

template <class Step, class Model>
void append_to_chain(const ColumnTransformerModel<Step, Model>& model, ModelChain& chain) {
  const Index index = std::ssize(chain.parts);
  append_to_chain(model.get_routing(), chain);
  append_to_chain(model.step(), chain);
  chain.parts[index].inner_part_count = std::ssize(chain.parts) - index - 1;
}

template <class E, class Model>
void append_to_chain(const TunedModel<E, Model>& model, ModelChain& chain) {
  append_to_chain(model.best(), chain);
}

template <class E, class Y>
void append_to_chain(const ConformalModel<E, Y>& model, ModelChain& chain) {
  append_to_chain(model.model(), chain);
}

template <class C>
void append_to_chain(const BayesRuleModel<C>& model, ModelChain& chain) {
  append_to_chain(model.classifier(), chain);
}

template <class C>
void append_to_chain(const SelfTrainedModel<C>& model, ModelChain& chain) {
  append_to_chain(model.classifier(), chain);
}

template <class C>
void append_to_chain(const CalibratedModel<C>& model, ModelChain& chain) {
  chain.is_calibrated = true;
  append_to_chain(model.classifier(), chain);
}

template <class E, class Model>
void append_to_chain(const TransformedResponseModel<E, Model>& model, ModelChain& chain) {
  chain.has_transformed_response = true;
  append_to_chain(model.regressor(), chain);
}

}  // namespace statlearn::detail
