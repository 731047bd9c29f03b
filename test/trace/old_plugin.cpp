// A module that was built against an older cuBLAS than the program that loads it.
#include <cublas_v2.h>

#include "test/trace/fake_cuda.h"

extern "C" void old_product() {
  FakeHandle handle{12};
  const float one = 1;
  cublasSgemm(reinterpret_cast<cublasHandle_t>(&handle), CUBLAS_OP_N, CUBLAS_OP_N, 12, 1, 1, &one,
              nullptr, 12, nullptr, 1, &one, nullptr, 12);
}
