#pragma once

#include <statlearn/smooth/additive.hpp>
#include <statlearn/smooth/category.hpp>
#include <statlearn/smooth/kernel_smoother.hpp>
#include <statlearn/smooth/loess.hpp>
#include <statlearn/smooth/smoothing_spline.hpp>
