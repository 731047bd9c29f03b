# Stand-ins for NVIDIA's libraries, in test/stand-ins, and the programs that run on them.
function(warpwatch_on_stand_ins target)
  warpwatch_target(${target})
  target_include_directories(${target} SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY stand-ins)
endfunction()

add_library(fake_cuda SHARED trace/fake_cuda.cpp trace/fake_nvml.cpp)
warpwatch_on_stand_ins(fake_cuda)
# One test makes ten million launches.
target_compile_options(fake_cuda PRIVATE -O1)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cupti SUFFIX .so.${CUDAToolkit_VERSION_MAJOR})
foreach(name libcuda.so.1 libnvidia-ml.so.1)
  add_custom_command(TARGET fake_cuda POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                     $<TARGET_FILE_NAME:fake_cuda> $<TARGET_FILE_DIR:fake_cuda>/${name})
endforeach()

foreach(major 12 13)
  add_library(fake_cublas_${major} SHARED trace/fake_cublas.cpp)
  warpwatch_on_stand_ins(fake_cublas_${major})
  set_target_properties(fake_cublas_${major} PROPERTIES OUTPUT_NAME cublas SUFFIX .so.${major})
  target_compile_definitions(fake_cublas_${major} PRIVATE FAKE_MAJOR=${major})
  # As in the real one, its symbols' version is its file's name.
  target_link_options(fake_cublas_${major} PRIVATE LINKER:--default-symver)
  target_link_libraries(fake_cublas_${major} PUBLIC fake_cuda)
endforeach()

add_library(fake_cublas_lt SHARED trace/fake_cublas_lt.cpp)
warpwatch_on_stand_ins(fake_cublas_lt)
target_link_libraries(fake_cublas_lt PUBLIC fake_cuda)

add_library(old_plugin MODULE trace/old_plugin.cpp)
warpwatch_on_stand_ins(old_plugin)
target_link_libraries(old_plugin PRIVATE fake_cublas_12)

foreach(build SPILL PLAIN)
  string(TOLOWER ${build}.cubin cubin)
  add_custom_command(OUTPUT ${cubin} DEPENDS trace/built_twice.cu
    COMMAND ${CMAKE_CUDA_COMPILER} -cubin -arch=sm_75 -D${build} -o ${cubin}
            ${CMAKE_CURRENT_SOURCE_DIR}/trace/built_twice.cu)
endforeach()

add_executable(traced_program trace/traced_program.cpp spill.cubin plain.cubin)
warpwatch_on_stand_ins(traced_program)
target_link_libraries(traced_program PRIVATE fake_cublas_13 Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(traced_program old_plugin)

add_executable(light_products trace/light_products.cpp)
warpwatch_on_stand_ins(light_products)
target_link_libraries(light_products PRIVATE fake_cublas_lt fake_cuda CUDA::cublasLt)
