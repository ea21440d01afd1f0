// MPI can be initialized once in a process, so each of these hidden tests needs its own mpirun.
#include <stdexcept>

#include <statlearn/distributed.hpp>

#include "support/support.hpp"

namespace lifetime_test {

/// Each rank adds one row, so this is a collective call that returns the number of ranks.
Index count_ranks(const Ranks& ranks) {
  Moments moments;
  moments.add(column({1}));
  return all_reduce(ranks, moments).rows();
}

bool is_mpi_finalized() {
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  return is_finalized != 0;
}

TEST_CASE("A second Ranks throws after the first has finalized MPI", "[.][finalized]") {
  {
    const Ranks ranks;
    CHECK(count_ranks(ranks) == ranks.size());
  }
  CHECK(is_mpi_finalized());
  CHECK_ERROR(InvalidInput, "MPI has been finalized", Ranks().size());
}

TEST_CASE("A second Ranks throws after an exception has destroyed the one that initialized MPI",
          "[.][unwound]") {
  const auto throw_within_scope = [] {
    const Ranks ranks;
    throw std::runtime_error("user error");
  };
  CHECK_THROWS_AS(throw_within_scope(), std::runtime_error);
  CHECK_ERROR(InvalidInput, "an exception destroyed the Ranks", Ranks().size());
  REQUIRE(!is_mpi_finalized());
  MPI_Finalize();
}

TEST_CASE("Where the user owns MPI, an exception on one rank makes the others' next call throw",
          "[.][user_owned]") {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank_count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  for (int failing_rank = 0; failing_rank < rank_count; ++failing_rank) {
    CAPTURE(failing_rank);
    try {
      const Ranks ranks;
      if (ranks.rank() == failing_rank) throw std::runtime_error("user error");
      CHECK_ERROR(FitError, detail::join({"rank ", failing_rank, " has destroyed its Ranks"}),
                  count_ranks(ranks));
      CHECK_ERROR(FitError, "another rank has destroyed its Ranks", count_ranks(ranks));
    } catch (const std::runtime_error& error) {
      CHECK(std::string(error.what()) == "user error");
    }
    const Ranks second;
    CHECK(count_ranks(second) == rank_count);
  }
  REQUIRE(!is_mpi_finalized());
  MPI_Finalize();
}

}  // namespace lifetime_test
