include(CMakePackageConfigHelpers)

if(TARGET warpwatch_harness)
  set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/warpwatch)
  install(TARGETS warpwatch_harness warpwatch_timed warpwatch_schema warpwatch_support
          EXPORT warpwatchTargets)
  install(DIRECTORY harness/include/ TYPE INCLUDE)
  install(EXPORT warpwatchTargets NAMESPACE warpwatch:: DESTINATION ${config_dir})
  write_basic_package_version_file(warpwatchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/warpwatchConfig.cmake ${PROJECT_BINARY_DIR}/warpwatchConfigVersion.cmake
          DESTINATION ${config_dir})
endif()
install(FILES LICENSE README.md TYPE DOC)
# The guides' commands read the examples.
install(DIRECTORY docs examples TYPE DOC PATTERN recordings EXCLUDE)

set(CPACK_GENERATOR TGZ)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
include(CPack)
