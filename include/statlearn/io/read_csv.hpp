#pragma once

#include <statlearn/io/csv_options.hpp>
#include <statlearn/io/detail/read_csv.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn {

/// Table read_csv(const std::string& path, const CsvOptions& options = {});
/// Table read_csv(std::istream& in, const CsvOptions& options = {});
///
/// Reads a table of UTF-8 text as spreadsheets, R and pandas save it. A stream that cannot seek,
/// such as a pipe, is first read into memory.
using detail::read_csv;

}  // namespace statlearn
