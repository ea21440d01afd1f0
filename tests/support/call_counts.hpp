#pragma once

/// What the calling thread has done so far. call_counts.cpp intercepts the calls.
struct CallCounts {
  long allocations = 0;
  long openmp_calls = 0;
};

CallCounts get_call_counts();

/// False with a C library whose malloc cannot be intercepted.
bool can_count_allocations();
