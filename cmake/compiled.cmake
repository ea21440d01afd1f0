# Adds statlearn::compiled from the sources in a directory. It is built in the tree of the project
# that links it, with that project's flags, and only if something does link it.
function(statlearn_add_compiled_library source_directory)
  file(GLOB sources ${source_directory}/*.cpp)
  add_library(statlearn_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(statlearn::compiled ALIAS statlearn_compiled)
  target_link_libraries(statlearn_compiled PUBLIC statlearn::statlearn)
  target_compile_definitions(statlearn_compiled PUBLIC STATLEARN_COMPILED)
  set_target_properties(statlearn_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    # Without the second option, position-independent code calls its own functions indirectly.
    target_compile_options(statlearn_compiled PRIVATE $<$<NOT:$<CONFIG:Release>>:-O2>
                           $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
endfunction()
