#include "bench/families.h"
#include "fixtures/families/gemm.h"
#include "fixtures/libraries/libraries.h"

namespace warpwatch {

Suite default_suite() {
  return {.families =
              {
                  timer_family(),
                  flush_family(),
                  sgemm_family(),
                  dgemm_family(),
                  conv_family(),
                  cold_start_family(),
                  alloc_family(),
                  api_family(),
                  pipeline_family(),
                  vector_add_family(),
                  bfgs_family(),
                  matmul_family(),
#ifdef WARPWATCH_HAS_CUDNN
                  conv_layer_family(),
#endif
                  fft_family(),
                  copy_family(),
              },
          .context = library_versions,
          .health_check = check_cublas};
}

}  // namespace warpwatch
