#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include <statlearn/catalog/detail/built_in_types.hpp>
#include <statlearn/catalog/detail/json_node.hpp>

// Options from JSON, by the lists of protocol/detail/option_list.hpp.

namespace statlearn::detail {

/// Accepts a whole number in any notation, such as 7.0 or 1e3.
template <std::integral T, class Node>
T read_integer(const Node& node) {
  using Limits = std::numeric_limits<T>;
  const Json& json = *node.json;
  node.check_kind(json.is_number(), "an integer");
  if (json.is_number_float()) {
    const auto value = json.get<double>();
    node.check_kind(value == std::floor(value), "an integer");
    // An integer just outside 64 bits is rounded to the limit, so the limits are excluded.
    if (value > static_cast<double>(Limits::min()) - 1 &&
        value < static_cast<double>(Limits::max()) + 1)
      return static_cast<T>(value);
  } else if (json.is_number_unsigned() ? std::in_range<T>(json.get<std::uint64_t>())
                                       : std::in_range<T>(json.get<std::int64_t>())) {
    return json.get<T>();
  }
  node.throw_error({"expected an integer from ", std::to_string(Limits::min()), " to ",
                    std::to_string(Limits::max()), ", got ", json.dump()});
}

template <class Enum, class Node>
Enum read_enumerator(const Node& node) {
  const std::vector<std::string> names = get_enumerator_names<Enum>();
  const std::string name = node.get_string();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    node.throw_unknown_name(join({"an enumerator of ", get_type_name<Enum>()}), name, names);
  return static_cast<Enum>(found - names.begin());
}

/// Runs the checks that need no data.
template <class T, class Node>
void validate_parsed(const T& options, const Node& node) {
  try {
    Executor executor;
    EstimatorTraits<T>::validate_options(options, {get_type_name<T>(), executor});
    check_options(get_type_name<T>(), options);
  } catch (const InvalidInput& error) {
    node.throw_error({error.what()});
  }
}

template <class... Splitters, class... Repeatable>
auto declare_splitter(TypeList<Splitters...>, TypeList<Repeatable...>)
    -> OneOf<Splitters..., Repeated<Repeatable>...>;

/// Reads the parts of an estimator whose response has the type Y.
template <class Y>
struct OptionReader {
  using Node = JsonNode<>;
  using Types = BuiltInTypes<Y>;
  using Splitter = decltype(declare_splitter(typename Types::Splitters{},
                                             typename Types::RepeatableSplitters{}));

  /// The options that the object lacks have their defaults.
  template <class T>
  static T read_options(const Node& node) {
    std::vector<std::string> names;
    for_each_option<T>([&](const char* name, auto /*member*/) { names.emplace_back(name); });
    node.check_keys(get_type_name<T>(), names);
    T options{};
    for_each_option<T>([&](const char* name, auto member) {
      if (node.has_member(name)) read_value(node.get_member(name), options.*member);
    });
    return options;
  }

  /// Calls use(options) with the one of `Candidates` that the object's "type" names. The error for
  /// any other type says that it is not `kind`, and also lists `wrapper_names`.
  template <class Result, class... Candidates, class Use>
  static Result read_by_type(TypeList<Candidates...> candidates, const Node& node,
                             std::string_view kind, const std::vector<std::string>& wrapper_names,
                             const Use& use) {
    const std::string type = node.get_type();
    std::vector<std::string> names = list_type_names(candidates);
    const auto index = std::find(names.begin(), names.end(), type) - names.begin();
    if (index == std::ssize(names)) {
      names.insert(names.end(), wrapper_names.begin(), wrapper_names.end());
      node.get_member("type").throw_unknown_name(kind, type, names);
    }
    using Reader = Result (*)(const Node&, const Use&);
    const std::array<Reader, sizeof...(Candidates)> readers{
        &read_validated<Result, Candidates, Use>...};
    return readers[index](node, use);
  }

  /// read_by_type, where each candidate converts to Result.
  template <class Result, class List>
  static Result read_one_of(List candidates, const Node& node, std::string_view kind,
                            const std::vector<std::string>& wrapper_names = {}) {
    return read_by_type<Result>(candidates, node, kind, wrapper_names,
                                [](auto options) { return Result{std::move(options)}; });
  }

  static Splitter read_splitter(const Node& node) {
    if (node.get_type() != "repeated") {
      return read_one_of<Splitter>(typename Types::Splitters{}, node,
                                   join({"a splitter for a ", Types::kind}), {"repeated"});
    }
    node.check_keys("repeated", {"splitter", "times"});
    const auto times = read_integer<Index>(node.get_member("times"));
    return read_by_type<Splitter>(
        typename Types::RepeatableSplitters{}, node.get_member("splitter"),
        join({"a repeatable splitter for a ", Types::kind}), {},
        [&](auto splitter) { return Splitter{repeated(std::move(splitter), times)}; });
  }

  template <class T>
  static void read_value(const Node& node, [[maybe_unused]] T& value) {
    if constexpr (std::same_as<T, bool>) {
      node.check_kind(node.json->is_boolean(), "true or false");
      value = node.json->get<bool>();
    } else if constexpr (std::integral<T>) {
      value = read_integer<T>(node);
    } else if constexpr (std::same_as<T, Seed>) {
      value = read_integer<std::uint64_t>(node);
    } else if constexpr (std::same_as<T, double>) {
      node.check_kind(node.json->is_number(), "a number");
      value = node.json->get<double>();
    } else if constexpr (std::is_enum_v<T>) {
      value = read_enumerator<T>(node);
    } else if constexpr (std::same_as<T, AnyKernel>) {
      value = read_enumerator<SvmKernel>(node);
    } else if constexpr (std::same_as<T, ValidationSplitter>) {
      value = node.json->is_null() ? T() : T(read_splitter(node));
    } else if constexpr (std::same_as<T, Vector> || std::same_as<T, Labels>) {
      const std::vector<Node> elements = node.get_elements();
      value.resize(std::ssize(elements));
      for (Index i = 0; i < value.size(); ++i) read_value(elements[i], value[i]);
    } else if constexpr (HasOptionList<T>) {
      value = read_options<T>(node);
    } else {
      node.throw_error({"JSON cannot express this option; set it in C++"});
    }
  }

  template <class T>
  static void read_value(const Node& node, std::optional<T>& value) {
    value.reset();
    if (!node.json->is_null()) read_value(node, value.emplace());
  }

  template <class T>
  static void read_value(const Node& node, std::vector<T>& values) {
    values.clear();
    for (const Node& element : node.get_elements()) read_value(element, values.emplace_back());
  }

  template <class... Smoothers>
  static void read_value(const Node& node, std::variant<SmoothingSpline, Smoothers...>& value) {
    value = read_one_of<std::variant<SmoothingSpline, Smoothers...>>(
        TypeList<SmoothingSpline, Smoothers...>{}, node, "a smoother");
  }

  /// An array of rows.
  static void read_value(const Node& node, Matrix& matrix) {
    std::vector<std::vector<double>> rows;
    read_value(node, rows);
    for (const std::vector<double>& row : rows) {
      if (row.size() != rows[0].size())
        node.throw_error({"rows must have one length, got ", rows[0].size(), " and ", row.size()});
    }
    matrix.resize(std::ssize(rows), rows.empty() ? 0 : std::ssize(rows[0]));
    for (Index i = 0; i < matrix.rows(); ++i) {
      for (Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = rows[i][j];
    }
  }

  /// An object whose keys are class labels.
  static void read_value(const Node& node, std::map<int, double>& values) {
    for (const std::string& key : node.get_keys()) {
      int label = 0;
      std::from_chars(key.data(), key.data() + key.size(), label);
      if (std::to_string(label) != key)
        node.throw_error({"each key must be an integer class label, got \"", key, "\""});
      read_value(node.get_member(key), values[label]);
    }
  }

  static void read_value(const Node& node, ColumnSelection& columns) {
    for (const Node& key : node.get_elements()) {
      key.check_kind(key.json->is_string() || key.json->is_number(), "a column name or index");
      columns.keys.push_back(key.json->is_string() ? ColumnKey(key.get_string())
                                                   : ColumnKey(read_integer<Index>(key)));
    }
  }

 private:
  template <class Result, class T, class Use>
  static Result read_validated(const Node& node, const Use& use) {
    T options = read_options<T>(node);
    validate_parsed(options, node);
    return use(std::move(options));
  }
};

}  // namespace statlearn::detail
