#pragma once

#include <statlearn/dataset/assess.hpp>
#include <statlearn/dataset/dataset.hpp>
#include <statlearn/dataset/inspect.hpp>
#include <statlearn/dataset/linear.hpp>
#include <statlearn/dataset/metrics.hpp>
#include <statlearn/dataset/table_model.hpp>
#include <statlearn/dataset/uncertainty.hpp>
