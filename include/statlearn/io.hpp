#pragma once

// Saving needs nlohmann/json, so <statlearn/io/save.hpp> is included apart.
#include <statlearn/io/csv_chunks.hpp>
#include <statlearn/io/design.hpp>
#include <statlearn/io/detail/column_schema.hpp>
#include <statlearn/io/progress_bar.hpp>
#include <statlearn/io/read_csv.hpp>
#include <statlearn/io/table.hpp>
#include <statlearn/io/write_csv.hpp>
