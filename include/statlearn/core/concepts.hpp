#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include <statlearn/core/random.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn {

struct MatrixView;

namespace detail {

template <class Derived>
void accept_dense(const Eigen::DenseBase<Derived>&);

template <class T>
concept Dense = requires(const T& x) { accept_dense(x); };

template <class T>
concept View = std::derived_from<T, MatrixView>;

/// A std::vector, std::array or std::span of numbers. A string is not one.
template <class T>
concept NumberList = !Dense<T> && std::is_arithmetic_v<typename T::value_type> &&
                     !std::same_as<typename T::value_type, char> && requires(const T& list) {
                       { list.data() } -> std::convertible_to<const typename T::value_type*>;
                       list.size();
                     };

/// A NumberList as an Eigen column, without a copy. Anything else is returned as it is.
template <class T>
decltype(auto) as_column(const T& values) {
  if constexpr (NumberList<T>) {
    using Column = Eigen::Matrix<typename T::value_type, Eigen::Dynamic, 1>;
    return Eigen::Map<const Column>(values.data(), static_cast<Index>(values.size()));
  } else {
    return values;
  }
}

template <class T>
using ColumnOf = std::remove_cvref_t<decltype(as_column(std::declval<const T&>()))>;

}  // namespace detail

/// Any dense Eigen object or expression, with a row per observation. A std::vector, std::array or
/// std::span is one observation.
template <class T>
concept Features = detail::Dense<T> || detail::View<T> || detail::NumberList<T>;

/// A floating response means regression.
template <class T>
concept RealResponse = (detail::Dense<T> && std::floating_point<typename T::Scalar>) ||
                       (detail::NumberList<T> && std::floating_point<typename T::value_type>);

/// An integer response means classification.
template <class T>
concept LabelResponse = (detail::Dense<T> && std::integral<typename T::Scalar>) ||
                        (detail::NumberList<T> && std::integral<typename T::value_type>);

template <class T>
concept Response = RealResponse<T> || LabelResponse<T>;

/// How many observations each row counts for: any Eigen vector, std::vector or std::span of
/// numbers.
template <class T>
concept RowWeights = Response<T>;

namespace detail {

/// Vector or Labels, whichever holds a response of this type.
template <class T>
using ResponseOf = std::conditional_t<LabelResponse<T>, Labels, Vector>;

/// The same, or Matrix for a real response that may have several columns.
template <class T>
using ResponsesOf = std::conditional_t<RealResponse<T> && ColumnOf<T>::IsVectorAtCompileTime == 0,
                                       Matrix, ResponseOf<T>>;

/// For what a model or a population returns, which must be an Eigen type.
template <class T, class Y>
concept ResponseLike = Dense<std::remove_cvref_t<T>> && Response<std::remove_cvref_t<T>> &&
                       std::same_as<ResponseOf<std::remove_cvref_t<T>>, Y>;

template <class E, class Y>
concept Fits = requires(const E& estimator, const Matrix& X, const Y& y) { estimator.fit(X, y); };

template <class E, class Y>
concept FitsWeighted = requires(const E& estimator, const Matrix& X, const Y& y, const Vector& w) {
  estimator.fit(X, y, w);
};

template <class E>
concept FitsWithoutResponse = requires(const E& estimator, const Matrix& X) { estimator.fit(X); };

template <class E, class Y>
  requires Fits<E, Y>
auto declare_model() -> decltype(std::declval<const E&>().fit(std::declval<const Matrix&>(),
                                                              std::declval<const Y&>()));

template <FitsWithoutResponse E, class Y>
  requires(!Fits<E, Y>)
auto declare_model() -> decltype(std::declval<const E&>().fit(std::declval<const Matrix&>()));

template <class E, class Y>
using ModelFor = std::remove_cvref_t<decltype(declare_model<E, Y>())>;

template <class M>
concept HasPredict = requires(const M& model, const Matrix& X) { model.predict(X); };

template <class M>
using PredictionOf = typename std::remove_cvref_t<decltype(std::declval<const M&>().predict(
    std::declval<const Matrix&>()))>::PlainObject;

template <class M, class Y>
concept Predicts = requires(const M& model, const Matrix& X) {
  { model.predict(X) } -> ResponseLike<Y>;
};

template <class M>
concept GivesProbabilities = requires(const M& model, const Matrix& X) {
  { model.classes() } -> ResponseLike<Labels>;
  { model.probabilities(X) } -> ResponseLike<Vector>;
};

/// A column for each class, or for two classes one column that is larger for the second.
template <class M>
concept GivesDecisionValues = requires(const M& model, const Matrix& X) {
  { model.classes() } -> ResponseLike<Labels>;
  { model.decision_values(X) } -> ResponseLike<Vector>;
};

/// A type-erased model, and a wrapper around one, declare members that what they hold may lack.
/// They say which they have by has_probabilities() and has_decision_values().
template <class M>
bool has_probabilities([[maybe_unused]] const M& model) {
  if constexpr (requires { model.has_probabilities(); }) return model.has_probabilities();
  return GivesProbabilities<M>;
}

template <class M>
bool has_decision_values([[maybe_unused]] const M& model) {
  if constexpr (requires { model.has_decision_values(); }) return model.has_decision_values();
  return GivesDecisionValues<M>;
}

template <class M>
concept Transforms = requires(const M& model, const Matrix& X) {
  { model.transform(X) } -> ResponseLike<Vector>;
};

template <class M>
concept HasFreedom = requires(const M& model) { model.degrees_of_freedom(); } ||
                     requires(const M& model) { model.effective_parameters(); };

template <HasFreedom M>
double get_degrees_of_freedom(const M& model) {
  if constexpr (requires { model.degrees_of_freedom(); }) {
    return static_cast<double>(model.degrees_of_freedom());
  } else {
    return static_cast<double>(model.effective_parameters());
  }
}

template <class E, class Y>
concept EstimatorOf = Fits<E, Y> && Predicts<ModelFor<E, Y>, Y>;

template <class E>
concept Estimator = EstimatorOf<E, Vector> || EstimatorOf<E, Labels>;

template <class T>
concept Unsupervised = requires(const T& transformer, const Matrix& X) {
  { transformer.fit(X) } -> Transforms;
};

template <class T, class Y>
concept TransformerOf = Unsupervised<T> || (Fits<T, Y> && Transforms<ModelFor<T, Y>>);

template <class S, class Y>
concept SplitterOf = requires(const S& splitter, const Y& y) {
  { splitter.split(y).size() } -> std::convertible_to<Index>;
  { splitter.split(y)[0] } -> std::convertible_to<Split>;
};

template <class L>
concept NeedsProbabilities = requires { requires L::needs_probabilities; };

template <class L, class Y>
concept LossOf = (NeedsProbabilities<L> && std::same_as<Y, Labels> &&
                  std::is_invocable_r_v<double, const L&, Index, const Eigen::RowVectorXd&>) ||
                 (!NeedsProbabilities<L> &&
                  std::is_invocable_r_v<double, const L&, typename Y::Scalar, typename Y::Scalar>);

/// A sample is a pair, or has the members X and y.
template <class S, class Y>
concept SampleOf = (ResponseLike<decltype(S::X), Vector> && ResponseLike<decltype(S::y), Y>) ||
                   (ResponseLike<std::tuple_element_t<0, S>, Vector> &&
                    ResponseLike<std::tuple_element_t<1, S>, Y>);

template <class P, class Y>
concept Samples = requires(const P& population, Index n, Random& random) {
  { population.sample(n, random) } -> SampleOf<Y>;
};

/// The inputs of a new sample.
template <class P>
Matrix draw_inputs(const P& population, Index n, Random& random) {
  auto [X, y] = population.sample(n, random);
  return std::move(X);
}

template <class P>
concept KnowsMean = Samples<P, Vector> && requires(const P& population, const Matrix& X) {
  { population.mean(X) } -> ResponseLike<Vector>;
  { population.noise_variance(X) } -> ResponseLike<Vector>;
};

template <class P>
concept KnowsProbabilities = Samples<P, Labels> && requires(const P& population, const Matrix& X) {
  { population.probabilities(X) } -> ResponseLike<Vector>;
};

/// The classes of a population's columns of probabilities: its classes(), or else 0..K-1.
template <KnowsProbabilities P>
Labels get_population_classes(const P& population, Index count) {
  if constexpr (requires { population.classes(); }) {
    return population.classes();
  } else {
    return Labels::LinSpaced(count, 0, static_cast<int>(count) - 1);
  }
}

/// What holds a value per row offers subset(rows).
template <class T>
concept HasPerRowData = requires(const T& x, const std::vector<Index>& rows) {
  { x.subset(rows) } -> std::same_as<T>;
};

}  // namespace detail

/// e.fit(Matrix, Vector).predict(Matrix) gives a Vector.
template <class E>
concept Regressor = detail::EstimatorOf<E, Vector>;

/// e.fit(Matrix, Labels).predict(Matrix) gives Labels.
template <class E>
concept Classifier = detail::EstimatorOf<E, Labels>;

/// The type of the model that E fits. For an estimator of both kinds, Y chooses Vector or Labels.
template <class E, class Y = std::conditional_t<Classifier<E> && !Regressor<E>, Labels, Vector>>
using ModelOf = detail::ModelFor<E, Y>;

/// Its model also has classes(), sorted, and probabilities(X), with a column per class.
template <class E>
concept ProbabilisticClassifier = Classifier<E> && detail::GivesProbabilities<ModelOf<E, Labels>>;

/// t.fit(X).transform(X) or t.fit(X, y).transform(X) gives a Matrix.
template <class T>
concept Transformer = detail::TransformerOf<T, Vector> || detail::TransformerOf<T, Labels>;

/// s.split(y) gives an indexable range of Split.
template <class S>
concept Splitter = detail::SplitterOf<S, Vector> || detail::SplitterOf<S, Labels>;

/// loss(truth, predicted) gives a double for one row. With `needs_probabilities` it gets the true
/// class's column and the row of probabilities.
template <class L>
concept Loss = detail::LossOf<L, Vector> || detail::LossOf<L, Labels>;

/// A known truth: sample(n, random), with mean(X) and noise_variance(X), or probabilities(X).
template <class P>
concept Population = detail::KnowsMean<P> || detail::KnowsProbabilities<P>;

}  // namespace statlearn
