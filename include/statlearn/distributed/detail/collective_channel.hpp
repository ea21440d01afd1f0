#pragma once

#include <exception>
#include <limits>
#include <mpi.h>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/function_ref.hpp>

// Every exchange between ranks is the same reduction of messages. A rank that fails sends its error
// instead of its next message, whichever that would have been. So no rank waits for one that has
// failed.

namespace statlearn::detail {

/// The exchanges of one call.
class CollectiveChannel {
 public:
  /// The first byte of a message. Ranks that send different kinds are in different calls.
  enum class Kind : char {
    finished,
    tasks,
    sums,
    moments,
    other,
    invalid_input,
    fit_error,
    cancelled,
    closed  ///< A rank has destroyed its Ranks, and takes part in no later exchange.
  };

  /// `is_closed` lives as long as the communicator.
  CollectiveChannel(MPI_Comm ranks, bool& is_closed) : ranks_(ranks), is_closed_(&is_closed) {
    MPI_Comm_rank(ranks, &rank_);
    MPI_Comm_size(ranks, &size_);
  }

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  using Merge = FunctionRef<void(std::string& earlier, std::string_view later)>;

  /// Merges all the ranks' bytes in their order, up a binomial tree, and gives every rank the
  /// result.
  std::string reduce(Kind kind, std::string bytes, Merge merge) {
    if (failure_) std::rethrow_exception(failure_);
    if (*is_closed_) fail<FitError>({"another rank has destroyed its Ranks"});
    Message local{kind, std::move(bytes)};
    for (int step = 1; step < size_; step *= 2) {
      if (rank_ % (2 * step) != 0) {
        transfer(local, [&](void* data, int count) {
          MPI_Send(data, count, MPI_BYTE, rank_ - step, 0, ranks_);
        });
        break;
      }
      if (rank_ + step >= size_) continue;
      Message received;
      transfer(received, [&](void* data, int count) {
        MPI_Recv(data, count, MPI_BYTE, rank_ + step, 0, ranks_, MPI_STATUS_IGNORE);
      });
      combine(local, std::move(received), merge);
    }
    transfer(local, [&](void* data, int count) { MPI_Bcast(data, count, MPI_BYTE, 0, ranks_); });
    if (!local.is_error()) return std::move(local.bytes);
    if (local.kind == Kind::invalid_input)
      failure_ = std::make_exception_ptr(InvalidInput(local.bytes));
    *is_closed_ = local.kind == Kind::closed;
    if (local.kind == Kind::fit_error || *is_closed_)
      failure_ = std::make_exception_ptr(FitError(local.bytes));
    if (local.kind == Kind::cancelled) failure_ = std::make_exception_ptr(Cancelled());
    std::rethrow_exception(failure_);
  }

  /// The last exchange. Ranks that are in another call throw there, and do not wait for this one.
  void close() noexcept {
    try {
      reduce(Kind::closed, join({"rank ", rank_, " has destroyed its Ranks"}),
             [](std::string& /*earlier*/, std::string_view /*later*/) {});
    } catch (...) {  // NOLINT(bugprone-empty-catch): this exchange always ends in that error.
    }
  }

  /// Runs work() on every rank. If it throws on any, all throw the error of the lowest such rank.
  void run_collectively(FunctionRef<void()> work) {
    Message outcome{Kind::finished};
    try {
      work();
    } catch (...) {
      outcome = encode_current_exception();
    }
    reduce(outcome.kind, std::move(outcome.bytes),
           [](std::string& /*earlier*/, std::string_view /*later*/) {});
  }

 private:
  struct Message {
    Kind kind = Kind::finished;
    std::string bytes = {};

    [[nodiscard]] bool is_error() const { return kind >= Kind::invalid_input; }
  };

  /// Sends or receives a message, in pieces that an int can count.
  static void transfer(Message& message, FunctionRef<void(void*, int)> move) {
    Index head[] = {static_cast<Index>(message.kind), std::ssize(message.bytes)};
    move(head, sizeof head);
    message.kind = static_cast<Kind>(head[0]);
    message.bytes.resize(head[1]);
    constexpr Index piece = Index{1} << 30;
    for (Index first = 0; first < head[1]; first += piece)
      move(message.bytes.data() + first, static_cast<int>(std::min(piece, head[1] - first)));
  }

  void combine(Message& local, Message received, Merge merge) const {
    if (local.is_error() && received.kind != Kind::closed) return;
    try {
      if (received.is_error()) {
        local = std::move(received);
      } else if (received.kind != local.kind) {
        fail<InvalidInput>({"the ranks are not all making the same call"});
      } else {
        merge(local.bytes, received.bytes);
      }
    } catch (...) {
      local = encode_current_exception(false);
    }
  }

  /// Call in a catch block. An exception that is not the library's becomes a FitError.
  [[nodiscard]] Message encode_current_exception(bool names_rank = true) const {
    const std::string prefix = names_rank ? join({"rank ", rank_, ": "}) : "";
    try {
      throw;
    } catch (const InvalidInput& error) {
      return {Kind::invalid_input, prefix + error.what()};
    } catch (const Cancelled&) {
      return {Kind::cancelled};
    } catch (const std::exception& error) {
      return {Kind::fit_error, prefix + error.what()};
    } catch (...) {
      return {Kind::fit_error, prefix + "an exception of unknown type"};
    }
  }

  MPI_Comm ranks_;
  bool* is_closed_;
  int rank_ = 0;
  int size_ = 1;
  std::exception_ptr failure_;  ///< Once set, it is set on all the ranks.
};

}  // namespace statlearn::detail
