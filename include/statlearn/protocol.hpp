#pragma once

#include <statlearn/protocol/children.hpp>
#include <statlearn/protocol/communicator.hpp>
#include <statlearn/protocol/cross_validation_task.hpp>
#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/protocol/executor.hpp>
#include <statlearn/protocol/fit_context.hpp>
#include <statlearn/protocol/fit_estimator.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/penalty_grid.hpp>
#include <statlearn/protocol/prediction_batch.hpp>
#include <statlearn/protocol/prediction_sink.hpp>
#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/protocol/row_predictor.hpp>
