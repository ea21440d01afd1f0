#pragma once

#include <filesystem>
#include <fstream>
#include <sstream>

#include <statlearn/io/detail/json_reader.hpp>
#include <statlearn/io/detail/nesting.hpp>
#include <statlearn/io/detail/write_file.hpp>

// A file is {"format": "statlearn", "version": 2, "model": ..., "checksum": 16 hex digits}, in JSON
// or CBOR. That envelope never changes, so every release can tell a newer file from a damaged one.

namespace statlearn {

/// The version of the files that this release writes.
inline constexpr int format_version = 2;

namespace detail {

inline constexpr std::string_view checksum_key = "checksum";

/// 64-bit FNV-1a. JSON may have had its line ends converted, so there carriage returns do not
/// count.
inline std::string compute_checksum(std::string_view bytes, bool binary) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) {
    if (binary || byte != '\r') hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  std::string digits(16, '0');
  for (char& digit : digits) digit = "0123456789abcdef"[(hash = std::rotl(hash, 4)) & 15];
  return digits;
}

/// Overwrites the checksum field with the checksum of the bytes before its key.
inline void write_checksum(std::string& bytes, bool binary) {
  const std::size_t key = bytes.rfind(checksum_key);
  const std::size_t digits = bytes.find_first_of("0123456789abcdef", key + checksum_key.size());
  bytes.replace(digits, 16, compute_checksum(std::string_view(bytes).substr(0, key), binary));
}

inline bool has_valid_checksum(std::string_view bytes, bool binary) {
  const std::size_t key = bytes.rfind(checksum_key);
  if (key == std::string_view::npos) return false;
  const std::string sum = compute_checksum(bytes.substr(0, key), binary);
  return binary
             ? bytes.substr(key + checksum_key.size()) == 'p' + sum  // 'p' starts a string of 16.
             : bytes.find(sum, key) != std::string_view::npos;
}

inline void save_json(Json model, const std::filesystem::path& path, bool binary) {
  Json file{{"format", "statlearn"},
            {"version", format_version},
            {"model", nullptr},
            {checksum_key, std::string(16, '0')}};
  file["model"] = std::move(model);
  std::string bytes;
  try {
    if (binary) {
      Json::to_cbor(file, bytes);
    } else {
      bytes = file.dump() + '\n';
    }
    check_nesting(bytes, binary);
  } catch (const InvalidInput&) {
    rethrow_with_context("save: ");
  } catch (const Json::type_error&) {
    fail<InvalidInput>({"save: the model holds text that is not UTF-8"});
  }
  write_checksum(bytes, binary);
  write_file("save", path, [&](std::ostream& out) { out << bytes; });
}

struct SavedFile {
  Json model;
  int version;
};

/// Parses and validates a file. The caller prefixes the error messages with the path.
inline SavedFile load_json(const std::filesystem::path& path) {
  errno = 0;
  std::ifstream in(path, std::ios::binary);
  std::ostringstream content;
  if (in.peek(); !in)
    fail<InvalidInput>({"cannot be opened: ", std::generic_category().message(errno)});
  content << in.rdbuf();
  const std::string_view bytes = content.view();
  if (bytes.substr(0, 64).find("statlearn") == std::string_view::npos) {
    fail<InvalidInput>({"is not a statlearn model"});
  }
  const bool binary = static_cast<unsigned char>(bytes[0]) >= 0x80;
  // Only a file with the right checksum is parsed, since the parser trusts the lengths in it.
  if (!has_valid_checksum(bytes, binary))
    fail<InvalidInput>({"is truncated, damaged or edited: checksum mismatch"});
  check_nesting(bytes, binary);
  Json file = binary ? Json::from_cbor(bytes.begin(), bytes.end()) : Json::parse(bytes);
  const int version = from_fields<int>(file.at("version"), {});
  check_condition(file.at("format") == "statlearn" && version >= 1, "is not a statlearn model");
  if (version > format_version) {
    fail<InvalidInput>(
        {"has format version ", version, ", which is newer than this release's ", format_version});
  }
  return {std::move(file.at("model")), version};
}

}  // namespace detail
}  // namespace statlearn
