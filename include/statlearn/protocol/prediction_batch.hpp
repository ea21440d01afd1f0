#pragma once

#include <span>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/errors.hpp>
#include <statlearn/data/sample_view.hpp>

namespace statlearn {

/// One candidate's predictions for some held-out rows.
template <class Y>
struct PredictionBatch {
  Index candidate = 0;  ///< Candidate::id.
  Index split = 0;      ///< -1 for rows that were each left out alone.
  std::span<const Index> rows = {};

  /// One for each of `rows`. A classifier that predicts its most probable class may leave it null.
  const typename Y::Scalar* predictions = nullptr;

  // If the sink needs probabilities: a row for each of `rows`, and a column for each of `classes`.
  const Labels* classes = nullptr;
  const Matrix* probabilities = nullptr;
};

namespace detail {

/// Checks that a user's model gave one result for each row.
inline void check_count(const char* what, Index actual, Index rows) {
  if (actual != rows) fail<FitError>({what, " gave ", actual, " rows for ", rows});
}

inline void check_probabilities(const Matrix& probabilities, Index rows, Index classes) {
  check_count("probabilities", probabilities.rows(), rows);
  if (probabilities.cols() == classes) return;
  fail<FitError>(
      {"probabilities gave ", probabilities.cols(), " columns for ", classes, " classes"});
}

/// The entries of a batch at some positions.
template <class Y>
class BatchSubset : public PredictionBatch<Y> {
 public:
  BatchSubset(const PredictionBatch<Y>& whole, Rows positions) : PredictionBatch<Y>(whole) {
    for (const Index i : positions) {
      rows_.push_back(whole.rows[i]);
      if (whole.predictions != nullptr) predictions_.push_back(whole.predictions[i]);
    }
    this->rows = rows_;
    if (whole.predictions != nullptr) this->predictions = predictions_.data();
    if (whole.probabilities == nullptr || whole.probabilities->rows() != std::ssize(whole.rows))
      return;
    probabilities_ = to_matrix(OwningSampleView(make_view(*whole.probabilities), positions));
    this->probabilities = &probabilities_;
  }

  BatchSubset(const BatchSubset&) = delete;
  BatchSubset& operator=(const BatchSubset&) = delete;
  ~BatchSubset() = default;

 private:
  std::vector<Index> rows_;
  std::vector<typename Y::Scalar> predictions_;
  Matrix probabilities_;
};

/// What a model says of some rows.
template <class Y>
struct Predictions {
  Y values = {};
  Labels classes = {};
  Matrix probabilities = {};

  template <class Model, class Data>
  void make(const Model& model, const Data& X, [[maybe_unused]] bool with_probabilities) {
    const auto& predicted = model.predict(X);
    if (predicted.size() != predicted.rows() && X.rows() == predicted.rows()) {
      fail<InvalidInput>(
          {"predict gave ", predicted.cols(), " columns, and this takes one response at a time"});
    }
    values = predicted.template cast<typename Y::Scalar>();
    check_count("predict", values.size(), X.rows());
    if constexpr (GivesProbabilities<Model>) {
      if (!with_probabilities) return;
      classes = model.classes().template cast<int>();
      probabilities = model.probabilities(X).template cast<double>();
      check_probabilities(probabilities, X.rows(), classes.size());
    }
  }

  [[nodiscard]] PredictionBatch<Y> batch(Rows rows, Index candidate = 0, Index split = 0) const {
    return {candidate, split, rows, values.data(), &classes, &probabilities};
  }
};

}  // namespace detail
}  // namespace statlearn
