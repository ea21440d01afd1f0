#pragma once

#include <cstdlib>
#include <filesystem>

/// The directory of the published data sets.
inline std::filesystem::path get_data_directory() {
  const char* directory = std::getenv("STATLEARN_DATA");
  return directory != nullptr ? directory : STATLEARN_SOURCE_DIR "/../shared/data";
}
