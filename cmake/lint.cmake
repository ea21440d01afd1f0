# clang-tidy spends half a minute on the library's headers in every translation unit. So the compilation
# database lists two units that include all the other sources. They are never built.

# Removes `target` from the compilation database, and sets `result` to the paths of its sources.
function(statlearn_take_lint_sources target result)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  get_target_property(directory ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${directory}/ REGEX "^[^/]")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(statlearn_add_lint_unit name lines)
  list(JOIN lines "\n" content)
  file(CONFIGURE OUTPUT lint/${name}.cpp CONTENT "@content@\n" @ONLY)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/lint/${name}.cpp)
  target_include_directories(${name} PRIVATE benchmarks)
  target_link_libraries(${name} PRIVATE statlearn::compiled test_main benchmark::benchmark
                                        nlohmann_json::nlohmann_json MPI::MPI_CXX)
endfunction()

statlearn_need_json()
statlearn_need_benchmark()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

set(test_lines "")
foreach(target quickly_built_tests unit_tests ranks_tests thread_tests fuzz_target)
  statlearn_take_lint_sources(${target} sources)
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"")
  list(APPEND test_lines ${sources})
endforeach()
statlearn_add_lint_unit(lint_tests "${test_lines}")

# The library with its instantiations, the examples, and each benchmark program in a namespace.
statlearn_take_lint_sources(statlearn_compiled global_lines)
list(APPEND global_lines ${PROJECT_BINARY_DIR}/tests/programs/examples.cpp)
list(TRANSFORM global_lines REPLACE ".+" "#include \"\\0\"")
file(GLOB_RECURSE benchmark_files CONFIGURE_DEPENDS benchmarks/*.hpp)
set(program_lines "")
foreach(target benchmarks survey read_csv_timer scaling)
  statlearn_take_lint_sources(${target} sources)
  list(APPEND benchmark_files ${sources})
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"")
  list(APPEND program_lines "namespace ${target}_program {" ${sources} "}")
endforeach()
# Headers must be opened outside those namespaces first.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${benchmark_files})
foreach(file ${benchmark_files})
  file(STRINGS ${file} includes REGEX "^#include <")
  list(APPEND global_lines ${includes})
endforeach()
list(REMOVE_DUPLICATES global_lines)
statlearn_add_lint_unit(lint_programs "${global_lines};${program_lines}")
