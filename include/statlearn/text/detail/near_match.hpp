#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace statlearn::detail {

/// The least number of bytes to insert, delete or replace (Levenshtein distance).
template <class = void>
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = std::exchange(diagonal, row[j]) + (c == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// The end of a message that suggests the candidate nearest to `name`, or "" if none is near. Case
/// and separators are ignored, and a third of the other characters may differ, up to two.
template <class = void>
std::string suggest_near_match(std::string_view name, const std::vector<std::string>& candidates) {
  const auto normalize = [](std::string_view text) {
    std::string key;
    for (const char c : text) {
      if (std::string_view(" _.-").find(c) != std::string_view::npos) continue;
      key += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return key;
  };
  const std::string key = normalize(name);
  std::size_t limit = std::min<std::size_t>(key.size() / 3, 2) + 1;
  std::string suggestion;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = compute_edit_distance(key, normalize(candidate));
    if (distance >= limit) continue;
    limit = distance;
    suggestion = "; did you mean \"" + candidate + "\"?";
  }
  return suggestion;
}

}  // namespace statlearn::detail
