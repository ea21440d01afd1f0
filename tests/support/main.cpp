#define CATCH_CONFIG_RUNNER
#include <filesystem>
#include <iostream>
#include <string_view>

#include "support/catch.hpp"
#include "support/data_directory.hpp"

int main(int argc, char** argv) {
  Catch::Session session;
  if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;
  if (!std::filesystem::exists(get_data_directory())) {
    Catch::ConfigData config = session.configData();
    std::cout << "Skipping the tests tagged [data]: " << get_data_directory()
              << " does not exist\n";
    if (argc == 2 && std::string_view(argv[1]).starts_with("[data]")) {
      std::cout << "SKIPPED: no data; set STATLEARN_DATA\n";
      return 0;
    }
    config.testsOrTags.emplace_back("~[data]");
    session.useConfigData(config);
  }
  return session.run();
}
