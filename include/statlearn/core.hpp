#pragma once

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/errors.hpp>
#include <statlearn/core/random.hpp>
#include <statlearn/core/run.hpp>
#include <statlearn/core/types.hpp>
#include <statlearn/data/partition.hpp>
#include <statlearn/metrics/loss_matrix.hpp>
#include <statlearn/text/text_table.hpp>
