#pragma once

// For code that kernels run and that the host runs too.
#ifdef __CUDACC__
#define WARPWATCH_PORTABLE __host__ __device__ __forceinline__
#else
#define WARPWATCH_PORTABLE inline
#endif
