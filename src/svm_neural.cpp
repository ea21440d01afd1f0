#include <statlearn/kernels.hpp>
#include <statlearn/metrics.hpp>
#include <statlearn/numerics.hpp>
#include <statlearn/protocol.hpp>

#undef STATLEARN_PRECOMPILED
#define STATLEARN_PRECOMPILED STATLEARN_INSTANTIATE

#include <statlearn/neural.hpp>
#include <statlearn/svm.hpp>
