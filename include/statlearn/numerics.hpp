#pragma once

#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/numerics/early_stopping.hpp>
#include <statlearn/numerics/find_basis.hpp>
#include <statlearn/numerics/fold_moments.hpp>
#include <statlearn/numerics/gram_moments.hpp>
#include <statlearn/numerics/linear_folds.hpp>
#include <statlearn/numerics/mean.hpp>
#include <statlearn/numerics/moments.hpp>
#include <statlearn/numerics/orthogonal.hpp>
#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/numerics/rescaling.hpp>
