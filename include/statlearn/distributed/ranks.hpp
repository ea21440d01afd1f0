#pragma once

#include <exception>
#include <optional>

#include <statlearn/distributed/detail/mpi_communicator.hpp>

namespace statlearn {

/// The processes that mpirun started, or those of a communicator. Every one of them must make each
/// call that takes this, in the same order, from the thread that made it. Then each gets the same
/// result, or the same error.
class Ranks {
 public:
  /// Initializes MPI unless that has been done, and in that case the destructor finalizes it.
  explicit Ranks(MPI_Comm communicator = MPI_COMM_WORLD) {
    int is_finalized = 0;
    MPI_Finalized(&is_finalized);
    if (is_finalized != 0) {
      detail::fail<InvalidInput>({"Ranks: MPI has been finalized, and cannot be started again"});
    }
    if (is_abandoned_) {
      detail::fail<InvalidInput>(
          {"Ranks: an exception destroyed the Ranks that initialized MPI, so other ranks may be "
           "blocked; catch it within that object's scope, or call MPI_Init yourself"});
    }
    int is_running = 0;
    int provided = 0;
    MPI_Initialized(&is_running);
    owns_mpi_ = is_running == 0;
    if (owns_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(communicator,
                 &communicator_);  // Isolates the library's messages from the caller's.
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  }

  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;

  /// Waits for the other ranks' next call, which throws unless it is also this destructor. But if
  /// this object initialized MPI, then during stack unwinding it neither waits nor finalizes, and
  /// mpirun terminates the others when this process exits.
  ~Ranks() {
    int is_finalized = 0;
    MPI_Finalized(&is_finalized);
    if (is_finalized != 0) return;
    if (owns_mpi_ && std::uncaught_exceptions() > exceptions_before_) {
      is_abandoned_ = true;
      return;
    }
    open_channel().close();
    MPI_Comm_free(&communicator_);
    if (owns_mpi_) MPI_Finalize();
  }

  [[nodiscard]] Index rank() const { return open_channel().rank(); }
  [[nodiscard]] Index size() const { return open_channel().size(); }

  /// Returns work(). If it throws on any rank, it throws on all. Use it around steps of your own
  /// that may fail on some ranks only, such as reading their files. It must not itself call the
  /// other ranks.
  template <std::invocable Work>
  auto together(const Work& work) const {  // NOLINT(modernize-use-nodiscard): it may return void.
    return with_communicator([&](detail::MpiCommunicator& /*communicator*/) { return work(); });
  }

  template <class Work>
  auto with_communicator(const Work& work) const {  // NOLINT(modernize-use-nodiscard)
    detail::CollectiveChannel channel = open_channel();
    detail::MpiCommunicator communicator(channel);
    using Result = decltype(work(communicator));
    if constexpr (std::is_void_v<Result>) {
      channel.run_collectively([&] { work(communicator); });
    } else {
      std::optional<Result> result;
      channel.run_collectively([&] { result.emplace(work(communicator)); });
      return std::move(*result);
    }
  }

 private:
  [[nodiscard]] detail::CollectiveChannel open_channel() const {
    return {communicator_, is_closed_};
  }

  /// Whether a destructor has left MPI running. Another MPI_Comm_dup could then deadlock.
  static inline bool is_abandoned_ = false;

  MPI_Comm communicator_ = MPI_COMM_NULL;
  mutable bool is_closed_ = false;
  bool owns_mpi_ = false;
  int exceptions_before_ = std::uncaught_exceptions();
};

}  // namespace statlearn
