// Declares what nvcc builds in, so that clang-tidy can read device code. Nothing is compiled with
// it.
#pragma once
#pragma clang system_header

#define __CUDA_ARCH_LIST__ 750
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

#include <cuda_runtime.h>

#include <cmath>

#include "__clang_cuda_builtin_vars.h"

#pragma clang force_cuda_host_device begin
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#pragma clang force_cuda_host_device end

#define __CUDACC__

extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void* = nullptr);
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, void* = nullptr);

__device__ void __syncwarp();
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ void* __cvta_shared_to_generic(size_t);
__device__ unsigned __isGlobal(const void*) __attribute__((const));
__device__ int __syncthreads_or(int);
__device__ int __any_sync(unsigned, int);
__device__ int min(int, int);
__device__ unsigned min(unsigned, unsigned);
__device__ double fabs(double);
__device__ double exp(double);
__device__ double log(double);
__device__ double sqrt(double);
__device__ double tanh(double);
__device__ long long __double_as_longlong(double);
__device__ long long atomicMax(long long*, long long);
__device__ bool isfinite(double);
__device__ void sincospi(double, double*, double*);
__device__ double __shfl_xor_sync(unsigned, double, int);
__device__ float __ldg(const float*);
__device__ unsigned atomicAdd(unsigned*, unsigned);
__device__ unsigned long long atomicAdd(unsigned long long*, unsigned long long);
__device__ float atomicAdd(float*, float);
__device__ float __shfl_down_sync(unsigned, float, unsigned);
__device__ float __fdividef(float, float);
extern "C" __device__ float __cosf(float);
__device__ float cosf(float);
__device__ float powf(float, float);
__device__ double pow(double, double);
__device__ void __threadfence();
__device__ void __trap();
__device__ void __nanosleep(unsigned);
__device__ long long clock64();
__device__ unsigned __isShared(const void*);
__device__ unsigned __float_as_uint(float);
__device__ float sinf(float);
__device__ float sqrtf(float);
__device__ int atomicAdd(int*, int);
__device__ int atomicMax(int*, int);
__device__ int atomicCAS(int*, int, int);
__device__ float __shfl_xor_sync(unsigned, float, int);
extern "C" __device__ int printf(const char*, ...);
