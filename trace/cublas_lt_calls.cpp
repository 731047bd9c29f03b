// Stands in front of cuBLASLt's product.
#include <cublasLt.h>

#include <algorithm>
#include <mutex>

#include "trace/products.h"
#include "trace/tracer.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {
namespace {

// Newer than some headers that this is built with.
constexpr int kScaleModeOfA = 31;
constexpr int kScaleModeOfB = 32;
constexpr int32_t kVectorOfScales = 3;

// Zero if this version of the library lacks the attribute.
template <class T, class Getter, class Object, class Attribute>
T read(Getter get, Object object, Attribute attribute) {
  T value{};
  size_t written = 0;
  get(object, attribute, static_cast<void*>(&value), sizeof value, &written);
  return value;
}

// The attributes that no benchmark sets, with the values that a new descriptor has. The library is
// asked which there are, so those of a later version count too.
template <class Object, class Attribute>
class OtherAttributes {
 public:
  using Getter = cublasStatus_t (*)(Object, Attribute, void*, size_t, size_t*);

  OtherAttributes(Getter get, Object fresh, std::initializer_list<int> known) : get_(get) {
    constexpr int kMostAttributes = 64;
    for (int id = 0; id < kMostAttributes; ++id) {
      Entry entry{static_cast<Attribute>(id)};
      if (std::ranges::count(known, id) > 0 ||
          get(fresh, entry.attribute, nullptr, 0, &entry.size) != CUBLAS_STATUS_SUCCESS ||
          entry.size > sizeof entry.value)
        continue;
      entry.value = value_in(fresh, entry);
      entries_.push_back(entry);
    }
  }

  [[nodiscard]] bool are_unset(Object object) const {
    return std::ranges::all_of(entries_,
                               [&](auto& each) { return value_in(object, each) == each.value; });
  }

 private:
  struct Entry {
    Attribute attribute;
    size_t size = 0;
    uint64_t value = 0;
  };

  uint64_t value_in(Object object, const Entry& entry) const {
    uint64_t value = 0;
    size_t written = 0;
    get_(object, entry.attribute, &value, entry.size, &written);
    return value;
  }

  Getter get_;
  std::vector<Entry> entries_;
};

struct Defaults {
  OtherAttributes<cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t> operation;
  OtherAttributes<cublasLtMatrixLayout_t, cublasLtMatrixLayoutAttribute_t> layout;
};

// Never freed, since the program's threads can outlive main.
const Defaults* ask_for_defaults(const Library& library) {
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
  WARPWATCH_REAL(library, cublasLtMatmulDescCreate)(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  WARPWATCH_REAL(library, cublasLtMatrixLayoutCreate)(&layout, CUDA_R_32F, 1, 1, 1);
  const auto* defaults = new Defaults{
      {WARPWATCH_REAL(library, cublasLtMatmulDescGetAttribute),
       operation,
       {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, CUBLASLT_MATMUL_DESC_SCALE_TYPE,
        CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB, CUBLASLT_MATMUL_DESC_EPILOGUE,
        CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE,
        CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, kScaleModeOfA,
        kScaleModeOfB}},
      {WARPWATCH_REAL(library, cublasLtMatrixLayoutGetAttribute),
       layout,
       {CUBLASLT_MATRIX_LAYOUT_TYPE, CUBLASLT_MATRIX_LAYOUT_ROWS, CUBLASLT_MATRIX_LAYOUT_COLS,
        CUBLASLT_MATRIX_LAYOUT_LD, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET}}};
  WARPWATCH_REAL(library, cublasLtMatrixLayoutDestroy)(layout);
  WARPWATCH_REAL(library, cublasLtMatmulDescDestroy)(operation);
  return defaults;
}

const Defaults& defaults_of(const Library& library) {
  static std::array<std::once_flag, Library::kMostVersions> asked;
  static std::array<const Defaults*, Library::kMostVersions> all;
  std::call_once(asked.at(library.index),
                 [&] { all.at(library.index) = ask_for_defaults(library); });
  return *all.at(library.index);
}

struct Layout : Matrix {
  Layout(const Library& library, const void* address, cublasLtMatrixLayout_t layout)
      : is_plain(defaults_of(library).layout.are_unset(layout)) {
    const auto get = WARPWATCH_REAL(library, cublasLtMatrixLayoutGetAttribute);
    data = address;
    type = static_cast<cudaDataType>(read<uint32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_TYPE));
    leading = read<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_LD);
    batch_stride = read<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
    rows = static_cast<int>(read<uint64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_ROWS));
    columns = static_cast<int>(read<uint64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_COLS));
    batch = read<int32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
  }

  [[nodiscard]] bool is_like(const Layout& other) const {
    return is_plain && type == other.type && leading == other.leading &&
           (batch == 1 || batch_stride == other.batch_stride);
  }

  bool is_plain;
  int rows, columns, batch;
};

cudaDataType usual_scalars(cudaDataType output) {
  const bool is_own =
      output == CUDA_R_64F || output == CUDA_C_64F || output == CUDA_C_32F || output == CUDA_R_32I;
  return is_own ? output : CUDA_R_32F;
}

RowId matmul(const Library& library, cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t operation,
             const void* /*alpha*/, const void* a_data, cublasLtMatrixLayout_t a_layout,
             const void* b_data, cublasLtMatrixLayout_t b_layout, const void* beta,
             const void* c_data, cublasLtMatrixLayout_t c_layout, void* d_data,
             cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* /*algorithm*/,
             void* /*workspace*/, size_t workspace_bytes, cudaStream_t /*stream*/) {
  const auto get = WARPWATCH_REAL(library, cublasLtMatmulDescGetAttribute);
  const auto number = [&](int attribute) {
    return read<int32_t>(get, operation, static_cast<cublasLtMatmulDescAttributes_t>(attribute));
  };
  const auto is_set = [&](auto attribute) {
    return read<void*>(get, operation, attribute) != nullptr;
  };
  Layout a(library, a_data, a_layout);
  Layout b(library, b_data, b_layout);
  const Layout d(library, d_data, d_layout);
  // Among the others is the mode that puts beta into the card's memory.
  if (!defaults_of(library).operation.are_unset(operation) || !a.is_plain || !b.is_plain ||
      !d.is_plain || a.batch != d.batch || b.batch != d.batch ||
      number(CUBLASLT_MATMUL_DESC_SCALE_TYPE) != usual_scalars(d.type))
    return 0;
  a.operation = static_cast<cublasOperation_t>(number(CUBLASLT_MATMUL_DESC_TRANSA));
  b.operation = static_cast<cublasOperation_t>(number(CUBLASLT_MATMUL_DESC_TRANSB));
  auto spec =
      spec_of({d.rows, d.columns, a.operation == CUBLAS_OP_N ? a.columns : a.rows, d.batch, a, b, d,
               static_cast<cublasComputeType_t>(number(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)), beta});
  if (!spec || (spec->beta != 0 && !Layout(library, c_data, c_layout).is_like(d))) return 0;

  const int32_t epilogue = number(CUBLASLT_MATMUL_DESC_EPILOGUE);
  constexpr int32_t kKnown =
      CUBLASLT_EPILOGUE_DEFAULT | CUBLASLT_EPILOGUE_RELU_BIAS | CUBLASLT_EPILOGUE_GELU;
  spec->bias = (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0;
  const int32_t bias_type = spec->bias ? number(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE) : -1;
  if ((epilogue & ~kKnown) != 0 || (bias_type != -1 && bias_type != d.type)) return 0;
  if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) spec->activation = Activation::kRelu;
  if ((epilogue & CUBLASLT_EPILOGUE_GELU) != 0) spec->activation = Activation::kGelu;

  const bool is_scaled = is_set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER);
  const int32_t scaling = number(kScaleModeOfA);
  if (is_scaled != is_set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER) ||
      scaling != number(kScaleModeOfB) || (scaling != 0 && scaling != kVectorOfScales))
    return 0;
  if (is_scaled) spec->scales = scaling == 0 ? Scales::kTensor : Scales::kVector;
  spec->workspace = static_cast<int64_t>(workspace_bytes);
  return row_of(spec, "cublaslt");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
WARPWATCH_WRAP("libcublasLt", ("libcublasLt.so.11", "libcublasLt.so.12", "libcublasLt.so.13"),
               cublasLtMatmul, 16, as_library_call, matmul)
WARPWATCH_WRAP("libcublasLt", ("libcublasLt.so.11", "libcublasLt.so.12", "libcublasLt.so.13"),
               cublasLtMatmulAlgoGetHeuristic, 10, timed_as<timeline::Activity::kLibrary>,
               Ignoring<decltype(cublasLtMatmulAlgoGetHeuristic)>::all)
// NOLINTEND(readability-identifier-naming)

}  // namespace warpwatch::trace
