#pragma once

#include <statlearn/kernels/centre.hpp>
#include <statlearn/kernels/columns.hpp>
#include <statlearn/kernels/distance_filter.hpp>
#include <statlearn/kernels/double_double.hpp>
#include <statlearn/kernels/gaussian_sums.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/left_out.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/padded_matrix.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/kernels/reflect.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/kernels/spline_filter.hpp>
#include <statlearn/kernels/squares.hpp>
