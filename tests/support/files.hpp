#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace fs = std::filesystem;

struct TemporaryDirectory {
  fs::path path =
      fs::temp_directory_path() / ("statlearn-" + std::to_string(std::random_device{}()));
  TemporaryDirectory() { fs::create_directory(path); }
  ~TemporaryDirectory() { fs::remove_all(path); }

  [[nodiscard]] auto count_entries() const {
    return std::distance(fs::directory_iterator(path), {});
  }
};

inline std::string read_bytes(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_bytes(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}
