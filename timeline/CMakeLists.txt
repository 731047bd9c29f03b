add_library(warpwatch_timeline STATIC
  batch.cpp phase.cpp repeats.cpp step_times.cpp sums.cpp sweep.cpp timeline.cpp)
warpwatch_target(warpwatch_timeline)
warpwatch_unity(warpwatch_timeline)
target_link_libraries(warpwatch_timeline PUBLIC warpwatch_schema)
