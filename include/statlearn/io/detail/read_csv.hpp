#pragma once

#include <sstream>

#include <statlearn/io/csv_options.hpp>
#include <statlearn/io/detail/csv_reader.hpp>
#include <statlearn/io/detail/read_bytes.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn::detail {

template <class = void>
void check_csv_start(std::istream& in, const CsvOptions& options) {
  if (options.decimal != 0 && options.decimal != '.' && options.decimal != ',')
    fail<InvalidInput>(
        {"read_csv: decimal must be '.' or ',', got '", std::string(1, options.decimal), "'"});
  if (options.delimiter != 0 && !is_valid_delimiter(options.delimiter)) {
    fail<InvalidInput>({"read_csv: delimiter must be a tab, a space, or one of , ; | : ^ ~"});
  }
  check_at_least("read_csv", "skip_lines", options.skip_lines.value_or(0), 0);
  check_at_least("read_csv", "skip_after_header", options.skip_after_header.value_or(0), 0);
  check_at_least("read_csv", "skip_footer", options.skip_footer.value_or(0), 0);
  if (!in.good()) fail<InvalidInput>({"read_csv: the stream cannot be read"});
}

/// False for a pipe, and for a file that does not know its size.
inline bool can_seek_to_end(std::streambuf& buffer) {
  const std::streampos start = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
  if (start == std::streampos(-1)) return false;
  const std::streampos end = buffer.pubseekoff(0, std::ios::end, std::ios::in);
  buffer.pubseekpos(start, std::ios::in);
  return end - start > 0;
}

template <class = void>
[[nodiscard]] Table read_csv(std::istream& in, const CsvOptions& options = {}) {
  check_csv_start(in, options);
  if (can_seek_to_end(*in.rdbuf())) return CsvReader<>(in, options).read();
  std::string text;
  read_bytes("read_csv", in, text);
  std::istringstream whole(std::move(text));
  return CsvReader<>(whole, options).read();
}

template <class = void>
[[nodiscard]] Table read_csv(const std::string& path, const CsvOptions& options = {}) {
  std::ifstream file = open_file("read_csv", path);
  return read_csv(file, options);
}

STATLEARN_PRECOMPILED(Table read_csv<>(std::istream&, const CsvOptions&));
STATLEARN_PRECOMPILED(Table read_csv<>(const std::string&, const CsvOptions&));

}  // namespace statlearn::detail
