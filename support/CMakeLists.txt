add_library(warpwatch_support STATIC
  child.cpp cores.cpp coroutine.cpp files.cpp host_speed.cpp median.cpp nvml.cpp
  posix_regex.cpp regex_syntax.cpp summary.cpp symbols.cpp text.cpp)
warpwatch_target(warpwatch_support)
warpwatch_unity(warpwatch_support)
set_target_properties(warpwatch_support PROPERTIES EXPORT_NAME support)
target_link_libraries(warpwatch_support PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})

# Apart, as only the command may need RE2. Debian 12 has no CMake package for it.
if(WARPWATCH_BUILD_COMMAND)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
  add_library(warpwatch_pattern STATIC pattern.cpp)
  warpwatch_target(warpwatch_pattern)
  target_link_libraries(warpwatch_pattern PUBLIC warpwatch_support PRIVATE PkgConfig::RE2)
endif()
