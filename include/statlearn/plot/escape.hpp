#pragma once

#include <string>
#include <string_view>

#include <statlearn/core/errors.hpp>
#include <statlearn/text/utf8.hpp>

namespace statlearn {

/// Text made safe for the content or a quoted attribute of SVG or HTML. Characters that XML forbids
/// become spaces.
inline std::string escape_markup(std::string_view text) {
  if (!detail::is_utf8(text)) detail::fail<InvalidInput>({"escape_markup: the text is not UTF-8"});
  std::string safe;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text[0];
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      safe += detail::join({"&#", int{c}, ";"});
    } else if (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) {
      safe += ' ';
      text.remove_prefix(2);
    } else {
      safe += static_cast<unsigned char>(c) < 0x20 ? ' ' : c;
    }
  }
  return safe;
}

}  // namespace statlearn
