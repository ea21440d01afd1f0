#pragma once

#include <statlearn/simulate/bayes_classifier.hpp>
#include <statlearn/simulate/mixture_population.hpp>
#include <statlearn/simulate/prediction_error.hpp>
#include <statlearn/simulate/regression_population.hpp>
#include <statlearn/simulate/sample.hpp>
