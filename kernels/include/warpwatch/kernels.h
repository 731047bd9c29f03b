// Kernels for shapes that cuBLAS and cuDNN serve badly. Link warpwatch::kernels.
//
// Each call enqueues one kernel on the current card, whose cudaDevAttrMultiProcessorCount it is
// given. Operands may have any alignment that their type allows. The same call on the same card
// gives the same bits. Outside its range a call returns cudaErrorNotSupported.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "internals/portable.h"

namespace warpwatch {

// C = A B for `batch` column-major problems, packed one after another. A is m x k, B is k x n.
struct GemmShape {
  int m, n, k, batch;

  [[nodiscard]] WARPWATCH_PORTABLE int64_t a_size() const { return int64_t{m} * k; }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t b_size() const { return int64_t{k} * n; }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t c_size() const { return int64_t{m} * n; }
};

// Of float or double.
template <class T>
struct GemmView : GemmShape {
  const T* a;
  const T* b;
  T* c;
};

constexpr const char* kTunedGemmRange = "n up to 64, and m and k up to 16M";

constexpr bool tuned_gemm_supports(const GemmShape& shape) {
  return shape.m > 0 && shape.n > 0 && shape.k > 0 && shape.batch > 0 && shape.n <= 64 &&
         shape.m <= (1 << 24) && shape.k <= (1 << 24);
}

constexpr size_t kTunedGemmWorkspaceBytes = size_t{16} << 20;

// A product with few outputs is split along k, and its parts meet in `workspace`. That is
// kTunedGemmWorkspaceBytes from cudaMalloc, cleared once and then used by one stream at a time.
// Without it, such a call borrows and clears memory from the stream's pool, which is slower.
template <class T>
cudaError_t launch_tuned_gemm(const GemmView<T>& gemm, int multiprocessors, cudaStream_t stream,
                              void* workspace = nullptr);

// A true convolution (the filter is flipped) of fp32 NCHW images with square filters.
struct ConvShape {
  int batch, channels, height, width, filters, filter_size;
  int padding = 0;
  int stride = 1;

  [[nodiscard]] WARPWATCH_PORTABLE int out_height() const {
    return (height + 2 * padding - filter_size) / stride + 1;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int out_width() const {
    return (width + 2 * padding - filter_size) / stride + 1;
  }
  [[nodiscard]] WARPWATCH_PORTABLE int64_t output_size() const {
    return int64_t{batch} * filters * out_height() * out_width();
  }
};

struct ConvView : ConvShape {
  const float* input;
  const float* weights;  // Filters x channels x rows x columns.
  float* output;
};

constexpr const char* kTunedConvRange =
    "3x3, 5x5 and 7x7 filters at stride 1 or 2, and sides and padding up to 1M";

constexpr bool tuned_conv_supports(const ConvShape& shape) {
  const auto fits = [&](int side) {
    return side > 0 && side <= (1 << 20) && side + 2 * shape.padding >= shape.filter_size;
  };
  return (shape.filter_size == 3 || shape.filter_size == 5 || shape.filter_size == 7) &&
         (shape.stride == 1 || shape.stride == 2) && shape.batch > 0 && shape.channels > 0 &&
         shape.filters > 0 && shape.padding >= 0 && shape.padding <= (1 << 20) &&
         fits(shape.height) && fits(shape.width);
}

cudaError_t launch_tuned_conv(const ConvView& conv, int multiprocessors, cudaStream_t stream);

}  // namespace warpwatch
