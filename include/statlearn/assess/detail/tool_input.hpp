#pragma once

#include <statlearn/metrics/detail/row_loss.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// The arguments of a tool with the estimator's type erased, so that the tool's algorithm depends on
// the response type alone and can be precompiled.

namespace statlearn::detail {

/// An argument in the position of a loss that is neither a Run nor a tuple of losses.
template <class L>
concept OneLoss = !std::same_as<L, Run> && !requires { std::tuple_size<L>::value; };

template <class E, class Y, class S, class L>
consteval bool require_assessable() {
  if constexpr (!require_estimator<E, Y>() || !require_splitter<S, Y>() || !require_loss<L, Y>()) {
    return false;
  } else if constexpr (NeedsProbabilities<L>) {
    return require_probabilities<E>();
  } else {
    return true;
  }
}

/// A non-owning reference to Candidates of any type, whose ids count from 0.
template <class Y>
class CandidatesRef {
 public:
  template <class E>
  CandidatesRef(const Candidates<E>& candidates)
      : candidates_(&candidates),
        size_(std::ssize(candidates)),
        predict_([](const void* list, const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
          predict_held_out<E, Y>(*static_cast<const Candidates<E>*>(list), task, sink);
        }) {}

  [[nodiscard]] Index size() const { return size_; }

  /// Calls predict_held_out.
  void predict(const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) const {
    predict_(candidates_, task, sink);
  }

 private:
  const void* candidates_;
  Index size_;
  void (*predict_)(const void*, const CrossValidationTask<Y>&, PredictionSink<Y>&);
};

/// The candidates and the data that a tool assesses.
template <class Y>
struct ToolInput {
  std::string_view caller_name;
  CandidatesRef<Y> candidates;
  SampleView X;
  const Y& y;
};

template <class E, class Y>
struct ToolStorage {
  Candidates<E> stored_candidates;
  OwningSampleView stored_features;
  Y stored_response;
};

/// A ToolInput that validates and owns the arguments of a public call.
template <class E, class Y>
class OwningToolInput : private ToolStorage<E, Y>, public ToolInput<Y> {
 public:
  OwningToolInput(std::string_view name, Candidates<E> estimators, const Features auto& features,
                  const Response auto& truth)
      : ToolStorage<E, Y>{std::move(estimators), make_view(features), copy_response(name, truth)},
        ToolInput<Y>{name, this->stored_candidates, this->stored_features, this->stored_response} {
    check_shape(name, this->X, this->y.size());
    for (const Candidate<E>& candidate : this->stored_candidates) {
      check_row_count(name, candidate.estimator, this->y.size());
    }
  }

  OwningToolInput(const OwningToolInput&) = delete;
  OwningToolInput& operator=(const OwningToolInput&) = delete;
  ~OwningToolInput() = default;
};

}  // namespace statlearn::detail
