#pragma once

#include <statlearn/io/save.hpp>

#include "support/support.hpp"

// Edits of a saved file that keep it well formed and give it the right checksum.

namespace save_test {

using detail::Json;

inline std::string serialize_with_checksum(const Json& file, bool binary) {
  std::string bytes;
  if (binary) {
    Json::to_cbor(file, bytes);
  } else {
    bytes = file.dump();
  }
  detail::write_checksum(bytes, binary);
  return bytes;
}

/// Picks a value at any depth, so that small fields are chosen as often as large ones.
inline Json& pick_value(Json& root, Random& random, std::string& path) {
  Json* value = &root;
  while (value->is_structured() && !value->empty() && (value == &root || random.below(8) > 0)) {
    const auto child = std::next(value->begin(), random.below(static_cast<Index>(value->size())));
    path += '/' + (value->is_object() ? child.key() : std::to_string(child - value->begin()));
    value = &*child;
  }
  return *value;
}

inline double pick_real(double original, Random& random) {
  const std::array values{not_a_number, infinity, -infinity, 0.0,       -1.0,        0.5,
                          1e308,        -1e308,   1e-320,    -original, original + 1};
  return values[random.below(std::ssize(values))];
}

/// Removes a row or a column from a matrix, leaving it well formed.
inline void shrink_matrix(Json& matrix, Random& random) {
  Json& size = matrix[random.below(2) == 0 ? "rows" : "columns"];
  size = random.below(4) == 0 ? 0 : std::max(size.get<int>() - 1, 0);
  const int count = matrix["rows"].get<int>() * matrix["columns"].get<int>();
  Json& values = matrix["values"];
  if (values.is_binary()) {
    values.get_binary().resize(8 * count);
  } else {
    values.get_ref<Json::array_t&>().resize(count);
  }
}

inline void mutate_value(Json& value, Random& random) {
  if (value.is_number_integer()) {
    const auto original = value.get<Index>();
    const std::array<Index, 9> values{original - 1, original + 1, 0,       -1,     7,
                                      257,          1'000'000,    INT_MAX, INT_MIN};
    value = values[random.below(std::ssize(values))];
  } else if (value.is_number() || value == "inf") {
    value = detail::real_to_json(pick_real(value.is_number() ? value.get<double>() : 1, random));
  } else if (value.is_boolean()) {
    value = !value.get<bool>();
  } else if (value.is_binary() && !value.get_binary().empty()) {
    auto& bytes = value.get_binary();
    const double replacement = pick_real(1, random);
    std::memcpy(&bytes[8 * random.below(std::ssize(bytes) / 8)], &replacement, 8);
  } else if (value.is_array() && !value.empty()) {
    auto& elements = value.get_ref<Json::array_t&>();
    const Index choice = random.below(4);
    if (choice == 0) elements.clear();
    if (choice == 1) elements.pop_back();
    if (choice == 2) elements.push_back(elements.front());
    if (choice == 3) std::reverse(elements.begin(), elements.end());
  } else if (value.is_object() && value.contains("values") && value.contains("columns")) {
    shrink_matrix(value, random);
  } else {
    value = nullptr;
  }
}

}  // namespace save_test
