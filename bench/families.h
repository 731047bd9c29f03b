// What is registered. A name, once released, stays: add to the sweeps, but do not take from them.
#pragma once

#include <cstdint>

#include "warpwatch/suite.h"

namespace warpwatch {

constexpr int64_t kKibi = int64_t{1} << 10;
constexpr int64_t kMebi = int64_t{1} << 20;
constexpr int64_t kGibi = int64_t{1} << 30;
constexpr int64_t kMostBytes = int64_t{1} << 50;

Family timer_family();
Family flush_family();
Family sgemm_family();
Family dgemm_family();
Family conv_family();
Family cold_start_family();
Family alloc_family();
Family api_family();
Family pipeline_family();
Family vector_add_family();
Family bfgs_family();
Family matmul_family();
Family conv_layer_family();
Family fft_family();
Family copy_family();

Suite default_suite();

}  // namespace warpwatch
