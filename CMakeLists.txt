cmake_minimum_required(VERSION 3.25)
project(statlearn VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Statistical learning and honest model assessment on Eigen")

option(STATLEARN_OPENMP "Use OpenMP for threads where it is found" ON)
option(STATLEARN_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_library(statlearn INTERFACE)
add_library(statlearn::statlearn ALIAS statlearn)
target_compile_features(statlearn INTERFACE cxx_std_20)
target_include_directories(statlearn INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
statlearn_need_eigen()
target_link_libraries(statlearn INTERFACE $<BUILD_INTERFACE:Eigen3::Eigen>)
if(STATLEARN_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  target_link_libraries(statlearn
                        INTERFACE $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>>)
endif()

include(cmake/compiled.cmake)

if(STATLEARN_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, which need Catch2" ON)
  option(STATLEARN_EXAMPLES "Build the examples" ON)
  option(STATLEARN_BENCHMARKS "Build the benchmarks, which need Google Benchmark" OFF)
  option(STATLEARN_LINT "Join the tests, examples and benchmarks into two units for clang-tidy" OFF)
  include(cmake/development.cmake)
endif()

statlearn_add_compiled_library(${PROJECT_SOURCE_DIR}/src)

if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(statlearn_compiled PRIVATE ${STATLEARN_LIBRARY_OPTIMIZATION})
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
  if(STATLEARN_EXAMPLES)
    add_subdirectory(examples)
  endif()
  if(STATLEARN_BENCHMARKS)
    add_subdirectory(benchmarks)
  endif()
  if(STATLEARN_LINT)
    include(cmake/lint.cmake)
  endif()
endif()
