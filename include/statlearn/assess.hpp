#pragma once

#include <statlearn/assess/bias_variance.hpp>
#include <statlearn/assess/cross_validate.hpp>
#include <statlearn/assess/losses.hpp>
#include <statlearn/assess/metrics.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/assess/tune.hpp>
#include <statlearn/assess/tuned.hpp>
