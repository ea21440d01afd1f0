#pragma once

#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/lasso_fit.hpp>
#include <statlearn/linear/logistic.hpp>
#include <statlearn/protocol/penalty_grid.hpp>

namespace statlearn::detail {

/// Returns the penalties, and unless `fit` is false their fits.
template <class Y>
std::pair<std::vector<double>, Affine> find_path(LinearOptions linear, const SampleView& X,
                                                 const Y& y, const PathOptions& options, bool fit) {
  const std::string_view caller_name = linear.caller_name;
  check_at_least(caller_name, "count", options.count, 1);
  check_memory(caller_name, "the path", fit ? X.cols() + 2 : 4, options.count);
  check_proportion(caller_name, "ratio", options.ratio);
  check_proportion(caller_name, "alpha", linear.alpha);
  linear.standardized = options.standardize;
  if (options.standardize && !linear.intercept)
    fail<InvalidInput>({caller_name, ": standardize needs an intercept"});
  const double default_ratio = X.cols() > X.rows() ? 1e-2 : 1e-4;
  const double ratio = options.ratio > 0 ? options.ratio : default_ratio;
  std::vector<double> lambdas(options.count);
  const auto choose = [&](double highest) {
    for (Index k = 0; k < options.count; ++k) {
      const double fraction =
          static_cast<double>(k) / static_cast<double>(std::max<Index>(options.count - 1, 1));
      lambdas[k] = (highest > 0 ? highest : 1) * std::pow(ratio, fraction);
    }
    return fit ? lambdas : std::vector<double>();
  };
  Affine map;
  if constexpr (std::same_as<Y, Labels>) {
    map = fit_logistic_path(linear, X, encode_classes(y), choose);
  } else if (fit) {
    map = with_solver(linear, {X, make_view(y)},
                      [&](const auto& solver) { return fit_squared_path(solver, choose); });
  } else {
    const auto rows = [&] { return Observations{X, make_view(y)}; };
    fit_squared_path(
        LinearSolver<>(linear,
                       compute_moments(caller_name, rows(), {X.cols() + 1, 1, Scatter::diagonal}),
                       X.cols(), rows),
        choose);
  }
  return {std::move(lambdas), std::move(map)};
}

STATLEARN_PRECOMPILED(std::pair<std::vector<double>, Affine> find_path(
    LinearOptions, const SampleView&, const Vector&, const PathOptions&, bool));
STATLEARN_PRECOMPILED(std::pair<std::vector<double>, Affine> find_path(
    LinearOptions, const SampleView&, const Labels&, const PathOptions&, bool));

/// The traits of Lasso and ElasticNet, which add get_alpha.
template <class E>
struct ElasticNetTraits : ViewEstimatorTraits<Vector, Labels> {
  static constexpr Capabilities capabilities{
      .weights = true, .moments = true, .shortcut = any_task};

  template <class Y>
  using Model = std::conditional_t<std::same_as<Y, Labels>, LogisticModel, LinearModel>;

  static LinearOptions get_linear_options(const E& net,
                                          std::string_view caller_name = estimator_name<E>) {
    return {.caller_name = caller_name,
            .intercept = net.intercept,
            .alpha = EstimatorTraits<E>::get_alpha(net)};
  }

  static void validate_options(const E& net, const FitContext& context) {
    check_non_negative(context.caller_name, "lambda", net.lambda);
    check_proportion(context.caller_name, "alpha", get_linear_options(net).alpha);
  }

  static bool has_intercept(const E& net) { return net.intercept; }

  template <class Y>
  static Model<Y> fit(const E& net, const DatasetView<Y>& dataset, const FitContext& context) {
    const SampleView& X = dataset.features;
    const LinearOptions options = get_linear_options(net);
    if constexpr (std::same_as<Y, Labels>) {
      if (net.lambda * options.alpha == 0) {
        return fit_dataset(Logistic{get_ridge_penalty(net, X), net.intercept}, dataset, context);
      }
      const ClassCoding coding = encode_classes(dataset.response);
      return {coding.classes, fit_logistic_l1(options, X, coding, net.lambda)};
    } else {
      return LinearModel(fit_squared_l1(options, X, dataset.response, net.lambda));
    }
  }

  /// One path for each split and each alpha.
  template <class Y>
  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    const auto groups = group_candidates(candidates, [](const E& a, const E& b) {
      return get_linear_options(a).alpha == get_linear_options(b).alpha &&
             a.intercept == b.intercept;
    });
    return run_shortcut_by_group(groups, task, sink, [&](const Candidates<E>& group) {
      return predict_along_path(group, task, sink);
    });
  }

  template <class Y>
  static Predictions<Y> approximate_left_out(const E& net, const DatasetView<Y>& dataset,
                                             const FitContext& context) {
    const SampleView& X = dataset.features;
    const LinearOptions options = get_linear_options(net);
    const DesignOptions design{options.caller_name, net.intercept, get_ridge_penalty(net, X)};
    const auto take_step = [&](const Likelihood<>& likelihood, const Affine& map) {
      return compute_left_out_step(design, ColumnSubset(X, find_support(map)), likelihood,
                                   evaluate<Matrix>(options.caller_name, map, X));
    };
    if constexpr (std::same_as<Y, Labels>) {
      if (net.lambda * options.alpha == 0) {
        return EstimatorTraits<Logistic>::approximate_left_out({design.ridge, net.intercept},
                                                               dataset, context);
      }
      const ClassCoding coding = encode_classes(dataset.response);
      const Affine map = fit_logistic_l1(options, X, coding, net.lambda).map;
      return make_class_predictions(coding.classes,
                                    take_step(make_class_likelihood(coding, X), map));
    } else {
      const Affine map = fit_squared_l1(options, X, dataset.response, net.lambda).map;
      return {take_step({.y = dataset.response, .weights = X.weights}, map)};
    }
  }

  template <class Y>
  static std::vector<E> make_penalty_grid(const E& net, const DatasetView<Y>& dataset,
                                          const PathOptions& options, const FitContext& context) {
    const auto path = find_path(get_linear_options(net, context.caller_name), dataset.features,
                                dataset.response, options, false);
    std::vector<E> candidates;
    for (const double lambda : path.first) candidates.emplace_back(net).lambda = lambda;
    return candidates;
  }

 private:
  /// The lambda of Ridge or Logistic that the squared part of the penalty amounts to.
  static double get_ridge_penalty(const E& net, const SampleView& X) {
    return compute_total_weight(X) * net.lambda * (1 - get_linear_options(net).alpha);
  }

  template <class Y>
  static bool predict_along_path(const Candidates<E>& group, const CrossValidationTask<Y>& task,
                                 PredictionSink<Y>& sink) {
    LinearOptions options = get_linear_options(group[0].estimator);
    if (options.alpha == 0) return false;
    std::vector<Penalty> penalties;
    for (const Candidate<E>& candidate : group) {
      insert_penalty(penalties, {candidate.id, candidate.estimator.lambda});
    }
    if constexpr (std::same_as<Y, Labels>) {
      options.standardized = task.pending_transform == PendingTransform::standardization;
      const bool applies = task.pending_transform == PendingTransform::none ||
                           (options.standardized && options.intercept);
      if (!applies || penalties[0].lambda == 0) return false;
      run_logistic_l1_shortcut(options, penalties, task, sink);
      return true;
    } else {
      const auto segment = [](auto& solver, auto remaining) {
        return fit_l1_segment(solver, remaining);
      };
      const Observations data{task.features, make_view(task.response)};
      return try_linear_shortcut<Y>({task, data, options, penalties, nullptr, emit_fitted, segment},
                                    sink);
    }
  }
};

template <class E>
concept LassoFamily = std::derived_from<EstimatorTraits<E>, ElasticNetTraits<E>>;

}  // namespace statlearn::detail
