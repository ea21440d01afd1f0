// check.sh builds this with another -march than main.cpp, and expects a link error.
#include <statlearn/core/types.hpp>

double sum_ones(statlearn::Index count) { return statlearn::Vector::Ones(count).eval().sum(); }
