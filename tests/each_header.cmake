# Compiles each header alone with Clang, into a precompiled header. To save time, a header starts from
# the precompiled form of its largest include, so it sees no name that it would not see otherwise.
# Clang 19 crashes on such chained precompiled headers, and Clang 22 does not.
set(directory ${CMAKE_CURRENT_BINARY_DIR}/headers)
set(output_directory ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/precompiled_headers.dir/headers)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/*.hpp)

# Sets `result` to the library's headers that `header` includes, directly or not.
function(list_included_headers header result)
  get_property(is_known GLOBAL PROPERTY includes_${header} SET)
  get_property(all GLOBAL PROPERTY includes_${header})
  if(NOT is_known)
    set(file ${PROJECT_SOURCE_DIR}/include/${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(STRINGS ${file} lines REGEX "^#include <statlearn/")
    list(TRANSFORM lines REPLACE "#include <([^>]*)>.*" "\\1")
    foreach(included ${lines})
      list_included_headers(${included} indirect)
      list(APPEND all ${included} ${indirect})
    endforeach()
    list(REMOVE_DUPLICATES all)
    list(LENGTH all include_count)
    set_property(GLOBAL PROPERTY includes_${header} "${all}")
    set_property(GLOBAL PROPERTY include_count_${header} ${include_count})
  endif()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

# Makes `source` start from the precompiled form of the header `prefix`.
function(use_precompiled_prefix source prefix)
  set(precompiled ${output_directory}/${prefix}.cpp${CMAKE_CXX_OUTPUT_EXTENSION})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${precompiled}
                              COMPILE_FLAGS "-Xclang -include-pch -Xclang \"${precompiled}\"")
endfunction()

# Adds a source that includes `includes`, and starts from the largest header in `candidates`.
function(add_precompiled_header name includes candidates)
  set(source ${directory}/${name}.cpp)
  list(TRANSFORM includes REPLACE ".+" "#include <\\0>\n")
  string(JOIN "" content ${includes})
  file(CONFIGURE OUTPUT ${source} CONTENT "${content}")
  target_sources(precompiled_headers PRIVATE ${source})
  set(largest_count -1)
  foreach(candidate ${candidates})
    get_property(include_count GLOBAL PROPERTY include_count_${candidate})
    if(include_count GREATER largest_count)
      set(largest_count ${include_count})
      set(prefix ${candidate})
    endif()
  endforeach()
  if(candidates)
    use_precompiled_prefix(${source} ${prefix})
  endif()
endfunction()

add_library(precompiled_headers OBJECT)
target_compile_options(precompiled_headers PRIVATE "SHELL:-x c++-header" -fpch-instantiate-templates)
foreach(header ${headers})
  list_included_headers(${header} included)
  add_precompiled_header(${header} ${header} "${included}")
endforeach()
add_precompiled_header(all "${headers}" "${headers}")

# Two translation units with every header link only if all the definitions are inline.
file(CONFIGURE OUTPUT ${directory}/main.cpp CONTENT "int main() {}\n")
file(CONFIGURE OUTPUT ${directory}/second.cpp CONTENT "\n")
add_executable(each_header ${directory}/main.cpp ${directory}/second.cpp)
add_dependencies(each_header precompiled_headers)
use_precompiled_prefix(${directory}/main.cpp all)
use_precompiled_prefix(${directory}/second.cpp all)

foreach(target precompiled_headers each_header)
  target_link_libraries(${target} PRIVATE statlearn nlohmann_json::nlohmann_json MPI::MPI_CXX)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_COMPILER_LAUNCHER "")
endforeach()
