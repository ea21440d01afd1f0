#pragma once

#include <statlearn/bayes/gaussian_model.hpp>
#include <statlearn/bayes/lda.hpp>
#include <statlearn/bayes/naive_bayes.hpp>
#include <statlearn/bayes/qda.hpp>
#include <statlearn/compose/bayes_rule.hpp>
