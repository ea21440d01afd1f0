#pragma once

#include <concepts>
#include <type_traits>

#include <statlearn/core/concepts.hpp>

// Which Eigen objects can be read in place, and how to evaluate the others.

namespace statlearn::detail {

template <class Derived>
void accept_plain(const Eigen::PlainObjectBase<Derived>&);

/// An Eigen::Matrix or Eigen::Array.
template <class T>
concept PlainObject = requires(const T& x) { accept_plain(x); };

/// Whether data() and the strides of an Eigen type locate its entries. DirectAccessBit does not
/// ensure that: Eigen 5.0 sets it on vector-shaped IndexedViews whose strides are wrong, and every
/// block or transpose of one inherits it. So only storage, and these views of storage, qualify.
template <class T>
inline constexpr bool has_valid_strides = PlainObject<T>;
template <class T>
inline constexpr bool has_valid_strides<const T> = has_valid_strides<T>;
template <class T, int Options, class Stride>
inline constexpr bool has_valid_strides<Eigen::Map<T, Options, Stride>> = true;
template <class T, int Options, class Stride>
inline constexpr bool has_valid_strides<Eigen::Ref<T, Options, Stride>> = true;
template <class T, int RowCount, int ColumnCount, bool IsInnerPanel>
inline constexpr bool has_valid_strides<Eigen::Block<T, RowCount, ColumnCount, IsInnerPanel>> =
    has_valid_strides<T>;
template <class T, int Size>
inline constexpr bool has_valid_strides<Eigen::VectorBlock<T, Size>> = has_valid_strides<T>;
template <class T>
inline constexpr bool has_valid_strides<Eigen::Transpose<T>> = has_valid_strides<T>;
template <class T>
inline constexpr bool has_valid_strides<Eigen::ArrayWrapper<T>> = has_valid_strides<T>;
template <class T>
inline constexpr bool has_valid_strides<Eigen::MatrixWrapper<T>> = has_valid_strides<T>;

template <class T>
concept Stored = (std::same_as<std::remove_const_t<typename T::Scalar>, double> ||
                  std::same_as<std::remove_const_t<typename T::Scalar>, float>) &&
                 has_valid_strides<T>;

/// The value of an Eigen expression. Its own eval() does not compile for every indexed view.
template <class Scalar, class T>
Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> evaluate_expression(const T& expression) {
  constexpr bool claims_storage = (T::Flags & Eigen::DirectAccessBit) != 0;
  if constexpr (claims_storage && !has_valid_strides<T> && requires { expression.startRow(); }) {
    // A block has already taken over the wrong strides.
    return evaluate_expression<Scalar>(expression.nestedExpression())
        .block(expression.startRow(), expression.startCol(), expression.rows(), expression.cols());
  } else if constexpr (claims_storage) {
    // The function hides data() and the strides from Eigen's assignment too.
    return expression.unaryExpr(
        [](typename T::Scalar value) { return static_cast<Scalar>(value); });
  } else {
    return expression.template cast<Scalar>();
  }
}

/// The argument itself if it is a PlainObject, and otherwise its value.
template <class T>
decltype(auto) to_plain(const T& values) {
  if constexpr (PlainObject<T>) {
    return values;
  } else {
    return evaluate_expression<typename T::Scalar>(values);
  }
}

}  // namespace statlearn::detail
