#pragma once

#include <statlearn/uncertainty/bootstrap.hpp>
#include <statlearn/uncertainty/bootstrap_error.hpp>
#include <statlearn/uncertainty/compare.hpp>
#include <statlearn/uncertainty/error_interval.hpp>
#include <statlearn/uncertainty/permutation_test.hpp>
