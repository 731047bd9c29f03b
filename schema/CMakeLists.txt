add_library(warpwatch_schema STATIC
  call_names.cpp calls.cpp checks.cpp kernel_launch.cpp instructions.cpp machine_code.cpp names.cpp roster.cpp throughput.cpp
  wall.cpp wall_rows.cpp)
warpwatch_target(warpwatch_schema)
warpwatch_unity(warpwatch_schema "^calls")
set_target_properties(warpwatch_schema PROPERTIES EXPORT_NAME schema)
target_link_libraries(warpwatch_schema
  PUBLIC warpwatch_support $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
