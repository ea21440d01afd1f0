#pragma once

#include <statlearn/compose/any_estimator.hpp>
#include <statlearn/compose/any_model.hpp>
#include <statlearn/compose/bayes_rule.hpp>
#include <statlearn/compose/calibrated.hpp>
#include <statlearn/compose/column_transformer.hpp>
#include <statlearn/compose/conformal.hpp>
#include <statlearn/compose/conformal_model.hpp>
#include <statlearn/compose/pipeline.hpp>
#include <statlearn/compose/pipeline_model.hpp>
#include <statlearn/compose/self_training.hpp>
#include <statlearn/compose/target_encoder.hpp>
#include <statlearn/compose/transformed_response.hpp>
#include <statlearn/compose/tuned.hpp>
#include <statlearn/compose/weighted.hpp>
