# Settings for the project's own programs. None of them reaches a consumer.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(STATLEARN_CCACHE ccache)
if(STATLEARN_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${STATLEARN_CCACHE})
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
endif()

# GCC spends a fifth of its time collecting garbage unless it may use more memory.
if(BUILD_TESTING AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(--param=ggc-min-heapsize=2000000)
endif()

# The algorithms are in statlearn::compiled, so the tests themselves need little optimisation.
if(BUILD_TESTING AND NOT MSVC)
  set(STATLEARN_LIBRARY_OPTIMIZATION -O2 CACHE STRING "For statlearn::compiled beside the tests")
  set(STATLEARN_QUICK_BUILD -O0)
endif()

# The linker keeps the first copy of each inline function. Link options come before a target's own
# objects, so this way the tests run the library's optimised copies.
function(statlearn_link_optimized_code_first target)
  target_link_libraries(${target} PRIVATE statlearn::compiled)
  target_link_options(${target} PRIVATE $<TARGET_OBJECTS:statlearn_compiled>)
endfunction()
