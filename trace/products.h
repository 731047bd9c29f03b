// A matrix multiplication in cuBLAS's terms, and the benchmark that runs it.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "schema/calls.h"
#include "trace/ledger.h"

namespace warpwatch::trace {

struct Matrix {
  const void* data;
  cudaDataType type;
  int64_t leading;
  int64_t batch_stride = 0;
  cublasOperation_t operation = CUBLAS_OP_N;
};

struct Product {
  int m, n, k, batch;
  Matrix a, b, c;
  cublasComputeType_t compute;
  const void* beta;  // In the host's memory.
};

// Is empty, or throws, if no benchmark computes that.
std::optional<MatmulSpec> spec_of(const Product& call);
RowId row_of(const std::optional<MatmulSpec>& spec, const char* variant);

}  // namespace warpwatch::trace
