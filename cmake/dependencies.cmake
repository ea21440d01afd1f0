# Each dependency is taken from the system if it is there, and otherwise fetched at a pinned release.
include(FetchContent)

macro(statlearn_need_eigen)
  if(NOT TARGET Eigen3::Eigen)
    # Eigen 3.4 and 5 each refuse a request for the other's version, so none is asked for.
    find_package(Eigen3 QUIET NO_MODULE GLOBAL)
    if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
      message(FATAL_ERROR "statlearn needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
    endif()
  endif()
  if(NOT TARGET Eigen3::Eigen)
    # Only the headers are wanted: SOURCE_SUBDIR keeps Eigen's own build out of ours.
    FetchContent_Declare(eigen GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG 3.4.0
                               GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(eigen)
    add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
    target_include_directories(Eigen3::Eigen INTERFACE ${eigen_SOURCE_DIR})
  endif()
endmacro()

macro(statlearn_need_catch2)
  find_package(Catch2 QUIET)
  if(NOT Catch2_FOUND)
    FetchContent_Declare(catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git
                                GIT_TAG v3.7.1 GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(catch2)
  endif()
endmacro()

macro(statlearn_need_json)
  find_package(nlohmann_json 3.11 QUIET)
  if(NOT nlohmann_json_FOUND)
    FetchContent_Declare(json GIT_REPOSITORY https://github.com/nlohmann/json.git
                              GIT_TAG v3.11.3 GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(json)
  endif()
endmacro()

macro(statlearn_need_benchmark)
  find_package(benchmark QUIET)
  if(NOT benchmark_FOUND)
    set(BENCHMARK_ENABLE_TESTING OFF)
    set(BENCHMARK_ENABLE_INSTALL OFF)
    FetchContent_Declare(benchmark GIT_REPOSITORY https://github.com/google/benchmark.git
                                   GIT_TAG v1.7.1 GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(benchmark)
  endif()
endmacro()
