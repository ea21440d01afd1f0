#pragma once

#include <statlearn/io/detail/write_csv.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn {

/// void write_csv(const Table& table, const std::string& path);
/// void write_csv(const Table& table, std::ostream& out);
///
/// Writes comma-separated UTF-8 that reads back with every bit of every number. Text that a
/// spreadsheet would take for a formula, a number or a date gets an apostrophe in front, which
/// read_csv removes.
using detail::write_csv;

}  // namespace statlearn
