#pragma once

#include <memory>

#include <statlearn/io/chunk.hpp>
#include <statlearn/io/detail/read_csv.hpp>

namespace statlearn::detail {

template <class = void>
class ChunkReader {
 public:
  /// The stream must outlive this. It need not be able to seek.
  explicit ChunkReader(std::istream& in, CsvOptions options = {}, Index chunk_bytes = 8 << 20)
      : in_(&in), options_(std::move(options)), chunk_bytes_(chunk_bytes) {
    check_arguments();
  }

  explicit ChunkReader(const std::string& path, CsvOptions options = {},
                       Index chunk_bytes = 8 << 20)
      : file_(std::make_unique<std::ifstream>(open_file("read_csv", path))),
        in_(file_.get()),
        options_(std::move(options)),
        chunk_bytes_(chunk_bytes) {
    check_arguments();
  }

  /// The next rows, or nullopt at the end.
  [[nodiscard]] std::optional<Chunk> next() {
    for (Index byte_count = chunk_bytes_;; byte_count *= 2) {
      const bool has_more_input = fill_buffer(byte_count);
      if (state_ && text_.empty()) return std::nullopt;
      std::string_view lines = text_;
      if (has_more_input) {  // The last lines stay buffered, since they may be the footer.
        lines =
            drop_last_lines(truncate_to_last_newline(lines),
                            options_.skip_footer.value_or(0) + TotalsDetector::footer_length + 1);
      }
      // The layout is inferred from as many bytes as in read_csv.
      const bool is_short =
          state_ ? lines.empty() : lines.size() < 1 << 18 || !has_enough_lines(lines, options_);
      if (has_more_input && byte_count > max_row_bytes) {
        fail<InvalidInput>({"read_csv: the row on line ", state_ ? state_->layout.line : 1,
                            " has not ended after ", max_row_bytes,
                            " bytes; a quote may never be closed"});
      }
      if (has_more_input && is_short) continue;
      std::istringstream chunk_stream{std::string(lines)};
      CsvReader<> reader(chunk_stream, options_, 1 << 20, state_, has_more_input);
      Table table = reader.read();
      state_ = reader.get_state();
      text_.erase(0, has_more_input ? std::exchange(state_->layout.offset, 0) : std::string::npos);
      if (table.rows() > 0) return Chunk(std::move(table));
      if (!has_more_input) return std::nullopt;
    }
  }

 private:
  static constexpr Index max_row_bytes = Index{1} << 28;

  void check_arguments() {
    check_csv_start(*in_, options_);
    if (chunk_bytes_ < 1 || chunk_bytes_ > max_row_bytes)
      fail<InvalidInput>(
          {"CsvChunks: chunk_bytes must be from 1 to ", max_row_bytes, ", got ", chunk_bytes_});
  }

  /// Reads until `text_` has size `bytes`. Returns whether there may be more.
  bool fill_buffer(Index bytes) {
    // A failed read discards bytes, so continuing would truncate the table.
    if (std::exchange(has_failed_, true))
      fail<InvalidInput>({"CsvChunks: an earlier read of the stream failed"});
    if (has_more_input_) text_.reserve(bytes);
    has_more_input_ = has_more_input_ && read_bytes("read_csv", *in_, text_, bytes);
    has_failed_ = false;
    return has_more_input_;
  }

  std::unique_ptr<std::ifstream> file_;
  std::istream* in_;
  CsvOptions options_;
  Index chunk_bytes_;
  bool has_more_input_ = true;
  bool has_failed_ = false;
  std::string text_;  ///< Read, and not yet parsed.
  std::optional<CsvState> state_;
};

STATLEARN_PRECOMPILED(class ChunkReader<>);

}  // namespace statlearn::detail
