// Runs one product of cuBLASLt with the descriptors of the real library, which need no GPU. Each
// argument sets an attribute: "d25=1" of the operation, and "a1=1" of the layout of A, B or C.
#include <cublasLt.h>

#include <cstdlib>
#include <string>

#include "test/trace/fake_cuda.h"

namespace {

template <class Object, class Attribute>
void set(cublasStatus_t (*get)(Object, Attribute, void*, size_t, size_t*),
         cublasStatus_t (*put)(Object, Attribute, const void*, size_t), Object object,
         const std::string& setting) {
  const auto attribute = static_cast<Attribute>(std::stoi(setting.substr(1)));
  const int64_t value = std::stoll(setting.substr(setting.find('=') + 1));
  size_t size = 0;
  get(object, attribute, nullptr, 0, &size);
  if (put(object, attribute, &value, size) != CUBLAS_STATUS_SUCCESS) std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayout_t layouts[4];
  for (int i = 0; i < 4; ++i)
    cublasLtMatrixLayoutCreate(&layouts[i], i < 2 ? CUDA_R_8F_E4M3 : CUDA_R_16BF, 64, 64, 64);
  for (int i = 1; i < argc; ++i) {
    if (argv[i][0] == 'd')
      set(cublasLtMatmulDescGetAttribute, cublasLtMatmulDescSetAttribute, operation, argv[i]);
    else
      set(cublasLtMatrixLayoutGetAttribute, cublasLtMatrixLayoutSetAttribute,
          layouts[argv[i][0] - 'a'], argv[i]);
  }
  fake_start();
  const float one = 1;
  return cublasLtMatmul(nullptr, operation, &one, nullptr, layouts[0], nullptr, layouts[1], &one,
                        nullptr, layouts[2], nullptr, layouts[3], nullptr, nullptr,
                        size_t{32} << 20, nullptr);
}
