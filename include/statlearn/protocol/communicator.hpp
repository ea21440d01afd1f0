#pragma once

#include <memory>
#include <string_view>

#include <statlearn/core/function_ref.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/sample_view.hpp>
#include <statlearn/protocol/detail/binary_archive.hpp>

namespace statlearn::detail {

/// The processes that share one call; distributed/ has the only implementation. All of them make
/// the same calls to it, from the calling thread. If one has failed, the next call throws on all.
class Communicator {
 public:
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] virtual Index size() const = 0;

  /// Each does work(task, archive) for its share of the tasks. Then each calls take(task, archive,
  /// is_own) for all of them in order, to read what was written.
  virtual void distribute_tasks(Index count, FunctionRef<void(Index, BinaryArchive&)> work,
                                FunctionRef<void(Index, BinaryArchive&, bool)> take) = 0;

  // For fits in which each holds some of the rows.

  /// Replaces each value by its sum over all.
  virtual void all_reduce_sum(std::span<double> values) = 0;

  /// A few weighted rows that have the moments of all the rows, about their mean if `centred`.
  virtual std::shared_ptr<const SampleView> gather_pseudo_observations(std::string_view caller_name,
                                                                       const SampleView& X,
                                                                       bool centred) = 0;

  /// The values of the first that has any.
  virtual Vector broadcast_first_nonempty(const Vector& values) = 0;

  /// Recodes labels by the classes of all.
  virtual ClassCoding merge_classes(const ClassCoding& own) = 0;

 protected:
  ~Communicator() = default;
};

inline void all_reduce_sum(Communicator* communicator, double* values, Index count = 1) {
  if (communicator != nullptr) communicator->all_reduce_sum({values, values + count});
}

}  // namespace statlearn::detail
