#include <statlearn/bayes.hpp>
#include <statlearn/kernels.hpp>
#include <statlearn/metrics.hpp>
#include <statlearn/neighbors.hpp>
#include <statlearn/numerics.hpp>
#include <statlearn/protocol.hpp>

#undef STATLEARN_PRECOMPILED
#define STATLEARN_PRECOMPILED STATLEARN_INSTANTIATE

#include <statlearn/simulate.hpp>
#include <statlearn/transform.hpp>
#include <statlearn/unsupervised.hpp>
