#pragma once

#include <statlearn/plot/classification.hpp>
#include <statlearn/plot/confusion.hpp>
#include <statlearn/plot/curves.hpp>
#include <statlearn/plot/escape.hpp>
#include <statlearn/plot/figure.hpp>
#include <statlearn/plot/fits.hpp>
#include <statlearn/plot/history.hpp>
#include <statlearn/plot/lasso_path.hpp>
#include <statlearn/plot/panels.hpp>
#include <statlearn/plot/predictors.hpp>
#include <statlearn/plot/regions.hpp>
#include <statlearn/plot/splits.hpp>
#include <statlearn/plot/table_model.hpp>
#include <statlearn/plot/tree.hpp>
#include <statlearn/plot/uncertainty.hpp>
#include <statlearn/plot/unsupervised.hpp>
