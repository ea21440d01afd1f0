include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/statlearn)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY src DESTINATION ${package_dir})
install(FILES LICENSE README.md TYPE DOC)
install(TARGETS statlearn EXPORT statlearn)
install(EXPORT statlearn NAMESPACE statlearn:: FILE statlearn-targets.cmake
        DESTINATION ${package_dir})
write_basic_package_version_file(statlearn-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/statlearn-config.cmake cmake/compiled.cmake
              ${PROJECT_BINARY_DIR}/statlearn-config-version.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_FILE_NAME statlearn-${PROJECT_VERSION})
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
