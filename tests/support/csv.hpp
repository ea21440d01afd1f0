#pragma once

#include <sstream>

#include <statlearn/io.hpp>

inline statlearn::Table parse_csv(const std::string& text,
                                  const statlearn::CsvOptions& options = {}) {
  std::istringstream in(text);
  return statlearn::read_csv(in, options);
}

inline std::string format_csv(const statlearn::Table& table) {
  std::ostringstream out;
  statlearn::write_csv(table, out);
  return out.str();
}

/// A stream buffer that cannot seek.
struct PipeBuffer : std::streambuf {
  explicit PipeBuffer(std::string& text) {
    setg(text.data(), text.data(), text.data() + text.size());
  }
};
