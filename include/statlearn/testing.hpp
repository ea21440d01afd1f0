#pragma once

// The conformance suite. It needs no test framework, and statlearn.hpp does not include it.

#include <statlearn/testing/check_estimator.hpp>
