#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/errors.hpp>
#include <statlearn/core/field_list.hpp>

namespace statlearn::detail {

/// Receives a model as a sequence of events. A type-erased model writes itself through this, and so
/// needs no JSON library until it is saved.
class FieldWriter {
 public:
  using Scalar =
      std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string_view>;

  FieldWriter() = default;
  FieldWriter(const FieldWriter&) = delete;
  FieldWriter& operator=(const FieldWriter&) = delete;

  virtual void write_scalar(Scalar value) = 0;

  /// The values of a matrix.
  virtual void write_reals(std::span<const double> values) = 0;

  virtual void begin_array() = 0;
  virtual void begin_object(std::size_t key_count) = 0;

  /// Precedes each value of an object.
  virtual void write_key(std::string_view key) = 0;

  /// Ends the innermost array or object.
  virtual void end_container() = 0;

 protected:
  ~FieldWriter() = default;
};

/// A type-erased value, whose `write` gives the fields of what it holds.
struct ErasedFields {};

template <class T>
void write_fields(const T& value, FieldWriter& writer);

template <class T>
void write_field(std::string_view key, const T& value, FieldWriter& writer) {
  writer.write_key(key);
  write_fields(value, writer);
}

template <class Range>
void write_array(const Range& values, FieldWriter& writer) {
  writer.begin_array();
  for (const auto& element : values) write_fields(element, writer);
  writer.end_container();
}

template <Dense T>
void write_matrix(const T& matrix, FieldWriter& writer) {
  using Scalar = std::conditional_t<std::integral<typename T::Scalar>, typename T::Scalar, double>;
  const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>& by_columns =
      matrix.template cast<Scalar>();
  const std::span<const Scalar> values(by_columns.data(), by_columns.size());
  writer.begin_object(3);
  write_field("rows", matrix.rows(), writer);
  write_field("columns", matrix.cols(), writer);
  writer.write_key("values");
  if constexpr (std::integral<Scalar>) {
    write_array(values, writer);
  } else {
    writer.write_reals(values);
  }
  writer.end_container();
}

template <HasFields T>
void write_object(const T& value, FieldWriter& writer) {
  const auto list = get_field_list<T>();
  constexpr std::size_t count = std::tuple_size_v<decltype(list)> / 2;
  writer.begin_object(count + 1);
  if constexpr (requires { T::saved_name; }) {
    writer.write_key("type");
    writer.write_scalar(std::string_view(T::saved_name));
  }
  with_indices<count>([&](auto... i) {
    (write_field(std::get<2 * i>(list), get_field(std::get<2 * i + 1>(list), value), writer), ...);
  });
  writer.end_container();
}

/// A type that lists no fields is an error only at run time, since a type-erased model may hold one
/// and never be saved.
template <class T>
void write_fields([[maybe_unused]] const T& value, [[maybe_unused]] FieldWriter& writer) {
  if constexpr (std::same_as<T, bool>) {
    writer.write_scalar(value);
  } else if constexpr (std::floating_point<T>) {
    writer.write_scalar(static_cast<double>(value));
  } else if constexpr (std::unsigned_integral<T>) {
    writer.write_scalar(static_cast<std::uint64_t>(value));
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    writer.write_scalar(static_cast<std::int64_t>(value));
  } else if constexpr (std::same_as<T, std::string>) {
    writer.write_scalar(std::string_view(value));
  } else if constexpr (Dense<T>) {
    write_matrix(value, writer);
  } else if constexpr (is_specialization_of<T, std::optional>) {
    value ? write_fields(*value, writer) : writer.write_scalar(nullptr);
  } else if constexpr (is_specialization_of<T, std::variant>) {
    writer.begin_object(2);
    write_field("kind", value.index(), writer);
    std::visit([&](const auto& alternative) { write_field("value", alternative, writer); }, value);
    writer.end_container();
  } else if constexpr (is_specialization_of<T, std::vector>) {
    write_array(value, writer);
  } else if constexpr (TupleLike<T>) {
    writer.begin_array();
    std::apply([&](const auto&... elements) { (write_fields(elements, writer), ...); }, value);
    writer.end_container();
  } else if constexpr (std::derived_from<T, ErasedFields>) {
    value.write(writer);
  } else if constexpr (HasFields<T>) {
    write_object(value, writer);
  } else {
    fail<InvalidInput>(
        {"to be saved, a model and each of its parts need a static member fields(visit)"});
  }
}

}  // namespace statlearn::detail
