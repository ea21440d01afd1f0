#pragma once

#include <memory>
#include <utility>

namespace statlearn::detail {

template <class Evaluator, class Fit>
std::shared_ptr<const Evaluator> make_evaluator(Fit fit) {
  return std::make_shared<const Evaluator>(std::move(fit));
}

/// An evaluator with a search index, which the copies of a model share. It converts from the saved
/// fit, so the index is built by the caller of a model's constructor, and only compiled there.
template <class Evaluator, class Fit>
class SharedEvaluator {
 public:
  SharedEvaluator(Fit fit) : evaluator_(make_evaluator<Evaluator>(std::move(fit))) {}

  const Evaluator& operator*() const { return *evaluator_; }
  const Evaluator* operator->() const { return evaluator_.get(); }

 private:
  std::shared_ptr<const Evaluator> evaluator_;
};

}  // namespace statlearn::detail
