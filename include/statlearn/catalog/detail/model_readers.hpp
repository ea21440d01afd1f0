#pragma once

#include <statlearn/catalog/detail/built_in_types.hpp>
#include <statlearn/io/detail/json_reader.hpp>
#include <statlearn/statlearn.hpp>

// Opens a saved model by the type that its file names.

namespace statlearn::detail {

/// The built-in models that hold no other.
using LeafModels =
    TypeList<LinearModel, MultiLinearModel, IndicatorModel, GlmModel, LogisticModel, SubsetModel,
             QuantileModel, LdaModel, GaussianModel, KnnRegressorModel, KnnClassifierModel,
             SplineModel, CategoryModel, KernelModel, LoessModel, ModelOf<Additive, Vector>,
             ModelOf<Additive, Labels>, TreeModel<Vector>, TreeModel<Labels>, ForestModel<Vector>,
             ForestModel<Labels>, BoostingModel<Vector>, BoostingModel<Labels>,
             ModelOf<SvmRegressor>, ModelOf<SvmClassifier>, ModelOf<MlpRegressor>,
             ModelOf<MlpClassifier>, PcaModel, KMeansModel, GaussianMixtureModel, IsomapModel,
             LabelSpreadingModel, BayesClassifier<MixturePopulation>, StandardizeModel, ImputeModel,
             PolynomialModel, BasisModel, SelectFeaturesModel, OneHotModel, TargetEncoderModel,
             RankTransformModel, PowerTransformModel, InteractionsModel>;

/// The models of the wrappers, around type-erased ones, whose output has the type Y.
template <class Y>
constexpr auto list_wrapper_models() {
  using Any = AnyEstimator<Y>;
  if constexpr (std::same_as<Y, Vector>) {
    return TypeList<PipelineModel<AnyTransformer<Y>, Any, Y>, TunedModel<Any, AnyModel<Y>>,
                    ConformalModel<Any, Y>, TransformedResponseModel<Any, AnyModel<Y>>>{};
  } else if constexpr (std::same_as<Y, Labels>) {
    return TypeList<PipelineModel<AnyTransformer<Y>, Any, Y>, TunedModel<Any, AnyModel<Y>>,
                    ConformalModel<Any, Y>, CalibratedModel<Any>, BayesRuleModel<Any>,
                    SelfTrainedModel<Any>>{};
  } else {
    return TypeList<PipelineModel<AnyTransformer<Vector>, AnyTransformer<Vector>, Vector>,
                    ColumnTransformerModel<AnyTransformer<Vector>, AnyModel<Matrix>>>{};
  }
}

/// `Input` is the type of X that the model takes.
template <class M, class Input>
ModelReader make_model_reader() {
  return {M::saved_name, [](const Json& json, const ReadContext& context) {
            return erase_model<Input>([&] { return from_fields<M>(json, context); });
          }};
}

/// Adds a reader for each of the models whose output may have the type Y.
template <class Y, class... Models>
void add_model_readers(TypeList<Models...> /*models*/, std::vector<ModelReader>& readers) {
  const auto add = [&]<class M>(std::type_identity<M> /*model*/) {
    if constexpr (std::same_as<Y, Matrix> ? Transforms<M> : Predicts<M, Y>)
      readers.push_back(make_model_reader<M, SampleView>());
  };
  (add(std::type_identity<Models>{}), ...);
}

template <class Y>
struct ErasedReader<AnyModel<Y>> {
  static AnyModel<Y> read(const Json& json, const ReadContext& context) {
    std::vector<ModelReader> readers(context.user_readers.begin(), context.user_readers.end());
    add_model_readers<Y>(LeafModels{}, readers);
    add_model_readers<Y>(list_wrapper_models<Y>(), readers);
    const std::string type = json.is_object() ? json.value("type", "") : "";
    for (const ModelReader& reader : readers) {
      if (reader.saved_name != type) continue;
      std::shared_ptr<const ErasedModel> model = reader.read(json, context);
      if (has_output(model->get_members())) return AnyModel<Y>(std::move(model));
    }
    if (type == TableModel::saved_name)
      fail<InvalidInput>({"holds a TableModel; use load<TableModel>"});
    fail<InvalidInput>({"holds ", type.empty() ? "an unnamed type" : type,
                        ", which is not a built-in model ", get_kind_name(),
                        "; name a model of your own as in load<TableModel, YourModel>"});
  }

 private:
  static bool has_output(const ModelMembers& members) {
    if constexpr (std::same_as<Y, Matrix>) return members.transforms;
    return std::same_as<Y, Labels> ? members.predicts_labels : members.predicts_values;
  }

  static const char* get_kind_name() {
    if constexpr (std::same_as<Y, Matrix>) return "of a transformer";
    return std::same_as<Y, Labels> ? "of a classifier" : "of a regressor";
  }
};

}  // namespace statlearn::detail
