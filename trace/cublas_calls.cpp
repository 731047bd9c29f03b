// Stands in front of cuBLAS's and cuBLASLt's products.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "schema/call_names.h"
#include "trace/libraries.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr const char* kClassic = "libcublas.so";
constexpr const char* kLight = "libcublasLt.so";

template <class... Arguments>
cublasStatus_t call_at(void* function, Arguments... arguments) {
  return reinterpret_cast<cublasStatus_t (*)(Arguments...)>(function)(arguments...);
}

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
  const void* beta;  // Null if it is in the card's memory.
};

// Throws for a type that no benchmark has.
std::pair<Element, bool> element_of(cudaDataType type) {
  using enum Element;
  static const auto& types = *new std::map<cudaDataType, std::pair<Element, bool>>{
      {CUDA_R_64F, {kFp64, false}},  {CUDA_R_32F, {kFp32, false}},    {CUDA_R_16F, {kFp16, false}},
      {CUDA_R_16BF, {kBf16, false}}, {CUDA_R_8F_E4M3, {kFp8, false}}, {CUDA_R_8I, {kInt8, false}},
      {CUDA_R_32I, {kInt32, false}}, {CUDA_C_64F, {kFp64, true}},     {CUDA_C_32F, {kFp32, true}}};
  return types.at(type);
}

bool is_nonzero(const void* scalar, const MatmulSpec& spec) {
  if (scalar == nullptr) return false;
  const auto any = [&](const auto* parts) {
    return parts[0] != 0 || (spec.complex && parts[1] != 0);
  };
  if (spec.output == Element::kFp64) return any(static_cast<const double*>(scalar));
  if (spec.output == Element::kInt32) return any(static_cast<const int32_t*>(scalar));
  return any(static_cast<const float*>(scalar));
}

std::optional<MatmulSpec> spec_of(const Product& call) {
  constexpr std::array kComputeTypes{CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32,
                                     CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_32I};
  if (call.a.type != call.b.type || std::ranges::count(kComputeTypes, call.compute) == 0 ||
      std::min({call.m, call.n, call.k, call.batch}) < 1 ||
      std::min({call.a.batch_stride, call.b.batch_stride, call.c.batch_stride}) < 0)
    return std::nullopt;
  MatmulSpec spec{call.m, call.n, call.k, call.batch};
  std::tie(spec.input, spec.complex) = element_of(call.a.type);
  spec.output = element_of(call.c.type).first;
  spec.tf32 = call.compute == CUBLAS_COMPUTE_32F_FAST_TF32 && call.a.type == CUDA_R_32F;
  uintptr_t addresses = 0;
  for (const auto& [given, matrix] :
       {std::pair{&call.a, &spec.a}, {&call.b, &spec.b}, {&call.c, &spec.c}}) {
    const bool conjugate = given->operation == CUBLAS_OP_C && spec.complex;
    const Transpose transposed = conjugate ? Transpose::kConjugate : Transpose::kPlain;
    *matrix = {given->operation == CUBLAS_OP_N ? Transpose::kNone : transposed, given->leading,
               given->batch_stride};
    addresses |= reinterpret_cast<uintptr_t>(given->data);
  }
  // No kernel asks for more than 16 bytes, and beyond that an address is the allocator's chance.
  if (addresses % 16 != 0) spec.alignment = 1 << std::countr_zero(addresses);
  spec.beta = is_nonzero(call.beta, spec) ? 1 : 0;
  return spec;
}

RowId row_of(const std::optional<MatmulSpec>& spec, const char* variant) {
  if (!spec || !why_impossible(*spec).empty()) return 0;
  const ParsedName name = name_of(*spec, variant);
  return ledger().row_of(name, name);
}

RowId classic_row(cublasHandle_t handle, Product call) {
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  cublasPointerMode_t scalars = CUBLAS_POINTER_MODE_HOST;
  WARPWATCH_REAL(kClassic, cublasGetMathMode)(handle, &math);
  WARPWATCH_REAL(kClassic, cublasGetPointerMode_v2)(handle, &scalars);
  if ((math & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == CUBLAS_TF32_TENSOR_OP_MATH &&
      call.compute == CUBLAS_COMPUTE_32F)
    call.compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  if (scalars != CUBLAS_POINTER_MODE_HOST) call.beta = nullptr;
  return row_of(spec_of(call), "cublas");
}

// Zero if this version of the library lacks the attribute.
template <class T, class Getter, class Object, class Attribute>
T read(Getter get, Object object, Attribute attribute) {
  T value{};
  size_t written = 0;
  get(object, attribute, static_cast<void*>(&value), sizeof value, &written);
  return value;
}

struct Layout : Matrix {
  Layout(const void* address, cublasLtMatrixLayout_t layout) {
    const auto get = WARPWATCH_REAL(kLight, cublasLtMatrixLayoutGetAttribute);
    data = address;
    type = static_cast<cudaDataType>(read<uint32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_TYPE));
    leading = read<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_LD);
    batch_stride = read<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
    rows = static_cast<int>(read<uint64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_ROWS));
    columns = static_cast<int>(read<uint64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_COLS));
    batch = read<int32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
    by_columns = read<int32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_COL;
  }

  int rows, columns, batch;
  bool by_columns;
};

RowId light_row(cublasLtMatmulDesc_t operation, Layout a, Layout b, const Layout& d,
                const void* beta, size_t workspace) {
  const auto get = WARPWATCH_REAL(kLight, cublasLtMatmulDescGetAttribute);
  const auto number = [&](auto attribute) { return read<int32_t>(get, operation, attribute); };
  a.operation = static_cast<cublasOperation_t>(number(CUBLASLT_MATMUL_DESC_TRANSA));
  b.operation = static_cast<cublasOperation_t>(number(CUBLASLT_MATMUL_DESC_TRANSB));
  auto spec = spec_of(
      {d.rows, d.columns, a.operation == CUBLAS_OP_N ? a.columns : a.rows, d.batch, a, b, d,
       static_cast<cublasComputeType_t>(number(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)),
       number(CUBLASLT_MATMUL_DESC_POINTER_MODE) == CUBLASLT_POINTER_MODE_HOST ? beta : nullptr});
  const int32_t epilogue = number(CUBLASLT_MATMUL_DESC_EPILOGUE);
  constexpr int32_t kKnown =
      CUBLASLT_EPILOGUE_DEFAULT | CUBLASLT_EPILOGUE_RELU_BIAS | CUBLASLT_EPILOGUE_GELU;
  if (!spec || !(a.by_columns && b.by_columns && d.by_columns) || (epilogue & ~kKnown) != 0)
    return 0;
  spec->bias = (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0;
  if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) spec->activation = Activation::kRelu;
  if ((epilogue & CUBLASLT_EPILOGUE_GELU) != 0) spec->activation = Activation::kGelu;
  if (read<void*>(get, operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER) != nullptr)
    spec->scales = Scales::kTensor;
#if CUBLAS_VERSION >= 120900
  const int32_t scaling = number(CUBLASLT_MATMUL_DESC_A_SCALE_MODE);
  if (scaling == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F) spec->scales = Scales::kVector;
  if (scaling != 0 && spec->scales != Scales::kVector) return 0;
#endif
  spec->workspace = static_cast<int64_t>(workspace);
  return row_of(spec, "cublaslt");
}

}  // namespace
}  // namespace warpwatch::trace

using namespace warpwatch::trace;

// The names are cuBLAS's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
extern "C" {

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int lda, const void* b, cudaDataType b_type,
                            int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const LibraryCall call("cublasGemmEx", [&] {
    return classic_row(handle, {m,
                                n,
                                k,
                                1,
                                {a, a_type, lda, 0, of_a},
                                {b, b_type, ldb, 0, of_b},
                                {c, c_type, ldc},
                                compute,
                                beta});
  });
  // The header overloads this one and the next, so their types are spelt by their arguments.
  static void* const real = require_real(kClassic, "cublasGemmEx");
  return call_at(real, handle, of_a, of_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                 c_type, ldc, compute, algorithm);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t of_a,
                                          cublasOperation_t of_b, int m, int n, int k,
                                          const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long stride_a, const void* b,
                                          cudaDataType b_type, int ldb, long long stride_b,
                                          const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long stride_c, int batch,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  const LibraryCall call("cublasGemmStridedBatchedEx", [&] {
    return classic_row(handle, {m,
                                n,
                                k,
                                batch,
                                {a, a_type, lda, stride_a, of_a},
                                {b, b_type, ldb, stride_b, of_b},
                                {c, c_type, ldc, stride_c},
                                compute,
                                beta});
  });
  static void* const real = require_real(kClassic, "cublasGemmStridedBatchedEx");
  return call_at(real, handle, of_a, of_b, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb,
                 stride_b, beta, c, c_type, ldc, stride_c, batch, compute, algorithm);
}

#define WARPWATCH_TYPED_PRODUCTS(single, batched, T, type, compute)                                \
  cublasStatus_t single(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,     \
                        int m, int n, int k, const T* alpha, const T* a, int lda, const T* b,      \
                        int ldb, const T* beta, T* c, int ldc) {                                   \
    const LibraryCall call(#single, [&] {                                                          \
      return classic_row(handle, {m,                                                               \
                                  n,                                                               \
                                  k,                                                               \
                                  1,                                                               \
                                  {a, type, lda, 0, of_a},                                         \
                                  {b, type, ldb, 0, of_b},                                         \
                                  {c, type, ldc},                                                  \
                                  compute,                                                         \
                                  beta});                                                          \
    });                                                                                            \
    return WARPWATCH_REAL(kClassic, single)(handle, of_a, of_b, m, n, k, alpha, a, lda, b, ldb,    \
                                            beta, c, ldc);                                         \
  }                                                                                                \
  cublasStatus_t batched(cublasHandle_t handle, cublasOperation_t of_a, cublasOperation_t of_b,    \
                         int m, int n, int k, const T* alpha, const T* a, int lda,                 \
                         long long stride_a, const T* b, int ldb, long long stride_b,              \
                         const T* beta, T* c, int ldc, long long stride_c, int batch) {            \
    const LibraryCall call(#batched, [&] {                                                         \
      return classic_row(handle, {m,                                                               \
                                  n,                                                               \
                                  k,                                                               \
                                  batch,                                                           \
                                  {a, type, lda, stride_a, of_a},                                  \
                                  {b, type, ldb, stride_b, of_b},                                  \
                                  {c, type, ldc, stride_c},                                        \
                                  compute,                                                         \
                                  beta});                                                          \
    });                                                                                            \
    return WARPWATCH_REAL(kClassic, batched)(handle, of_a, of_b, m, n, k, alpha, a, lda, stride_a, \
                                             b, ldb, stride_b, beta, c, ldc, stride_c, batch);     \
  }

WARPWATCH_TYPED_PRODUCTS(cublasSgemm_v2, cublasSgemmStridedBatched, float, CUDA_R_32F,
                         CUBLAS_COMPUTE_32F)
WARPWATCH_TYPED_PRODUCTS(cublasDgemm_v2, cublasDgemmStridedBatched, double, CUDA_R_64F,
                         CUBLAS_COMPUTE_64F)
WARPWATCH_TYPED_PRODUCTS(cublasCgemm_v2, cublasCgemmStridedBatched, cuComplex, CUDA_C_32F,
                         CUBLAS_COMPUTE_32F)
WARPWATCH_TYPED_PRODUCTS(cublasZgemm_v2, cublasZgemmStridedBatched, cuDoubleComplex, CUDA_C_64F,
                         CUBLAS_COMPUTE_64F)

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  const LibraryCall call("cublasLtMatmul", [&] {
    return light_row(operation, {a, a_layout}, {b, b_layout}, {d, d_layout}, beta, workspace_bytes);
  });
  return WARPWATCH_REAL(kLight, cublasLtMatmul)(handle, operation, alpha, a, a_layout, b, b_layout,
                                                beta, c, c_layout, d, d_layout, algorithm,
                                                workspace, workspace_bytes, stream);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
