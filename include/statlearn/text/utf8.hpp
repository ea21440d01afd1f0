#pragma once

#include <cwchar>
#include <locale>
#include <string>
#include <string_view>

namespace statlearn::detail {

/// How many bytes at the start of the text are valid UTF-8.
inline std::size_t count_valid_utf8_bytes(std::string_view text) {
  const std::u8string bytes(text.begin(), text.end());
  std::mbstate_t state{};
  return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
      .length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size());
}

inline bool is_utf8(std::string_view text) { return count_valid_utf8_bytes(text) == text.size(); }

}  // namespace statlearn::detail
