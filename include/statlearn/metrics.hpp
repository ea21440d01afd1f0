#pragma once

#include <statlearn/metrics/calibration.hpp>
#include <statlearn/metrics/loss_matrix.hpp>
#include <statlearn/metrics/losses.hpp>
#include <statlearn/metrics/metrics.hpp>
#include <statlearn/metrics/roc.hpp>
