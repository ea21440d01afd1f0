#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/l1_losses.hpp>
#include <statlearn/linear/detail/linear_shortcut.hpp>
#include <statlearn/linear/logistic.hpp>

// Paths of the elastic net, and fits and held-out predictions from them.

namespace statlearn::detail {

/// From the least lambda that makes every slope zero, the decreasing penalties to fit.
using ChooseLambdas = FunctionRef<std::vector<double>(double highest)>;

template <class = void>
L1Penalty make_l1_penalty(const LinearSolver<>& solver) {
  L1Penalty penalty{solver.options().alpha, solver.centre().count, solver.penalty(1)};
  for (Index j = 0; j < solver.columns(); ++j) penalty.units[j] = std::sqrt(penalty.units[j]);
  return penalty;
}

/// The path from X'X alone.
template <class = void>
Affine fit_gram_path(const LinearSolver<>& solver, const L1Penalty& penalty, ChooseLambdas choose) {
  const Index p = solver.columns();
  const PaddedMatrix G = to_padded_matrix(solver.gram());
  for (Index j = 0; j < p; ++j) {
    if (solver.scale().length[j] == 0) G(j, j) = 0;  // This excludes it.
  }
  const double highest = compute_max_lambda(penalty, solver.scale().length, solver.cross().data());
  const PenaltySchedule schedule(choose(highest), highest);
  L1Solver<> l1_solver;
  Vector slopes = Vector::Zero(p);
  Vector l1(p);
  Vector l2(p);
  std::vector<PathPoint> points;
  for (Index index = 0; index < std::ssize(schedule.lambdas); ++index) {
    for (Index j = 0; j < p; ++j) {
      l1[j] = penalty.l1(schedule.lambdas[index], j);
      l2[j] = penalty.l2(schedule.lambdas[index], j);
    }
    l1_solver.solve(
        solver.options().caller_name,
        {G, solver.cross().data(), l1.data(), l2.data(), std::sqrt(solver.total_squares()[0])},
        slopes);
    if (index == schedule.requested_indices[points.size()])
      points.push_back({slopes, solver.centre()[p]});
  }
  return make_path_map(points, make_sequence(0, p), solver.centre(), p);
}

template <class Loss>
Affine fit_screened_path(Loss& loss, WorkingColumns<>& working, const LinearSolver<>& solver,
                         const L1Penalty& penalty, ChooseLambdas choose) {
  ScreenedPath<Loss> path(loss, working, penalty, solver.scale().length);
  const std::vector<PathPoint> points = path.run(choose(path.highest()));
  return make_path_map(points, working.columns(), working.centre(), solver.columns());
}

/// The fits for squared error, as a map with an output for each.
template <class = void>
[[gnu::noinline]] Affine fit_squared_path(const LinearSolver<>& solver, ChooseLambdas choose) {
  const L1Penalty penalty = make_l1_penalty(solver);
  if (!solver.is_wide()) return fit_gram_path(solver, penalty, choose);
  WorkingColumns<> working(solver.options().caller_name, solver.observations().X, solver.centre(),
                           solver.scale().length);
  SquaredL1Loss<> loss(solver, working, penalty);
  return fit_screened_path(loss, working, solver, penalty, choose);
}

/// The log odds of the second of two classes. With one class there is nothing to fit.
template <class = void>
[[gnu::noinline]] Affine fit_logistic_path(const LinearOptions& options, const SampleView& X,
                                           const ClassCoding& coding, ChooseLambdas choose) {
  if (coding.classes.size() > 2) {
    fail<InvalidInput>({options.caller_name, ": the logistic loss takes two classes, got ",
                        coding.classes.size(),
                        "; use Logistic for more, or pass y.cast<double>() for regression"});
  }
  const auto rows = [&] { return Observations{X}; };
  const LinearSolver<> solver(
      options, compute_moments(options.caller_name, rows(), {X.cols(), 1, Scatter::diagonal}),
      X.cols(), rows);
  if (coding.classes.size() == 1)
    return make_path_map(std::vector<PathPoint>(choose(0).size()), {}, solver.centre(), X.cols());
  const L1Penalty penalty = make_l1_penalty(solver);
  const Likelihood<> likelihood = make_class_likelihood(coding, X);
  Mean centre = solver.centre();
  if (options.intercept) centre.origin = find_central_row(X, centre.count);
  std::fill_n(centre.offset.data(), X.cols(), 0.0);
  WorkingColumns<> working(options.caller_name, X, centre, solver.scale().length);
  LogisticL1Loss<> loss(options, likelihood, working, penalty);
  return fit_screened_path(loss, working, solver, penalty, choose);
}

/// The columns whose slope is not zero.
inline std::vector<Index> find_support(const Affine& map) {
  std::vector<Index> columns;
  for (Index j = 0; j < map.slopes.rows(); ++j) {
    if (map.slopes(j, 0) != 0) columns.push_back(j);
  }
  return columns;
}

/// The degrees of freedom of ridge on the columns in the fit (Zou, Hastie and Tibshirani 2007),
/// which for the lasso is their number. X has the weights of the last Newton step.
template <class = void>
double compute_l1_freedom(const LinearOptions& options, const SampleView& X, Rows support,
                          double ridge) {
  const double constant = options.intercept ? 1 : 0;
  if (ridge == 0 || support.empty()) return constant + static_cast<double>(support.size());
  const Matrix any_response = to_matrix(PaddedMatrix::zero(X.rows(), 1));
  return fit_linear({options.caller_name, options.intercept},
                    {ColumnSubset(X, support), make_view(any_response)}, ridge)
      .degrees_of_freedom;
}

/// The same from X'X, as the number of columns less ridge trace (X'X + ridge I)^-1, where that is
/// accurate. It saves a copy of those columns.
template <class = void>
std::optional<double> compute_gram_freedom(const LinearSolver<>& solver, Rows support,
                                           double ridge) {
  if (solver.is_wide() || ridge == 0 || support.empty()) return std::nullopt;
  const Index size = std::ssize(support);
  const Matrix& all = solver.gram();
  Matrix gram(size, size);
  ColumnScale scale(size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) gram(i, j) = all(support[i], support[j]);
    scale.set(j, gram(j, j) += ridge, 0);
  }
  const ColumnBasis basis = compute_cholesky_basis(gram, scale);
  if (basis.rank() < size || basis.condition > well_conditioned) return std::nullopt;
  return static_cast<double>(size + (solver.has_intercept() ? 1 : 0)) -
         ridge * basis.root.squaredNorm();
}

template <class = void>
[[gnu::noinline]] LinearFit fit_squared_l1(const LinearOptions& options, const SampleView& X,
                                           const Vector& y, double lambda) {
  return with_solver(options, {X, make_view(y)}, [&](LinearSolver<>& solver) {
    const double ridge = solver.centre().count * lambda * (1 - options.alpha);
    if (lambda * options.alpha == 0) {
      LinearFit fit = solver.solve(ridge, true);
      fit.rank = solver.rank();
      return fit;
    }
    LinearFit fit = solver.make_fit(
        fit_squared_path(solver, [&](double /*highest*/) { return std::vector{lambda}; }).slopes);
    const auto fitted = evaluate<Vector>(options.caller_name, fit.map, X);
    fit.rss[0] = 0;
    for (Index i = 0; i < y.size(); ++i) fit.rss[0] += X.weight(i) * square(y[i] - fitted[i]);
    const std::vector<Index> support = find_support(fit.map);
    fit.rank = std::ssize(support);
    const std::optional<double> freedom = compute_gram_freedom(solver, support, ridge);
    fit.degrees_of_freedom = freedom ? *freedom : compute_l1_freedom(options, X, support, ridge);
    return fit;
  });
}

/// For lambda alpha > 0.
template <class = void>
[[gnu::noinline]] GlmFit fit_logistic_l1(const LinearOptions& options, const SampleView& X,
                                         const ClassCoding& coding, double lambda) {
  GlmFit fit{fit_logistic_path(options, X, coding,
                               [&](double /*highest*/) { return std::vector{lambda}; })};
  if (coding.classes.size() == 1) return fit;
  auto curvatures = evaluate<Vector>(options.caller_name, fit.map, X);
  for (Index i = 0; i < X.rows(); ++i) {
    const double eta = curvatures[i];
    fit.deviance += 2 * X.weight(i) * logistic_loss(coding.codes[i] == 1 ? eta : -eta);
    curvatures[i] = X.weight(i) * std::max(inverse_link(Link::logit, eta).slope, 1e-30);
  }
  SampleView reweighted = X;
  reweighted.weights = curvatures.data();
  fit.degrees_of_freedom =
      compute_l1_freedom(options, reweighted, find_support(fit.map),
                         compute_total_weight(X) * lambda * (1 - options.alpha));
  return fit;
}

/// The same outputs, last first.
template <class = void>
Affine reverse_outputs(Affine map) {
  map.slopes.rowwise().reverseInPlace();
  map.level.reverseInPlace();
  return map;
}

inline std::vector<double> list_decreasing_lambdas(std::span<const Penalty> penalties) {
  std::vector<double> lambdas(penalties.size());
  for (std::size_t k = 0; k < lambdas.size(); ++k)
    lambdas[k] = penalties[lambdas.size() - 1 - k].lambda;
  return lambdas;
}

/// All the positive penalties from one path.
template <class = void>
PathSegment fit_l1_segment(LinearSolver<>& solver, std::span<const Penalty> penalties) {
  if (penalties[0].lambda == 0) return fit_single_segment(solver, penalties, false);
  return {penalties, reverse_outputs(fit_squared_path(solver, [&](double /*highest*/) {
            return list_decreasing_lambdas(penalties);
          }))};
}

/// Held-out probabilities for positive, increasing penalties, from one path for each split.
template <class = void>
void run_logistic_l1_shortcut(const LinearOptions& options, std::span<const Penalty> penalties,
                              const CrossValidationTask<Labels>& task,
                              PredictionSink<Labels>& sink) {
  for_each_split(
      task.splits, 1, sink, [&](Index /*item*/, Index split, PredictionSink<Labels>& part) {
        const Split rows = task.splits.at(split);
        const ClassCoding coding = encode_classes(select_entries(task.response, rows.train));
        const Matrix log_odds = part.with_error_context(-1, split, [&] {
          const Affine map = fit_logistic_path(
              options, OwningSampleView(task.features, rows.train), coding,
              [&](double /*highest*/) { return list_decreasing_lambdas(penalties); });
          return evaluate<Matrix>(options.caller_name, reverse_outputs(map),
                                  OwningSampleView(task.features, rows.test));
        });
        for (Index c = 0; c < log_odds.cols(); ++c) {
          part.add(make_class_predictions(coding.classes, log_odds.col(c))
                       .batch(rows.test, penalties[c].candidate, split));
        }
      });
}

STATLEARN_PRECOMPILED(LinearFit fit_squared_l1<>(const LinearOptions&, const SampleView&,
                                                 const Vector&, double));
STATLEARN_PRECOMPILED(GlmFit fit_logistic_l1<>(const LinearOptions&, const SampleView&,
                                               const ClassCoding&, double));

}  // namespace statlearn::detail
