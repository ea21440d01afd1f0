#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/io/detail/spellings.hpp>
#include <statlearn/text/utf8.hpp>

namespace statlearn::detail {

inline void check_encoding(std::string_view text, Index line) {
  if (text.find('\0') == std::string_view::npos && is_utf8(text)) return;
  fail<InvalidInput>(
      {"read_csv: line ", line,
       " is not UTF-8 text; save the file as \"CSV UTF-8\", or convert its encoding"});
}

/// Tokenises RFC 4180 text, with LF, CRLF or CR line ends.
class CsvCursor {
 public:
  /// What ended the last cell.
  enum class Terminator : char { delimiter, line_end, open_quote, stray_text };

  CsvCursor(std::string_view text, char delimiter, Index line)
      : position_(text.data()), end_(position_ + text.size()), delimiter_(delimiter), line_(line) {}

  [[nodiscard]] bool is_at_end() const { return position_ == end_; }
  [[nodiscard]] const char* position() const { return position_; }
  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] Terminator get_terminator() const { return terminator_; }

  /// Whether the last take_cell() dropped spaces at both ends.
  [[nodiscard]] bool was_padded() const { return was_padded_; }

  /// The last number's count of decimals if it has trailing zeros or fewer than `previous`, and
  /// otherwise `previous`. Padding its shortest form to that count gives its spelling.
  [[nodiscard]] int get_min_decimals(int previous) const {
    return has_trailing_zero_ ? decimal_count_ : std::min(decimal_count_, previous);
  }

  /// Takes the next cell if it is nothing but a finite number, and no identifier.
  template <class Number>
  bool take_number(double& value) {
    Number number{};
    const auto [end, error] = read_number(position_, end_, number);
    value = number == 0 && !is_at_end() && *position_ == '-' ? -0.0 : static_cast<double>(number);
    return error == std::errc{} && finish_number_at(end, value, '.');
  }

  /// The fast path for at most 15 digits. They and the power of 10 are exact doubles, so their
  /// quotient is correctly rounded. Sets `has_mark` if the cell had the decimal mark.
  [[gnu::always_inline]] bool take_short_number(char decimal, double& value, bool& has_mark) {
    static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const bool is_negative = !is_at_end() && *position_ == '-';
    const char* end = position_ + (is_negative ? 1 : 0);
    std::uint64_t digits = 0;
    const auto whole_count = append_digits(end, digits);
    if (whole_count == 0 || (end[-whole_count] == '0' && whole_count > 1)) return false;
    const bool is_at_mark = end != end_ && *end == decimal && decimal != 0 && decimal != delimiter_;
    if (is_at_mark) ++end;
    const auto decimal_count = is_at_mark ? append_digits(end, digits) : 0;
    if (whole_count + decimal_count > 15 || (is_at_mark && decimal_count == 0) ||
        !finish_cell_at(end))
      return false;
    decimal_count_ = static_cast<int>(decimal_count);
    has_trailing_zero_ = end[-1] == '0';
    value = static_cast<double>(static_cast<std::int64_t>(digits));
    if (is_at_mark) {
      value /= powers[decimal_count];
      has_mark = true;
    }
    if (is_negative) value = -value;
    return true;
  }

  /// Takes the next cell if it is exactly `count` digits, which must be few enough for a double.
  bool take_digits(Index count, double& value) {
    unsigned long long number = 0;
    const auto [end, error] = read_number(position_, end_, number);
    value = static_cast<double>(number);
    return error == std::errc{} && end - position_ == count && finish_cell_at(end);
  }

  /// Like take_number, with a decimal comma.
  bool take_comma_number(double& value) {
    std::array<char, 32> copy;
    std::size_t size = 0;
    for (; size < copy.size() && position_ + size != end_ && !ends_cell(position_[size]); ++size) {
      if (position_[size] == '.') return false;
      copy[size] = position_[size] == ',' ? '.' : position_[size];
    }
    const std::optional<double> number = parse_plain_number({copy.data(), size});
    value = number.value_or(0);
    return number && finish_number_at(position_ + size, value, ',');
  }

  /// Takes the next cell, without its quotes or the spaces around it. The view is valid until the
  /// next call.
  std::string_view take_cell() {
    const char* begin = position_;
    was_padded_ = false;
    skip_spaces();
    if (!is_at_end() && *position_ == '"') return take_quoted();
    const char* end = position_;
    while (end != end_ && !ends_cell(*end)) ++end;
    const std::string_view cell(position_, end - position_);
    was_padded_ = begin != position_ && cell.ends_with(' ');
    finish_cell_at(end);
    return trim_whitespace(cell);
  }

 private:
  [[nodiscard]] bool ends_cell(char c) const { return c == delimiter_ || c == '\n' || c == '\r'; }

  [[gnu::always_inline]] bool finish_number_at(const char* end, double value, char decimal) {
    const std::string_view number(position_, end);
    decimal_count_ = count_decimals(number, decimal);
    has_trailing_zero_ = number.back() == '0';
    return is_plain(end, value) && !is_short_scientific(number) && finish_cell_at(end);
  }

  /// For a number that ends at `end`. The test for 0 and a digit has one branch, which is rarely
  /// taken.
  [[nodiscard]] bool is_plain(const char* end, double value) const {
    const bool is_zero_padded =
        end_ - position_ > 1 &&
        static_cast<unsigned>(position_[0] * 256 + position_[1] - ('0' * 256 + '0')) < 10;
    return (!is_zero_padded && std::abs(value) < 0x1p53) || is_plain_slow_path(end, value);
  }

  [[nodiscard, gnu::cold, gnu::noinline]] bool is_plain_slow_path(const char* end,
                                                                  double value) const {
    return is_finite(value) && !is_identifier({position_, end}, value);
  }

  /// Appends the digits at `position` to a number, moves past them, and returns their count.
  [[gnu::always_inline]] Index append_digits(const char*& position, std::uint64_t& number) const {
    const char* begin = position;
    for (; position != end_ && is_digit(*position); ++position)
      number = 10 * number + (*position - '0');
    return position - begin;
  }

  /// Advances past the delimiter or line end at `end`. Returns false if the cell does not end
  /// there.
  bool finish_cell_at(const char* end) {
    if (end != end_ && !ends_cell(*end)) return false;
    position_ = end;
    terminator_ =
        !is_at_end() && *position_ == delimiter_ ? Terminator::delimiter : Terminator::line_end;
    if (is_at_end()) return true;
    position_ += *position_ == '\r' && end_ - position_ > 1 && position_[1] == '\n' ? 2 : 1;
    if (terminator_ == Terminator::line_end) ++line_;
    return true;
  }

  void skip_spaces() {
    while (!is_at_end() && *position_ != delimiter_ && (*position_ == ' ' || *position_ == '\t'))
      ++position_;
  }

  std::string_view take_quoted() {
    quoted_.clear();
    for (++position_;; ++position_) {
      const char* begin = position_;
      const char* end = position_;
      for (; end != end_ && *end != '"'; ++end) {
        if (*end <= '\r' && (*end == '\r' || (*end == '\n' && end[-1] != '\r'))) ++line_;
      }
      position_ = end;
      if (is_at_end()) {
        terminator_ = Terminator::open_quote;
        return {};
      }
      quoted_.append(begin, position_++);
      if (is_at_end() || *position_ != '"') break;
      quoted_ += '"';
    }
    skip_spaces();
    if (!finish_cell_at(position_)) terminator_ = Terminator::stray_text;
    return quoted_;
  }

  const char* position_;
  const char* end_;
  char delimiter_;
  Index line_;
  Terminator terminator_ = Terminator::line_end;
  bool was_padded_ = false;
  bool has_trailing_zero_ = false;
  int decimal_count_ = 0;
  std::string quoted_;
};

}  // namespace statlearn::detail
