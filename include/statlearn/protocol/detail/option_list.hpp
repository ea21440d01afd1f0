#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <statlearn/protocol/estimator_traits.hpp>

// Printing and parsing both derive from these lists. A type lists its options in the order of their
// declaration, in its EstimatorTraits or in the type itself:
//
//   static constexpr auto list_options(auto visit) { return visit("k", &T::k, "seed", &T::seed); }
//
// An enum whose values count from 0 has their names beside it:
//
//   constexpr const char* list_enumerators(Distance /*tag*/) { return "euclidean manhattan"; }

namespace statlearn::detail {

struct IgnoreOptions {
  constexpr void operator()(auto... /*names_and_members*/) const {}
};

template <class T>
concept ListsOptions = requires { T::list_options(IgnoreOptions{}); };

template <class T>
concept HasOptionList = ListsOptions<T> || ListsOptions<EstimatorTraits<T>> ||
                        (std::is_empty_v<T> && std::is_aggregate_v<T>);

/// Returns visit(name, member pointer, name, member pointer, ...).
template <HasOptionList T, class Visit>
constexpr auto apply_option_list(Visit visit) {
  if constexpr (ListsOptions<EstimatorTraits<T>>) {
    return EstimatorTraits<T>::list_options(visit);
  } else if constexpr (ListsOptions<T>) {
    return T::list_options(visit);
  } else {
    return visit();
  }
}

template <class Visit, class Member, class... Rest>
void visit_option_pairs(const Visit& visit, const char* name, Member member, Rest... rest) {
  visit(name, member);
  if constexpr (sizeof...(Rest) > 0) visit_option_pairs(visit, rest...);
}

/// Calls visit(name, member pointer) for each option of T.
template <HasOptionList T, class Visit>
void for_each_option(const Visit& visit) {
  apply_option_list<T>([&](auto... list) {
    if constexpr (sizeof...(list) > 0) visit_option_pairs(visit, list...);
  });
}

template <class Enum>
std::vector<std::string> get_enumerator_names() {
  std::vector<std::string> names;
  if constexpr (requires { list_enumerators(Enum{}); }) {
    for (std::string_view list = list_enumerators(Enum{}); !list.empty();) {
      names.emplace_back(list.substr(0, list.find(' ')));
      list.remove_prefix(std::min(names.back().size() + 1, list.size()));
    }
  }
  return names;
}

/// Ends with "T = name]" in GCC and Clang.
template <class T>
constexpr const char* get_signature() {
  return __PRETTY_FUNCTION__;
}

/// The type in a result of get_signature, without its enclosing scopes.
constexpr std::string_view extract_type_name(std::string_view signature) {
  std::size_t start = signature.find("T = ") + 4;
  int depth = 0;
  for (std::size_t i = start; i < signature.size(); ++i) {
    const char c = signature[i];
    if (c == '<' || c == '(') ++depth;
    if (c == '>' || c == ')') --depth;
    if (c == ':' && depth == 0) start = i + 1;
  }
  const std::string_view name = signature.substr(start, signature.size() - 1 - start);
  return name.starts_with("(lambda") || name.starts_with("<lambda") ? "<function>" : name;
}

/// An estimator whose errors start with "Name::fit" is Name, which may be an alias.
template <class T>
constexpr std::string_view get_type_name() {
  constexpr std::string_view name = estimator_name<T>;
  return name.ends_with("::fit") ? name.substr(0, name.size() - 5)
                                 : extract_type_name(get_signature<T>());
}

}  // namespace statlearn::detail
