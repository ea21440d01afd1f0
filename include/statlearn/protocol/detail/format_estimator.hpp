#pragma once

#include <array>
#include <charconv>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <variant>

#include <statlearn/core/field_list.hpp>
#include <statlearn/core/random.hpp>
#include <statlearn/protocol/detail/option_list.hpp>

// Estimators, splitters, losses and their options, as they would be written in a program.
//
// A type that is not written as `Name{.option = value}` has the member format_with(format), or in
// its traits format_with(estimator, format), where `format` is a ValueFormatter.

namespace statlearn::detail {

/// A type-erased estimator, whose traits format what it holds.
template <class E>
concept FormatsItself = requires(const E& estimator) { EstimatorTraits<E>::format(estimator); };

/// The function call syntax excludes the conversion of a lambda to bool.
template <class T>
concept HasStreamOperator = requires(std::ostream& out, const T& value) { operator<<(out, value); };

template <class T>
std::string format_value(const T& value);

struct ValueFormatter {
  template <class T>
  std::string operator()(const T& value) const {
    return format_value(value);
  }

  /// ", {.option = value}", or nothing if all the options have their defaults.
  template <class T>
  [[nodiscard]] std::string format_last_argument(const T& options) const {
    const std::string text = format_value(options).substr(get_type_name<T>().size());
    return text == "{}" ? "" : ", " + text;
  }
};

/// A longer list is printed as its length.
inline constexpr Index max_printed_elements = 8;

inline void append_list_item(std::string& list, const std::string& item) {
  list.append(list.empty() ? "" : ", ").append(item);
}

template <class Iterator>
std::string format_elements(Iterator element, Index count) {
  if (count > max_printed_elements) return join({"{", count, " values}"});
  std::string list;
  for (Index i = 0; i < count; ++i, ++element) append_list_item(list, format_value(*element));
  return join({"{", list, "}"});
}

template <class Enum>
std::string format_enumerator(Enum value) {
  const std::vector<std::string> names = get_enumerator_names<Enum>();
  const std::string_view type = extract_type_name(get_signature<Enum>());
  const auto index = static_cast<Index>(value);
  return index >= 0 && index < std::ssize(names) ? join({type, "::", names[index]})
                                                 : join({type, "(", index, ")"});
}

/// Omits the options that have their default values.
template <class T>
std::string format_options(const T& options) {
  std::optional<T> defaults;
  if constexpr (std::default_initializable<T>) defaults.emplace();
  std::string list;
  for_each_option<T>([&](const char* name, auto member) {
    const std::string text = format_value(options.*member);
    if (!defaults || text != format_value((*defaults).*member))
      append_list_item(list, join({".", name, " = ", text}));
  });
  return join({get_type_name<T>(), "{", list, "}"});
}

/// For a class that is neither the standard library's nor Eigen's.
template <class T>
std::string format_object(const T& value) {
  if constexpr (FormatsItself<T>) {
    return EstimatorTraits<T>::format(value);
  } else if constexpr (requires { EstimatorTraits<T>::format_with(value, ValueFormatter{}); }) {
    return EstimatorTraits<T>::format_with(value, ValueFormatter{});
  } else if constexpr (requires { value.format_with(ValueFormatter{}); }) {
    return value.format_with(ValueFormatter{});
  } else if constexpr (HasStreamOperator<T>) {
    std::ostringstream out;
    out << value;
    return out.str();
  } else if constexpr (HasOptionList<T>) {
    return format_options(value);
  } else {
    return std::string(get_type_name<T>());
  }
}

template <class T>
std::string format_value(const T& value) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    return std::to_string(value);
  } else if constexpr (std::same_as<T, Seed>) {
    return std::to_string(value.value);
  } else if constexpr (std::floating_point<T>) {
    std::array<char, 64> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  } else if constexpr (std::is_enum_v<T>) {
    return format_enumerator(value);
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
    return join({"\"", value, "\""});
  } else if constexpr (std::is_pointer_v<T>) {
    return value != nullptr ? "<pointer>" : "nullptr";
  } else if constexpr (is_specialization_of<T, std::function>) {
    return value ? "<function>" : "{}";
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return value ? format_value(*value) : "std::nullopt";
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return std::visit(ValueFormatter{}, value);
  } else if constexpr (is_specialization_of<T, std::pair>) {
    return join({"{", format_value(value.first), ", ", format_value(value.second), "}"});
  } else if constexpr (requires { T::IsVectorAtCompileTime; }) {
    if (T::IsVectorAtCompileTime || value.size() == 0)
      return format_elements(value.data(), value.size());
    return join({"{", value.rows(), " x ", value.cols(), " matrix}"});
  } else if constexpr (
      requires { value.begin() + std::ssize(value); } || requires { typename T::mapped_type; }) {
    return format_elements(value.begin(), std::ssize(value));
  } else {
    return format_object(value);
  }
}

/// An estimator with the options that differ from their defaults.
template <class E>
std::string format_estimator(const E& estimator) {
  return format_object(estimator);
}

}  // namespace statlearn::detail
