#pragma once

#include <span>
#include <string>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// The index of `name` in `names`. `parameter_name` is for the error, which lists the first names.
inline Index find_name(std::string_view caller_name, std::string_view parameter_name,
                       std::string_view name, std::span<const std::string> names) {
  constexpr Index max_listed = 12;
  const auto count = static_cast<Index>(names.size());
  for (Index j = 0; j < count; ++j) {
    if (names[j] == name) return j;
  }
  std::string listed;
  for (Index j = 0; j < count && j < max_listed; ++j)
    listed += join({j > 0 ? ", \"" : "\"", names[j], "\""});
  if (count > max_listed) listed += join({" and ", count - max_listed, " more"});
  fail<InvalidInput>(
      {caller_name, ": ", parameter_name, " must be one of ", listed, ", got \"", name, "\""});
}

}  // namespace statlearn::detail
