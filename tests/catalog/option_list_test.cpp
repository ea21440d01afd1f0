#include <statlearn/io/save.hpp>

#include "support/support.hpp"

// The lists of options and enumerators are held to the declarations, as the compiler sees them.

namespace option_list_test {

using detail::BuiltInTypes;
using detail::format_value;
using detail::TypeList;

/// One more initializer would be one too many.
template <class T, class... Members>
constexpr bool has_only_members = requires(Members... members) { T{members...}; } &&
                                  !requires(Members... members) { T{members..., {}}; };

template <class T, class... Members>
constexpr bool lists_every_member(TypeList<Members...> /*listed*/) {
  return std::is_empty_v<T> || has_only_members<T, Members...>;
}

template <class T, class... Members, class Member, class... Rest>
constexpr bool lists_every_member(TypeList<Members...> /*listed*/, const char* /*name*/,
                                  Member T::* /*member*/, Rest... rest) {
  return lists_every_member<T>(TypeList<Members..., Member>{}, rest...);
}

static_assert(lists_every_member<Ridge>(TypeList<>{}, "lambda", &Ridge::lambda, "intercept",
                                        &Ridge::intercept));
static_assert(!lists_every_member<Ridge>(TypeList<>{}, "lambda", &Ridge::lambda));

/// Ends with the identifier of a member or an enumerator, and "]".
template <auto Value>
const char* get_value_signature() {
  return __PRETTY_FUNCTION__;
}

template <class T>
constexpr auto option_list =
    detail::apply_option_list<T>([](auto... list) { return std::tuple(list...); });

template <class T, std::size_t... I>
void check_option_names(std::index_sequence<I...> /*indices*/) {
  const std::vector<std::string> names{std::get<2 * I>(option_list<T>)...};
  const std::vector<std::string> signatures{
      get_value_signature<std::get<2 * I + 1>(option_list<T>)>()...};
  for (std::size_t i = 0; i < names.size(); ++i) {
    CAPTURE(names[i], signatures[i]);
    CHECK(signatures[i].ends_with("::" + names[i] + "]"));
    CHECK(std::count(names.begin(), names.end(), names[i]) == 1);
  }
}

template <class Enum, std::size_t... I>
void check_enumerator_names(std::index_sequence<I...> /*values*/) {
  std::vector<std::string> expected;
  for (const std::string_view signature : {get_value_signature<static_cast<Enum>(I)>()...}) {
    // A value without a name is printed as a cast.
    const std::string_view name = signature.substr(signature.rfind(':') + 1);
    if (name.find(')') == std::string_view::npos)
      expected.emplace_back(name.substr(0, name.size() - 1));
  }
  CHECK(detail::get_enumerator_names<Enum>() == expected);
}

template <class Value>
struct Example {
  std::string json;
  Value value;
};

/// A value that differs from `initial`, if JSON can express one.
template <class T>
std::optional<Example<T>> make_example([[maybe_unused]] const T& initial) {
  if constexpr (std::same_as<T, bool>) {
    return {{initial ? "false" : "true", !initial}};
  } else if constexpr (std::integral<T> || std::same_as<T, Seed>) {
    return {{"123456789012", 123456789012}};
  } else if constexpr (std::same_as<T, double>) {
    return {{"0.30000000000000004", 0.1 + 0.2}};
  } else if constexpr (std::is_enum_v<T>) {
    check_enumerator_names<T>(std::make_index_sequence<12>());
    const int index = initial == T{} ? 1 : 0;
    return {{'"' + detail::get_enumerator_names<T>().at(index) + '"', static_cast<T>(index)}};
  } else if constexpr (std::same_as<T, AnyKernel>) {
    return {{make_example(SvmKernel::rbf)->json, SvmKernel::linear}};
  } else if constexpr (detail::is_specialization_of<T, std::optional>) {
    const auto inner = make_example(typename T::value_type{});
    return {{inner->json, inner->value}};
  } else if constexpr (detail::is_specialization_of<T, std::vector>) {
    const auto inner = make_example(typename T::value_type{});
    return {{"[" + inner->json + "," + inner->json + "]", T(2, inner->value)}};
  } else if constexpr (std::same_as<T, Vector> || std::same_as<T, Labels>) {
    return {{"[3, -1]", T{{3, -1}}}};
  } else if constexpr (std::same_as<T, Matrix>) {
    return {{"[[1, 2, 3], [4, 5, 6]]", Matrix{{1, 2, 3}, {4, 5, 6}}}};
  } else if constexpr (std::same_as<T, ColumnSelection>) {
    return {{R"(["age", 2])", {"age", 2}}};
  } else if constexpr (std::same_as<T, std::map<int, double>>) {
    return {{R"({"-1": 2.5, "4": 1})", {{-1, 2.5}, {4, 1}}}};
  } else if constexpr (std::same_as<T, ValidationSplitter>) {
    return {{R"({"type": "Holdout", "seed": 3})", Holdout{.seed = 3}}};
  } else if constexpr (std::same_as<T, Run>) {
    return {{R"({"threads": 2})", {.threads = 2}}};
  } else if constexpr (std::same_as<T, Additive::Smoother>) {
    return {{R"({"type": "Loess", "span": 0.5})", Loess{.span = 0.5}}};
  } else {
    static_assert(std::same_as<T, Unlabelled>);
    return std::nullopt;
  }
}

template <class T>
void check_option_list() {
  CAPTURE(detail::get_type_name<T>());
  constexpr auto is_complete = [](auto... list) {
    return lists_every_member<T>(TypeList<>{}, list...);
  };
  static_assert(detail::apply_option_list<T>(is_complete), "list_options lacks a member");
  check_option_names<T>(
      std::make_index_sequence<std::tuple_size_v<decltype(option_list<T>)> / 2>());
}

/// Printed numbers are exact, so equal text means equal options.
template <class Y, class T>
void check_round_trips() {
  check_option_list<T>();
  detail::for_each_option<T>([](const std::string& name, auto member) {
    T expected{};
    const auto example = make_example(expected.*member);
    if (!example) return;
    expected.*member = example->value;
    const detail::Json json = detail::parse_json("{\"" + name + "\": " + example->json + "}");
    const T actual = detail::OptionReader<Y>::template read_options<T>({&json});
    CHECK(format_value(actual) == detail::join({detail::get_type_name<T>(), "{.", name, " = ",
                                                format_value(example->value), "}"}));
  });
}

template <class Y, class... Types>
void check_types(TypeList<Types...> /*types*/) {
  (check_round_trips<Y, Types>(), ...);
}

TEST_CASE("Each option is listed, and is parsed and printed alone", "[parse]") {
  check_types<Vector>(BuiltInTypes<Vector>::Estimators{});
  check_types<Vector>(BuiltInTypes<Vector>::Losses{});
  check_types<Vector>(detail::BuiltInSteps{});
  check_types<Vector>(TypeList<TransformedResponseOptions, SelfTrainingOptions, Hierarchical>{});
  check_types<Labels>(BuiltInTypes<Labels>::Estimators{});
  check_types<Labels>(BuiltInTypes<Labels>::Splitters{});
  check_types<Labels>(BuiltInTypes<Labels>::Losses{});
  check_option_list<Run>();
}

template <class Y, class... Types>
void check_listed_if_accepted(TypeList<Types...> types) {
  const auto listed = detail::list_type_names(typename BuiltInTypes<Y>::Estimators{});
  std::vector<bool> is_listed;
  for (const std::string& name : detail::list_type_names(types))
    is_listed.push_back(std::count(listed.begin(), listed.end(), name) == 1);
  CHECK(is_listed == std::vector<bool>{detail::EstimatorOf<Types, Y>...});
}

TEST_CASE("An estimator of both kinds is listed as both", "[parse]") {
  check_listed_if_accepted<Labels>(BuiltInTypes<Vector>::Estimators{});
  check_listed_if_accepted<Vector>(BuiltInTypes<Labels>::Estimators{});
}

}  // namespace option_list_test
