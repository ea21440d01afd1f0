statlearn_need_catch2()
statlearn_need_json()
option(STATLEARN_CHECK_HEADERS "Compile each header alone, and link them all together" OFF)

# Beside the tests the library is one translation unit, so that the templates its sources share are
# compiled once. foundation.cpp goes first: it turns on instantiation before any header is included.
get_target_property(library_sources statlearn_compiled SOURCES)
list(PREPEND library_sources ${PROJECT_SOURCE_DIR}/src/foundation.cpp)
list(REMOVE_DUPLICATES library_sources)
set_target_properties(statlearn_compiled PROPERTIES SOURCES "${library_sources}" UNITY_BUILD ON
                                                    UNITY_BUILD_BATCH_SIZE 0)

# The programs for `./run test`, which leaves out the tests labelled extended.
add_custom_target(standard_tests)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_compile_options(test_main PRIVATE ${STATLEARN_QUICK_BUILD})
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC STATLEARN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The test files are joined into three translation units, so that the headers are parsed only three
# times. The first keeps the build's optimisation: it calls the kernels directly, and searches for
# neighbours by brute force.
file(GLOB optimized CONFIGURE_DEPENDS kernels/*.cpp neighbors/*.cpp)
file(GLOB methods CONFIGURE_DEPENDS core/*.cpp numerics/*.cpp protocol/*.cpp linear/*.cpp bayes/*.cpp
     smooth/*.cpp transform/*.cpp tree/*.cpp svm/*.cpp neural/*.cpp unsupervised/*.cpp
     reference/*_test.cpp memory_test.cpp)
# The third takes every other test, except those that are programs of their own.
file(GLOB_RECURSE tools CONFIGURE_DEPENDS *_test.cpp)
file(GLOB separate_programs CONFIGURE_DEPENDS threads/*.cpp distributed/*.cpp)
list(REMOVE_ITEM tools ${optimized} ${methods} ${separate_programs})
option(STATLEARN_LONG_TESTS "Build the files that have only [long] and [simulation] tests" ON)
if(NOT STATLEARN_LONG_TESTS)
  list(FILTER tools EXCLUDE REGEX "(rates|shortcut_property)_test.cpp")
endif()
foreach(group optimized methods tools)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
add_library(quickly_built_tests OBJECT ${methods} ${tools})
target_compile_options(quickly_built_tests PRIVATE ${STATLEARN_QUICK_BUILD})
target_link_libraries(quickly_built_tests PRIVATE statlearn::compiled test_main nlohmann_json::nlohmann_json)
add_executable(unit_tests ${optimized} support/call_counts.cpp)
set_target_properties(unit_tests quickly_built_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(unit_tests PRIVATE test_main quickly_built_tests)
statlearn_link_optimized_code_first(unit_tests)
add_dependencies(standard_tests unit_tests)

# The tests run under each instruction set that this processor has. Those that need the data sets
# report themselves as skipped without them.
include(CheckCXXSourceRuns)
set(instruction_sets baseline)
foreach(isa avx2 avx512)
  string(REPLACE 512 512vnni feature ${isa})
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }" has_${isa})
  if(has_${isa})
    list(APPEND instruction_sets ${isa})
  endif()
endforeach()
foreach(isa ${instruction_sets})
  add_test(NAME unit.${isa} COMMAND unit_tests "~[data]~[simulation]~[long]")
  add_test(NAME published.${isa} COMMAND unit_tests "[data]~[once]")
  set_tests_properties(unit.${isa} published.${isa} PROPERTIES ENVIRONMENT STATLEARN_ISA=${isa})
  set_tests_properties(published.${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: no data")
  set(widest ${isa})
endforeach()
set_tests_properties(unit.${widest} published.${widest} PROPERTIES LABELS quick)

add_test(NAME long COMMAND unit_tests "[long]")
add_test(NAME long.baseline COMMAND unit_tests "[long]")
set_tests_properties(long.baseline PROPERTIES ENVIRONMENT STATLEARN_ISA=baseline LABELS extended)

# The rates of intervals and tests, and the longer fits, run under one instruction set.
add_test(NAME simulation COMMAND unit_tests "[simulation]")
set_tests_properties(simulation PROPERTIES LABELS extended)
add_test(NAME published.once COMMAND unit_tests "[data][once]")
set_tests_properties(published.once PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: no data")

# The kernels as a compiler without vector types gets them.
add_executable(scalar_kernel_tests kernels/kernels_test.cpp)
target_compile_definitions(scalar_kernel_tests PRIVATE STATLEARN_SCALAR_KERNELS)
target_link_libraries(scalar_kernel_tests PRIVATE statlearn test_main)
set_target_properties(scalar_kernel_tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME unit.scalar_kernels COMMAND scalar_kernel_tests)
set_tests_properties(unit.scalar_kernels PROPERTIES LABELS "quick;extended")

add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh)
add_test(NAME sources COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check_sources.sh)

option(STATLEARN_THREAD_SANITIZER "Build the thread tests with Clang's ThreadSanitizer" OFF)
if(TARGET OpenMP::OpenMP_CXX AND UNIX)
  add_executable(thread_tests threads/threads_test.cpp)
  target_link_libraries(thread_tests PRIVATE test_main)
  add_dependencies(standard_tests thread_tests)
  add_test(NAME threads COMMAND thread_tests)
  # Under the passive policy, LLVM's libomp may leave a sleeping thread asleep.
  set_tests_properties(threads PROPERTIES ENVIRONMENT_MODIFICATION OMP_WAIT_POLICY=unset:)
  if(STATLEARN_THREAD_SANITIZER)
    target_compile_options(thread_tests PRIVATE -O1 -gline-tables-only -fsanitize=thread)
    target_link_libraries(thread_tests PRIVATE statlearn -fsanitize=thread)
    # Archer tells the sanitizer how libomp synchronises.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libarcher.so
                    OUTPUT_VARIABLE archer OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_tests_properties(threads PROPERTIES ENVIRONMENT
      "OMP_TOOL_LIBRARIES=${archer};TSAN_OPTIONS=ignore_noninstrumented_modules=1")
  else()
    target_compile_options(thread_tests PRIVATE ${STATLEARN_QUICK_BUILD})
    target_link_libraries(thread_tests PRIVATE statlearn::compiled)
  endif()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(ranks_tests distributed/ranks_test.cpp distributed/lifetime_test.cpp)
  set_target_properties(ranks_tests PROPERTIES UNITY_BUILD ON)
  target_compile_options(ranks_tests PRIVATE ${STATLEARN_QUICK_BUILD})
  target_link_libraries(ranks_tests PRIVATE statlearn::compiled test_main MPI::MPI_CXX)
  add_dependencies(standard_tests ranks_tests)
  # Further arguments select tests.
  function(add_mpi_test name rank_count)
    add_test(NAME distributed.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${rank_count}
             $<TARGET_FILE:ranks_tests> ${ARGN})
    # Open MPI must be told that it may run in a container, and on fewer cores than ranks.
    set_tests_properties(distributed.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
      "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
  endfunction()
  foreach(ranks 1 2 3)
    add_mpi_test(${ranks} ${ranks})
  endforeach()
  foreach(tag finalized unwound user_owned)
    add_mpi_test(${tag} 3 "[${tag}]" --warn NoTests)
  endforeach()
else()
  message(WARNING "MPI was not found, so the tests of statlearn/distributed.hpp are left out")
endif()

if(STATLEARN_CHECK_HEADERS)
  include(each_header.cmake)
endif()

# Where everything is built with Clang's sanitizers, the CSV reader is also fuzzed for a fixed
# number of runs. Run the program by hand for longer.
option(STATLEARN_FUZZ "Build the fuzzer, which needs Clang" OFF)
add_library(fuzz_target OBJECT EXCLUDE_FROM_ALL fuzz/read_csv_fuzzer.cpp)
target_link_libraries(fuzz_target PUBLIC statlearn)
if(STATLEARN_FUZZ)
  # Debian's libFuzzer is built on libstdc++.
  target_compile_options(fuzz_target PRIVATE -fsanitize=fuzzer-no-link -stdlib=libstdc++)
  add_executable(read_csv_fuzzer)
  target_link_libraries(read_csv_fuzzer PRIVATE fuzz_target -fsanitize=fuzzer -stdlib=libstdc++)
  add_test(NAME unit.fuzz COMMAND read_csv_fuzzer -seed=1 -verbosity=0 -print_funcs=0 -runs=50000 -max_len=200
           -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/csv.dict)
  set_tests_properties(unit.fuzz PROPERTIES LABELS quick)
endif()

add_subdirectory(compile_errors)
if(STATLEARN_EXAMPLES)
  add_subdirectory(programs)
endif()
