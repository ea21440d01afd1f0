set(studies mixture simulations decisions spam wage genes)
list(TRANSFORM studies PREPEND studies/ OUTPUT_VARIABLE sources)
foreach(source ${sources} own_estimator stream assess/main)
  string(REGEX REPLACE "studies/|/main" "" example ${source})
  add_executable(${example} ${source}.cpp)
  target_link_libraries(${example} PRIVATE statlearn::compiled)
  # The tests build all of these as one program, in a third of the time.
  set_target_properties(${example} PROPERTIES EXCLUDE_FROM_ALL ${BUILD_TESTING}
                                              EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_sources(assess PRIVATE assess/parametric_classifiers.cpp assess/flexible_classifiers.cpp
               assess/parametric_regressors.cpp assess/flexible_regressors.cpp)

add_custom_target(demo DEPENDS mixture spam)
