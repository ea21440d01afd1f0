#pragma once

#include <statlearn/compose/pipeline.hpp>
#include <statlearn/compose/pipeline_model.hpp>
#include <statlearn/transform/bases.hpp>
#include <statlearn/transform/column_selection.hpp>
#include <statlearn/transform/fit_transform.hpp>
#include <statlearn/transform/impute.hpp>
#include <statlearn/transform/interactions.hpp>
#include <statlearn/transform/one_hot_encoder.hpp>
#include <statlearn/transform/polynomial.hpp>
#include <statlearn/transform/power_transform.hpp>
#include <statlearn/transform/rank_transform.hpp>
#include <statlearn/transform/select_features.hpp>
#include <statlearn/transform/standardize.hpp>
