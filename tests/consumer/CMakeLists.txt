# A project outside the checkout. check.sh builds it in each way that the manual offers.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

set(STATLEARN_TARGET statlearn::statlearn CACHE STRING "The target to link")

if(STATLEARN_SUBDIRECTORY)
  add_subdirectory(${STATLEARN_SUBDIRECTORY} statlearn)
elseif(STATLEARN_URL)
  include(FetchContent)
  FetchContent_Declare(statlearn GIT_REPOSITORY ${STATLEARN_URL} GIT_TAG ${STATLEARN_TAG})
  FetchContent_MakeAvailable(statlearn)
else()
  find_package(statlearn REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE ${STATLEARN_TARGET})

# To save time in CI: only the sources that main.cpp needs, without optimisation.
if(QUICK_LIBRARY)
  get_target_property(sources statlearn_compiled SOURCES)
  list(FILTER sources INCLUDE REGEX "/(foundation|linear)\\.cpp$")
  set_target_properties(statlearn_compiled PROPERTIES SOURCES "${sources}")
  target_compile_options(statlearn_compiled PRIVATE -O0)
endif()
