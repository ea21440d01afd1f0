#pragma once

#include <bit>

#include <nlohmann/json.hpp>

#include <statlearn/core/field_writer.hpp>
#include <statlearn/core/floating_point.hpp>

namespace statlearn::detail {

using Json = nlohmann::ordered_json;

/// JSON has no infinity or NaN.
inline Json real_to_json(double value) {
  if (is_finite(value)) return value;
  return is_nan(value) ? "nan" : join({value});
}

/// Builds the JSON value of a model, for a text file or for CBOR.
class JsonWriter final : public FieldWriter {
 public:
  JsonWriter(Json& root, bool is_binary) : next_(&root), is_binary_(is_binary) {}

  void write_scalar(Scalar value) override {
    const double* real = std::get_if<double>(&value);
    add_value() = real != nullptr ? real_to_json(*real)
                                  : std::visit([](auto scalar) { return Json(scalar); }, value);
  }

  /// They go into CBOR as one string of little-endian bytes.
  void write_reals(std::span<const double> values) override {
    if (!is_binary_) return write_array(values, *this);
    std::vector<std::uint8_t> bytes(8 * values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto bits = std::bit_cast<std::uint64_t>(values[i]);
      for (int b = 0; b < 8; ++b) bytes[8 * i + b] = static_cast<std::uint8_t>(bits >> (8 * b));
    }
    add_value() = Json::binary(std::move(bytes));
  }

  void begin_array() override { open_containers_.push_back(&(add_value() = Json::array())); }

  void begin_object(std::size_t key_count) override {
    open_containers_.push_back(&(add_value() = Json::object()));
    // Growing it would copy the large fields.
    open_containers_.back()->get_ref<Json::object_t&>().reserve(key_count);
  }

  void write_key(std::string_view key) override {
    next_ = &(*open_containers_.back())[std::string(key)];
  }
  void end_container() override { open_containers_.pop_back(); }

 private:
  Json& add_value() {
    const bool is_in_array = !open_containers_.empty() && open_containers_.back()->is_array();
    return is_in_array ? open_containers_.back()->emplace_back() : *next_;
  }

  Json* next_;  ///< The root, or the value of the last key.
  std::vector<Json*> open_containers_;
  bool is_binary_;
};

}  // namespace statlearn::detail
