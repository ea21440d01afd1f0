#pragma once

#include <statlearn/neighbors/knn.hpp>
#include <statlearn/neighbors/knn_model.hpp>
#include <statlearn/neighbors/options.hpp>
