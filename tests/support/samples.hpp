#pragma once

#include "support/matrices.hpp"

using detail::make_class_sample;
using detail::make_linear_sample;
using detail::SampleShape;

/// The vectors of the hard cases.
namespace hard {
inline const Vector u = vec({1, 2, 3, 4, 5, 6});
inline const Vector v = vec({2, -1, 0, 3, 1, -2});
inline const Vector y = vec({1, 3, 2, 5, 4, 7});
}  // namespace hard
