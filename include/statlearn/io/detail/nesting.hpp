#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <statlearn/core/errors.hpp>

// The JSON library parses CBOR, and copies values, by recursion. These scans do not, so they can
// refuse a file that would overflow the stack.

namespace statlearn::detail {

/// The most arrays and objects that may enclose a value in a saved file.
inline constexpr std::size_t max_nesting_depth = 512;

inline void check_depth(std::size_t depth) {
  if (depth > max_nesting_depth)
    fail<InvalidInput>({"arrays and objects exceed the nesting limit of ", max_nesting_depth});
}

inline void check_json_nesting(std::string_view text) {
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '[' || c == '{') check_depth(++depth);
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
}

/// An item starts with 3 bits of major type and 5 bits that give its argument (RFC 8949, section
/// 3). Tags and indefinite lengths, which save never writes, are refused.
inline void check_cbor_nesting(std::string_view bytes) {
  enum MajorType : char { byte_string = 2, text_string, array, map, tag };
  const auto take_bytes = [&](std::uint64_t count) {
    if (count > bytes.size()) fail<InvalidInput>({"a CBOR item extends past the end of the file"});
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  };
  for (std::vector<std::uint64_t> remaining_items{1}; !remaining_items.empty();) {
    --remaining_items.back();
    const auto initial_byte = static_cast<unsigned char>(take_bytes(1)[0]);
    const int type = initial_byte >> 5;
    const unsigned information = initial_byte & 31;
    if (type == tag || information > 27)
      fail<InvalidInput>({"a CBOR item has a tag or an indefinite length"});
    std::uint64_t argument = information < 24 ? information : 0;
    for (const char byte : take_bytes(information < 24 ? 0 : 1 << (information - 24)))
      argument = argument << 8 | static_cast<unsigned char>(byte);
    if (type == byte_string || type == text_string) take_bytes(argument);
    if (type == array || type == map) {
      if (argument > bytes.size()) take_bytes(argument);  // Each item needs at least a byte.
      check_depth(remaining_items.size());
      remaining_items.push_back(type == map ? 2 * argument : argument);
    }
    while (!remaining_items.empty() && remaining_items.back() == 0) remaining_items.pop_back();
  }
}

inline void check_nesting(std::string_view bytes, bool binary) {
  binary ? check_cbor_nesting(bytes) : check_json_nesting(bytes);
}

}  // namespace statlearn::detail
