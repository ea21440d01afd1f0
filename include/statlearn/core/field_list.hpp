#pragma once

#include <functional>
#include <tuple>
#include <utility>

#include <statlearn/core/field_constraints.hpp>

// To be saved, a type lists its fields once, in the order of its constructor:
//
//   static auto fields(auto visit) { return visit("name", &T::member, "other", getter); }
//
// With `saved_name` its type is recorded and checked. What was read must meet the constraints in
// that list (see core/field_constraints.hpp), and then is_consistent() if the type has it. These
// names, and the numbers of the enumerators, are the file format.

namespace statlearn::detail {

template <class T>
auto get_field_list() {
  return T::fields([](auto... names_and_getters) { return std::tuple(names_and_getters...); });
}

struct AnyFields {
  int operator()(auto... /*fields*/) const { return 0; }
};

template <class T>
concept HasFields = requires { T::fields(AnyFields{}); };

template <class T, template <class...> class Template>
inline constexpr bool is_specialization_of = false;

template <template <class...> class Template, class... Arguments>
inline constexpr bool is_specialization_of<Template<Arguments...>, Template> = true;

template <class T>
concept TupleLike = is_specialization_of<T, std::pair> || is_specialization_of<T, std::tuple>;

template <class Getter, class T>
decltype(auto) get_field(const Getter& getter, const T& value) {
  if constexpr (is_specialization_of<Getter, ConstrainedField>) {
    return std::invoke(getter.getter, value);
  } else {
    return std::invoke(getter, value);
  }
}

template <class T>
consteval bool require_fields() {
  static_assert(HasFields<T>, "to be saved, a model needs a static member fields(visit)");
  return HasFields<T>;
}

template <std::size_t Count, class Call>
auto with_indices(const Call& call) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return call(std::integral_constant<std::size_t, I>{}...);
  }(std::make_index_sequence<Count>{});
}

}  // namespace statlearn::detail
