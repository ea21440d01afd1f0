#pragma once

#include <statlearn/inspect/importance.hpp>
#include <statlearn/inspect/partial_dependence.hpp>
