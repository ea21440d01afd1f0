#include <statlearn/bayes.hpp>
#include <statlearn/kernels.hpp>
#include <statlearn/linear.hpp>
#include <statlearn/metrics.hpp>
#include <statlearn/neighbors.hpp>
#include <statlearn/neural.hpp>
#include <statlearn/numerics.hpp>
#include <statlearn/protocol.hpp>
#include <statlearn/simulate.hpp>
#include <statlearn/smooth.hpp>
#include <statlearn/svm.hpp>
#include <statlearn/transform.hpp>
#include <statlearn/tree.hpp>
#include <statlearn/unsupervised.hpp>

#undef STATLEARN_PRECOMPILED
#define STATLEARN_PRECOMPILED STATLEARN_INSTANTIATE

#include <statlearn/statlearn.hpp>
