#pragma once

// Saving, loading and parsing need nlohmann/json, so this is not part of statlearn.hpp.
#include <statlearn/catalog/parse.hpp>
#include <statlearn/catalog/save.hpp>
