#pragma once

#include <bit>
#include <memory>

#include <statlearn/io/detail/json_writer.hpp>

// Models from JSON, by their lists of fields; see core/field_list.hpp.

namespace statlearn::detail {

inline void check_condition(bool condition, const char* message) {
  if (!condition) fail<InvalidInput>({message});
}

/// Call in a catch block. Prefixes the message with the name of the field that was being read.
[[noreturn, gnu::cold]] inline void rethrow_with_field(const std::string& field_name) {
  try {
    throw;
  } catch (const InvalidInput& error) {
    std::string_view message = error.what();
    const bool has_path = message.starts_with("field ");
    fail<InvalidInput>(
        {"field ", field_name, has_path ? "." : ": ", message.substr(has_path ? 6 : 0)});
  } catch (const Json::exception& error) {
    fail<InvalidInput>({"field ", field_name, ": ", error.what()});
  }
}

template <class Number>
void check_numbers(std::span<const Number> numbers, const FieldConstraint& constraint) {
  using Order = FieldConstraint::Order;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto value = static_cast<double>(numbers[i]);
    if (is_nan(value) || value < constraint.minimum || value > constraint.maximum)
      fail<InvalidInput>({"must be ", constraint.description, ", got ", value});
    if (i == 0 || constraint.order == Order::any) continue;
    const auto previous = static_cast<double>(numbers[i - 1]);
    if (value < previous || (value == previous && constraint.order == Order::increasing))
      fail<InvalidInput>(
          {"must be ", constraint.description, ", got ", value, " after ", previous});
  }
}

/// Applies a constraint to every number in a value.
template <class T>
void check_constraint(const T& value, const FieldConstraint& constraint) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    const auto number = static_cast<double>(value);
    check_numbers(std::span(&number, 1), constraint);
  } else if constexpr (Dense<T>) {
    check_numbers(std::span(value.data(), value.size()), constraint);
  } else if constexpr (is_specialization_of<T, std::optional>) {
    if (value) check_constraint(*value, constraint);
  } else if constexpr (HasFields<T>) {
    const auto list = get_field_list<T>();
    with_indices<std::tuple_size_v<decltype(list)> / 2>([&](auto... i) {
      (check_constraint(get_field(std::get<2 * i + 1>(list), value), constraint), ...);
    });
  } else if constexpr (std::is_arithmetic_v<typename T::value_type>) {
    check_numbers(std::span(value), constraint);
  } else {
    for (const auto& element : value) check_constraint(element, constraint);
  }
}

class ErasedModel;
struct ReadContext;

/// Reads the models of one saved_name without their type being named.
struct ModelReader {
  std::string_view saved_name;
  std::shared_ptr<const ErasedModel> (*read)(const Json&, const ReadContext&);
};

struct ReadContext {
  int version = 0;  ///< The file's format version, on which a migration of older fields can branch.
  std::span<const ModelReader> user_readers = {};
};

template <class T>
T from_fields(const Json& json, const ReadContext& context);

/// Specialised in catalog/, which knows every built-in model.
template <class T>
struct ErasedReader;

/// The sizes must agree with the values that are there, so a wrong one allocates nothing.
template <Dense T>
T matrix_from_json(const Json& json, const ReadContext& context) {
  using Scalar = typename T::Scalar;
  const auto rows = from_fields<int>(json.at("rows"), context);
  const auto columns = from_fields<int>(json.at("columns"), context);
  const Json& cells = json.at("values");
  const auto count =
      static_cast<Index>(cells.is_binary() ? cells.get_binary().size() / 8 : cells.size());
  check_condition(rows >= 0 && columns >= 0 && Index{rows} * columns == count &&
                      (T::RowsAtCompileTime < 0 || T::RowsAtCompileTime == rows) &&
                      (T::ColsAtCompileTime < 0 || T::ColsAtCompileTime == columns),
                  "a matrix has the wrong size");
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> matrix(rows, columns);
  if (cells.is_binary() && std::floating_point<Scalar>) {
    const std::uint8_t* bytes = cells.get_binary().data();
    for (Index i = 0; i < count; ++i) {
      std::uint64_t bits = 0;
      for (int b = 0; b < 8; ++b) bits |= std::uint64_t{bytes[8 * i + b]} << (8 * b);
      matrix(i) = static_cast<Scalar>(std::bit_cast<double>(bits));
    }
  } else {
    for (Index i = 0; i < count; ++i) matrix(i) = from_fields<Scalar>(cells.at(i), context);
  }
  return matrix;
}

template <class T, std::size_t Kind = 0>
T variant_from_json(const Json& json, const ReadContext& context) {
  if constexpr (Kind + 1 < std::variant_size_v<T>) {
    if (json.at("kind") != Kind) return variant_from_json<T, Kind + 1>(json, context);
  }
  check_condition(json.at("kind") == Kind, "the requested type has no such variant alternative");
  return T(std::in_place_index<Kind>,
           from_fields<std::variant_alternative_t<Kind, T>>(json.at("value"), context));
}

template <class T, class Getter>
auto read_field(const Json& object, const std::string& field_name, const Getter& getter,
                const ReadContext& context) try {
  using Value = std::remove_cvref_t<decltype(get_field(getter, std::declval<const T&>()))>;
  if constexpr (is_specialization_of<Value,
                                     std::optional>) {  // Older files may lack an optional field.
    if (object.is_object() && !object.contains(field_name)) return Value();
  }
  auto value = from_fields<Value>(object.at(field_name), context);
  if constexpr (is_specialization_of<Getter, ConstrainedField>)
    check_constraint(value, getter.constraint);
  return value;
} catch (...) {
  rethrow_with_field(field_name);
}

template <class T>
T object_from_json(const Json& json, const ReadContext& context) {
  if constexpr (requires { T::saved_name; }) {
    const std::string type = json.is_object() ? json.value("type", "") : "";
    if (type != T::saved_name) {
      fail<InvalidInput>({"holds ", type.empty() ? "an unnamed type" : type, " where ",
                          T::saved_name, " was expected"});
    }
  }
  const auto list = get_field_list<T>();
  T value = with_indices<std::tuple_size_v<decltype(list)> / 2>([&](auto... i) {
    return T{read_field<T>(json, std::get<2 * i>(list), std::get<2 * i + 1>(list), context)...};
  });
  if constexpr (requires { value.is_consistent(); })
    check_condition(value.is_consistent(),
                    "the sizes, indices or values of its fields are inconsistent");
  return value;
}

template <class T>
T from_fields(const Json& json, [[maybe_unused]] const ReadContext& context) {
  if constexpr (std::floating_point<T>) {
    if (json == "nan") return std::numeric_limits<T>::quiet_NaN();
    if (json == "inf" || json == "-inf")
      return static_cast<T>(json == "inf" ? infinity : -infinity);
    return json.get<T>();
  } else if constexpr (std::is_enum_v<T>) {
    const auto value = static_cast<T>(from_fields<int>(json, context));
    check_condition(json == static_cast<int>(value), "an enumerator is out of range");
    return value;
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
    return json.get<T>();
  } else if constexpr (std::integral<T>) {
    check_condition(json.is_number_integer() && Json(json.get<T>()) == json,
                    "an integer is out of range");
    return json.get<T>();
  } else if constexpr (Dense<T>) {
    return matrix_from_json<T>(json, context);
  } else if constexpr (is_specialization_of<T, std::optional>) {
    return json.is_null() ? T() : T(from_fields<typename T::value_type>(json, context));
  } else if constexpr (is_specialization_of<T, std::variant>) {
    return variant_from_json<T>(json, context);
  } else if constexpr (is_specialization_of<T, std::vector>) {
    T values;
    for (const Json& element : json.get_ref<const Json::array_t&>()) {
      values.push_back(from_fields<typename T::value_type>(element, context));
    }
    return values;
  } else if constexpr (TupleLike<T>) {
    if (!json.is_array() || json.size() != std::tuple_size_v<T>) {
      fail<InvalidInput>(
          {"does not hold the ", std::tuple_size_v<T>, " models that were expected"});
    }
    return with_indices<std::tuple_size_v<T>>([&](auto... i) {
      return T{from_fields<std::remove_cv_t<std::tuple_element_t<i, T>>>(json.at(i()), context)...};
    });
  } else if constexpr (std::derived_from<T, ErasedFields>) {
    return ErasedReader<T>::read(json, context);
  } else if constexpr (require_fields<T>()) {
    return object_from_json<T>(json, context);
  }
}

}  // namespace statlearn::detail
