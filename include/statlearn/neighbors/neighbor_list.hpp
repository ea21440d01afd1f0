#pragma once

#include <statlearn/core/types.hpp>

namespace statlearn {

/// The k nearest training rows of each query, nearest first. Tied rows come in row order.
struct Neighbors {
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> indices;  ///< Queries x k.
  Matrix distances;
};

}  // namespace statlearn
