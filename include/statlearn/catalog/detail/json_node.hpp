#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <statlearn/io/detail/json_writer.hpp>
#include <statlearn/io/detail/nesting.hpp>
#include <statlearn/text/detail/near_match.hpp>

// JSON that a person wrote: every error gives a position in the text or a path such as
// $.steps[1].k.

namespace statlearn::detail {

/// A SAX handler that throws InvalidInput for malformed JSON, a duplicate key or deep nesting.
template <class = void>
class JsonValidator {
 public:
  bool null() { return count_value(); }
  bool boolean(bool /*value*/) { return count_value(); }
  bool number_integer(std::int64_t /*value*/) { return count_value(); }
  bool number_unsigned(std::uint64_t /*value*/) { return count_value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return count_value(); }
  bool string(const std::string& /*value*/) { return count_value(); }
  bool binary(const Json::binary_t& /*value*/) { return count_value(); }
  bool start_object(std::size_t /*size*/) { return open_scope(); }
  bool start_array(std::size_t /*size*/) { return open_scope(); }
  bool end_object() { return close_scope(); }
  bool end_array() { return close_scope(); }

  bool key(const std::string& name) {
    scopes_.back().key = name;
    if (scopes_.back().keys.insert(name).second) return true;
    std::string path = "$";
    for (const Scope& scope : scopes_)
      path += scope.keys.empty() ? join({"[", scope.value_count, "]"}) : join({".", scope.key});
    fail<InvalidInput>({path, ": duplicate key"});
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string_view message = error.what();  // It starts with "[identifier] ".
    fail<InvalidInput>(
        {"malformed JSON at byte ", position, ": ", message.substr(message.find(' ') + 1)});
  }

 private:
  struct Scope {
    std::set<std::string> keys;  ///< Empty for an array.
    std::string key;
    Index value_count = 0;
  };

  bool count_value() {
    if (!scopes_.empty()) ++scopes_.back().value_count;
    return true;
  }

  bool open_scope() {
    check_depth(scopes_.size() + 1);
    scopes_.emplace_back();
    return true;
  }

  bool close_scope() {
    scopes_.pop_back();
    return count_value();
  }

  std::vector<Scope> scopes_;
};

template <class = void>
Json parse_json(std::string_view text) {
  // The JSON library would take it for the end of the text.
  if (const std::size_t position = text.find('\0'); position != std::string_view::npos)
    fail<InvalidInput>({"malformed JSON at byte ", position + 1, ": a null character"});
  JsonValidator<> validator;
  Json::sax_parse(text, &validator);
  return Json::parse(text);
}

/// A value in a document, which must outlive it.
template <class = void>
struct JsonNode {
  using Names = std::vector<std::string>;

  const Json* json;
  std::string path = "$";
  std::size_t depth = 0;

  [[noreturn]] void throw_error(MessageParts cause) const {
    fail<InvalidInput>({path, ": ", join(cause)});
  }

  void check_kind(bool is_expected, std::string_view expected) const {
    if (is_expected) return;
    if (json->is_structured()) throw_error({"expected ", expected, ", got an ", json->type_name()});
    throw_error({"expected ", expected, ", got ", json->dump()});
  }

  /// `kind` says what the names are, in the singular.
  [[noreturn]] void throw_unknown_name(std::string_view kind, const std::string& name,
                                       const Names& valid_names) const {
    std::string list;
    for (const std::string& valid : valid_names)
      list.append(list.empty() ? "" : ", ").append(valid);
    const std::string suggestion = suggest_near_match(name, valid_names);
    throw_error({"\"", name, "\" is not ", kind, suggestion.empty() ? "." : suggestion,
                 " Valid names: ", list.empty() ? "none" : list});
  }

  [[nodiscard]] bool has_member(const std::string& key) const { return json->contains(key); }

  [[nodiscard]] JsonNode get_member(const std::string& key) const {
    check_kind(json->is_object(), join({"an object with the key \"", key, "\""}));
    if (!has_member(key)) throw_error({"the key \"", key, "\" is required"});
    return {&json->at(key), join({path, ".", key}), depth + 1};
  }

  [[nodiscard]] Names get_keys() const {
    check_kind(json->is_object(), "an object");
    Names keys;
    for (auto member = json->begin(); member != json->end(); ++member) keys.push_back(member.key());
    return keys;
  }

  [[nodiscard]] std::vector<JsonNode> get_elements() const {
    check_kind(json->is_array(), "an array");
    std::vector<JsonNode> elements;
    for (const Json& element : *json)
      elements.push_back({&element, join({path, "[", elements.size(), "]"}), depth + 1});
    return elements;
  }

  [[nodiscard]] std::string get_string() const {
    check_kind(json->is_string(), "a string");
    return json->template get<std::string>();
  }

  [[nodiscard]] std::string get_type() const { return get_member("type").get_string(); }

  /// Each key must be one of `options`, or be "type" with the value `type`.
  void check_keys(std::string_view type, const Names& options) const {
    for (const std::string& key : get_keys()) {
      if (key == "type") {
        if (get_type() != type)
          throw_error({"type must be \"", type, "\", got \"", get_type(), "\""});
      } else if (std::find(options.begin(), options.end(), key) == options.end()) {
        get_member(key).throw_unknown_name(join({"an option of ", type}), key, options);
      }
    }
  }
};

}  // namespace statlearn::detail
