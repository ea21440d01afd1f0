# Runs the examples, and the C++ in the README and the manual. They use the same routines of the
# library, so they are built as one program, each in a namespace: `programs NAME ARGUMENTS...`.
set(includes "#include <iostream>;#include <sstream>;#include <statlearn/io/save.hpp>;#include <statlearn/testing.hpp>")
set(parts "")
set(calls "")

macro(add_program name source)
  string(APPEND parts "namespace ${name}_program {\n${source}}\n")
  string(APPEND calls "if (name == \"${name}\") return start(${name}_program::main, argc, argv);\n")
endmacro()

# Headers must be opened outside those namespaces first.
set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB_RECURSE files CONFIGURE_DEPENDS ${examples}/*.cpp ${examples}/*.hpp)
foreach(file ${files})
  file(STRINGS ${file} lines REGEX "^#include <")
  list(APPEND includes ${lines})
  # All the sources in assess/ are one program, and every other source is its own.
  if(file MATCHES "/assess/[a-z_]+\\.cpp$")
    string(APPEND assess_sources "#include \"${file}\"\n")
  elseif(file MATCHES "([a-z_]+)\\.cpp$")
    add_program(${CMAKE_MATCH_1} "#include \"${file}\"\n")
  endif()
endforeach()
add_program(assess "${assess_sources}")

# clang-tidy reads the examples from this one file, through cmake/lint.cmake.
list(REMOVE_DUPLICATES includes)
list(JOIN includes "\n" includes)
file(CONFIGURE OUTPUT examples.cpp CONTENT "@includes@\n@parts@" @ONLY)

# A block with a main() is a program. The other blocks of a page run in order in one function,
# except that types go before it. A block that specialises EstimatorTraits goes at global scope.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} ${files})
set(page_calls "")
foreach(page ${pages})
  get_filename_component(name ${page} NAME_WE)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${page} text)
  set(types "")
  set(body "")
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(text "${CMAKE_MATCH_2}")
    if(block MATCHES "distributed.hpp")
      file(CONFIGURE OUTPUT on_ranks.cpp CONTENT "@block@" @ONLY)
    elseif(block MATCHES "int main\\(")
      string(REPLACE "int main(" "void run(" types "${block}")
    elseif(block MATCHES "EstimatorTraits<")
      string(APPEND parts "${block}")
    elseif(block MATCHES "^struct")
      string(APPEND types "${block}")
    else()
      string(APPEND body "${block}")
    endif()
  endwhile()
  if(NOT types MATCHES "void run\\(")
    string(APPEND types "void run() {\n${body}}\n")
  endif()
  string(APPEND parts "namespace ${name}_page {\n${types}}\n")
  string(APPEND page_calls "${name}_page::run();\n")
endforeach()

configure_file(programs.cpp.in programs.cpp @ONLY)
add_executable(programs ${CMAKE_CURRENT_BINARY_DIR}/programs.cpp)
target_link_libraries(programs PRIVATE nlohmann_json::nlohmann_json)
statlearn_link_optimized_code_first(programs)
target_compile_options(programs PRIVATE ${STATLEARN_QUICK_BUILD} -Wno-unused)
set_target_properties(programs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(MPI_CXX_FOUND)
  add_executable(on_ranks ${CMAKE_CURRENT_BINARY_DIR}/on_ranks.cpp)
  target_link_libraries(on_ranks PRIVATE statlearn::compiled MPI::MPI_CXX)
  target_compile_options(on_ranks PRIVATE -O0)
  set_target_properties(on_ranks PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME docs.ranks COMMAND on_ranks)
endif()

# The programs read from examples/ and write beside it.
file(CREATE_LINK ${examples} ${CMAKE_CURRENT_BINARY_DIR}/examples SYMBOLIC)
add_test(NAME docs.manual COMMAND programs manual)
add_test(NAME example.own_estimator COMMAND programs own_estimator)
add_test(NAME example.stream COMMAND sh -c "\"$0\" stream --make 600000 | \"$0\" stream y" $<TARGET_FILE:programs>)
set_tests_properties(example.stream PROPERTIES PASS_REGULAR_EXPRESSION
                     "600000 rows.* error is (99|100)\\..*time 0\na 1\\.9.*b -0\\.9.*c 0\n")
add_test(NAME example.assess COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/assess.sh
         $<TARGET_FILE:programs> ${examples}/data/spam.csv)
foreach(study mixture simulations decisions spam wage genes)
  add_test(NAME study.${study} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/studies.sh
           $<TARGET_FILE:programs> ${study} ${PROJECT_SOURCE_DIR}/../shared/data)
  set_tests_properties(study.${study} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: no data")
endforeach()

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS extended)
