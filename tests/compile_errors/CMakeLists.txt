foreach(name misuse fast_math row_major)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_link_libraries(${name} PRIVATE statlearn)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF COMPILE_WARNING_AS_ERROR OFF)
endforeach()
target_compile_definitions(misuse PRIVATE MISUSE)
target_compile_options(fast_math PRIVATE -ffast-math -Wfatal-errors)
target_compile_definitions(row_major PRIVATE EIGEN_DEFAULT_TO_ROW_MAJOR)
target_compile_options(row_major PRIVATE -Wfatal-errors)

set(build ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target)
add_test(NAME compile_error.misuse COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${build} misuse)
set_tests_properties(compile_error.misuse PROPERTIES LABELS extended)
add_test(NAME compile_error.fast_math COMMAND ${build} fast_math)
set_tests_properties(compile_error.fast_math PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: [^\n]*cannot be right under -ffast-math")
add_test(NAME compile_error.row_major COMMAND ${build} row_major)
set_tests_properties(compile_error.row_major PROPERTIES
                     PASS_REGULAR_EXPRESSION "error: [^\n]*does not support EIGEN_DEFAULT_TO_ROW_MAJOR")
set_tests_properties(compile_error.misuse compile_error.fast_math compile_error.row_major
                     PROPERTIES RESOURCE_LOCK build)

# core/floating_point.hpp says why the library must not call these.
add_test(NAME compile_error.shared_nan_checks
         COMMAND grep -rnE "(std|numext)::is(nan|inf|finite|normal)|allFinite|hasNaN|is(NaN|Inf|Finite)\\("
                 ${PROJECT_SOURCE_DIR}/include)
set_tests_properties(compile_error.shared_nan_checks PROPERTIES WILL_FAIL ON)
