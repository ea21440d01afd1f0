#pragma once

#include <statlearn/catalog/detail/option_reader.hpp>

// Estimators from JSON. Each wrapper is instantiated once, around the type-erased estimators.

namespace statlearn::detail {

template <class... Losses>
auto declare_loss(TypeList<Losses...>) -> OneOf<LossByResponse, Losses...>;

template <class Y>
class EstimatorReader {
  using Node = JsonNode<>;
  using Options = OptionReader<Y>;
  using Types = BuiltInTypes<Y>;
  using Any = AnyEstimator<Y>;
  using Step = AnyTransformer<Y>;
  using Loss = decltype(declare_loss(typename Types::Losses{}));
  using OtherResponse = std::conditional_t<std::same_as<Y, Labels>, Vector, Labels>;

 public:
  static Any read_estimator(const Node& node) {
    const std::string type = node.get_type();
    if (type == "pipeline") return read_pipeline<Any>(node, &read_estimator);
    if (type == "tuned") return read_tuned(node);
    if (type == "conformal") return read_conformal(node);
    if constexpr (std::same_as<Y, Labels>) {
      if (type == "calibrated") return read_calibrated(node);
      if (type == "bayes_rule") return read_bayes_rule(node);
    } else {
      if (type == "transformed_response") return read_transformed_response(node);
    }
    check_estimator_kind(node.get_member("type"));
    return Options::template read_one_of<Any>(typename Types::Estimators{}, node,
                                              join({"a ", Types::kind}), list_wrapper_names<Y>());
  }

 private:
  template <class Response>
  static std::vector<std::string> list_wrapper_names() {
    if constexpr (std::same_as<Response, Labels>)
      return {"pipeline", "tuned", "conformal", "calibrated", "bayes_rule"};
    return {"pipeline", "tuned", "conformal", "transformed_response"};
  }

  /// Throws for a built-in type that is not an estimator of Y.
  static void check_estimator_kind(const Node& node) {
    const std::string type = node.get_string();
    const auto is_in = [&](const std::vector<std::string>& names) {
      return std::find(names.begin(), names.end(), type) != names.end();
    };
    using Other = BuiltInTypes<OtherResponse>;
    if (is_in(list_type_names(typename Types::Estimators{}))) return;
    if (is_in(list_type_names(typename Other::Estimators{})) ||
        is_in(list_wrapper_names<OtherResponse>())) {
      node.throw_error(
          {type, " is a ", Other::kind, ", not a ", Types::kind, "; use parse_", Other::kind});
    }
    if (is_in(list_type_names(BuiltInSteps{})) || type == "ColumnTransformer")
      node.throw_error(
          {type, " is a transformer; put it before a ", Types::kind, " in a pipeline"});
    if (is_in({"weighted", "self_training"}))
      node.throw_error({"JSON cannot express the data that ", type, " holds; apply it in C++"});
  }

  static Step read_step(const Node& node) {
    const std::string type = node.get_type();
    if (type == "pipeline") return read_pipeline<Step>(node, &read_step);
    if (type == "ColumnTransformer") {
      node.check_keys(type, {"step", "columns"});
      ColumnTransformer<Step> wrapper{read_step(node.get_member("step"))};
      Options::read_value(node.get_member("columns"), wrapper.columns);
      return wrapper;
    }
    return Options::template read_one_of<Step>(BuiltInSteps{}, node, "a transformer",
                                               {"pipeline", "ColumnTransformer"});
  }

  template <class Last>
  static Last read_pipeline(const Node& node, Last (*read_last)(const Node&)) {
    node.check_keys("pipeline", {"steps"});
    const Node list = node.get_member("steps");
    std::vector<Node> steps = list.get_elements();
    if (steps.size() < 2) list.throw_error({"expected at least 2 steps, got ", steps.size()});
    // A pipeline nests once for each step, and is fitted by recursion.
    for (std::size_t s = 0; s < steps.size(); ++s) {
      steps[s].depth += s;
      if (steps[s].depth > max_nesting_depth)
        steps[s].throw_error({"steps exceed the nesting limit of ", max_nesting_depth});
    }
    std::vector<Step> transformers;
    for (std::size_t s = 0; s + 1 < steps.size(); ++s) transformers.push_back(read_step(steps[s]));
    Last rest = read_last(steps.back());
    for (; !transformers.empty(); transformers.pop_back())
      rest = Pipeline<Step, Last>{transformers.back(), rest};
    return rest;
  }

  static Any read_tuned(const Node& node) {
    node.check_keys("tuned", {"candidates", "splitter", "loss"});
    const Node list = node.get_member("candidates");
    std::vector<Any> candidates;
    for (const Node& element : list.get_elements()) candidates.push_back(read_estimator(element));
    if (candidates.empty()) list.throw_error({"expected at least 1 candidate, got 0"});
    return tuned(std::move(candidates), Options::read_splitter(node.get_member("splitter")),
                 node.has_member("loss") ? read_loss(node.get_member("loss")) : Loss{});
  }

  /// A name alone stands for {"type": name}.
  static Loss read_loss(const Node& node) {
    const Json object = node.json->is_string() ? Json::object({{"type", *node.json}}) : *node.json;
    return Options::template read_one_of<Loss>(typename Types::Losses{}, {&object, node.path},
                                               join({"a loss for a ", Types::kind}));
  }

  static Any read_conformal(const Node& node) {
    node.check_keys("conformal", {"estimator", "splitter"});
    const Any estimator = read_estimator(node.get_member("estimator"));
    return conformal(estimator, Options::read_splitter(node.get_member("splitter")));
  }

  static Any read_calibrated(const Node& node) {
    node.check_keys("calibrated", {"classifier", "splitter"});
    const Any classifier = read_estimator(node.get_member("classifier"));
    return calibrated(classifier, node.has_member("splitter")
                                      ? Options::read_splitter(node.get_member("splitter"))
                                      : typename Options::Splitter{default_calibration_splitter});
  }

  static Any read_bayes_rule(const Node& node) {
    node.check_keys("bayes_rule", {"classifier", "loss"});
    BayesRule<Any> rule{read_estimator(node.get_member("classifier")), {}};
    Options::read_value(node.get_member("loss"), rule.loss);
    validate_parsed(rule.loss, node.get_member("loss"));
    return rule;
  }

  static Any read_transformed_response(const Node& node) {
    node.check_keys("transformed_response", {"regressor", "options"});
    TransformedResponse<Any> wrapper{read_estimator(node.get_member("regressor"))};
    if (node.has_member("options"))
      Options::read_value(node.get_member("options"), wrapper.options);
    validate_parsed(wrapper, node);
    return wrapper;
  }
};

template <class Y, class Text>
AnyEstimator<Y> parse_estimator(const Text& text) {
  try {
    if constexpr (std::is_pointer_v<Text>) {
      if (text == nullptr) fail<InvalidInput>({"text is a null pointer"});
    }
    const Json json = parse_json(text);
    return EstimatorReader<Y>::read_estimator({&json});
  } catch (...) {
    rethrow_with_context(join({"parse_", BuiltInTypes<Y>::kind, ": "}));
  }
}

}  // namespace statlearn::detail
