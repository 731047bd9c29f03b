add_library(warpwatch_support STATIC
  child.cpp coroutine.cpp files.cpp posix_regex.cpp regex_syntax.cpp symbols.cpp text.cpp)
warpwatch_target(warpwatch_support)
warpwatch_unity(warpwatch_support)
set_target_properties(warpwatch_support PROPERTIES EXPORT_NAME support)
target_link_libraries(warpwatch_support PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
