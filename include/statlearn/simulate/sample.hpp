#pragma once

#include <statlearn/core/types.hpp>

namespace statlearn {

/// Rows drawn from a population. Y is Vector or Labels.
template <class Y>
struct Sample {
  Matrix X = {};
  Y y = {};
};

}  // namespace statlearn
