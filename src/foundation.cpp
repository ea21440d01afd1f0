#include <statlearn/core/precompiled.hpp>

#undef STATLEARN_PRECOMPILED
#define STATLEARN_PRECOMPILED STATLEARN_INSTANTIATE

#include <statlearn/kernels.hpp>
#include <statlearn/metrics.hpp>
#include <statlearn/numerics.hpp>
#include <statlearn/protocol.hpp>
