// Stands in front of cuFFT's planning, where the shape is given, and of its transforms.
#include <cufftXt.h>

#include <algorithm>

#include "schema/call_names.h"
#include "trace/libraries.h"
#include "trace/plan_rows.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr const char* kLibrary = "libcufft.so";

template <class Integer>
struct Side {
  const Integer* extents = nullptr;  // Null if the values are packed.
  int64_t stride = 1;
  int64_t distance = 0;
};

template <class Integer>
RowId row_of(int dims, const Integer* lengths, Side<Integer> input, Side<Integer> output,
             cufftType type, int64_t batch) {
  constexpr std::array kTypes{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
  const auto index = std::ranges::find(kTypes, type) - kTypes.begin();
  const auto has_benchmark = [](Integer length) { return length >= 2 && length <= INT32_MAX; };
  if (index == std::ssize(kTypes) || dims < 1 || dims > 3 ||
      !std::all_of(lengths, lengths + dims, has_benchmark))
    return 0;
  FftSpec spec{static_cast<FftKind>(index % 3),
               dims,
               {1, 1, 1},
               batch,
               index < 3 ? Element::kFp32 : Element::kFp64};
  std::copy_n(lengths, dims, spec.lengths.end() - dims);
  for (const auto& [side, spacing] : {std::pair{&input, &spec.input}, {&output, &spec.output}}) {
    if (input.extents == nullptr || output.extents == nullptr) break;
    const bool is_spectrum = (side == &input) == spec.is_inverse();
    // No benchmark has padding within a transform.
    for (int i = 1; i < dims; ++i) {
      if (side->extents[i] != (is_spectrum && i == dims - 1 ? spec.row_bins() : lengths[i]))
        return 0;
    }
    *spacing = {side->stride, side->distance};
  }
  if (!why_impossible(spec).empty()) return 0;
  return ledger().row_of(name_of(spec), name_of(spec));
}

RowId packed_row(std::vector<int> lengths, cufftType type, int batch = 1) {
  return row_of<int>(static_cast<int>(lengths.size()), lengths.data(), {}, {}, type, batch);
}

cufftType type_of(cudaDataType input, cudaDataType output) {
  if (input == CUDA_C_32F) return output == CUDA_C_32F ? CUFFT_C2C : CUFFT_C2R;
  if (input == CUDA_C_64F) return output == CUDA_C_64F ? CUFFT_Z2Z : CUFFT_Z2D;
  if (input == CUDA_R_64F) return CUFFT_D2Z;
  return input == CUDA_R_32F ? CUFFT_R2C : cufftType{};
}

// Reads the handle only after the plan was made.
cufftResult planned(cufftResult status, const cufftHandle* plan,
                    const std::function<RowId()>& describe) {
  if (status == CUFFT_SUCCESS) PlanRows<cufftHandle>::all().set(*plan, describe());
  return status;
}

template <class Function, class... Arguments>
cufftResult execute(Function real, cufftHandle plan, Arguments... arguments) {
  const LibraryCall call("cufftExec",
                         [&] { return PlanRows<cufftHandle>::all().find(plan).value_or(0); });
  return real(plan, arguments...);
}

}  // namespace
}  // namespace warpwatch::trace

using namespace warpwatch::trace;

// The names are cuFFT's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
extern "C" {

cufftResult cufftPlan1d(cufftHandle* plan, int x, cufftType type, int batch) {
  return planned(WARPWATCH_REAL(kLibrary, cufftPlan1d)(plan, x, type, batch), plan,
                 [&] { return packed_row({x}, type, batch); });
}

cufftResult cufftPlan2d(cufftHandle* plan, int x, int y, cufftType type) {
  return planned(WARPWATCH_REAL(kLibrary, cufftPlan2d)(plan, x, y, type), plan,
                 [&] { return packed_row({x, y}, type); });
}

cufftResult cufftPlan3d(cufftHandle* plan, int x, int y, int z, cufftType type) {
  return planned(WARPWATCH_REAL(kLibrary, cufftPlan3d)(plan, x, y, z, type), plan,
                 [&] { return packed_row({x, y, z}, type); });
}

cufftResult cufftMakePlan1d(cufftHandle plan, int x, cufftType type, int batch, size_t* bytes) {
  return planned(WARPWATCH_REAL(kLibrary, cufftMakePlan1d)(plan, x, type, batch, bytes), &plan,
                 [&] { return packed_row({x}, type, batch); });
}

cufftResult cufftMakePlan2d(cufftHandle plan, int x, int y, cufftType type, size_t* bytes) {
  return planned(WARPWATCH_REAL(kLibrary, cufftMakePlan2d)(plan, x, y, type, bytes), &plan,
                 [&] { return packed_row({x, y}, type); });
}

cufftResult cufftMakePlan3d(cufftHandle plan, int x, int y, int z, cufftType type, size_t* bytes) {
  return planned(WARPWATCH_REAL(kLibrary, cufftMakePlan3d)(plan, x, y, z, type, bytes), &plan,
                 [&] { return packed_row({x, y, z}, type); });
}

cufftResult cufftPlanMany(cufftHandle* plan, int dims, int* lengths, int* in, int in_stride,
                          int in_distance, int* out, int out_stride, int out_distance,
                          cufftType type, int batch) {
  return planned(
      WARPWATCH_REAL(kLibrary, cufftPlanMany)(plan, dims, lengths, in, in_stride, in_distance, out,
                                              out_stride, out_distance, type, batch),
      plan, [&] {
        return row_of<int>(dims, lengths, {in, in_stride, in_distance},
                           {out, out_stride, out_distance}, type, batch);
      });
}

#define WARPWATCH_MAKE_MANY(function, Integer)                                                   \
  cufftResult function(cufftHandle plan, int dims, Integer* lengths, Integer* in,                \
                       Integer in_stride, Integer in_distance, Integer* out, Integer out_stride, \
                       Integer out_distance, cufftType type, Integer batch, size_t* bytes) {     \
    return planned(                                                                              \
        WARPWATCH_REAL(kLibrary, function)(plan, dims, lengths, in, in_stride, in_distance, out, \
                                           out_stride, out_distance, type, batch, bytes),        \
        &plan, [&] {                                                                             \
          return row_of<Integer>(dims, lengths, {in, in_stride, in_distance},                    \
                                 {out, out_stride, out_distance}, type, batch);                  \
        });                                                                                      \
  }

WARPWATCH_MAKE_MANY(cufftMakePlanMany, int)
WARPWATCH_MAKE_MANY(cufftMakePlanMany64, long long)

cufftResult cufftXtMakePlanMany(cufftHandle plan, int dims, long long* lengths, long long* in,
                                long long in_stride, long long in_distance, cudaDataType in_type,
                                long long* out, long long out_stride, long long out_distance,
                                cudaDataType out_type, long long batch, size_t* bytes,
                                cudaDataType compute) {
  return planned(WARPWATCH_REAL(kLibrary, cufftXtMakePlanMany)(
                     plan, dims, lengths, in, in_stride, in_distance, in_type, out, out_stride,
                     out_distance, out_type, batch, bytes, compute),
                 &plan, [&] {
                   return row_of<long long>(dims, lengths, {in, in_stride, in_distance},
                                            {out, out_stride, out_distance},
                                            type_of(in_type, out_type), batch);
                 });
}

cufftResult cufftDestroy(cufftHandle plan) {
  PlanRows<cufftHandle>::all().forget(plan);
  return WARPWATCH_REAL(kLibrary, cufftDestroy)(plan);
}

#define WARPWATCH_ONE_WAY(function, Input, Output)                           \
  cufftResult function(cufftHandle plan, Input* input, Output* output) {     \
    return execute(WARPWATCH_REAL(kLibrary, function), plan, input, output); \
  }
#define WARPWATCH_EITHER_WAY(function, Value)                                           \
  cufftResult function(cufftHandle plan, Value* input, Value* output, int direction) {  \
    return execute(WARPWATCH_REAL(kLibrary, function), plan, input, output, direction); \
  }

WARPWATCH_ONE_WAY(cufftExecR2C, cufftReal, cufftComplex)
WARPWATCH_ONE_WAY(cufftExecC2R, cufftComplex, cufftReal)
WARPWATCH_ONE_WAY(cufftExecD2Z, cufftDoubleReal, cufftDoubleComplex)
WARPWATCH_ONE_WAY(cufftExecZ2D, cufftDoubleComplex, cufftDoubleReal)
WARPWATCH_EITHER_WAY(cufftExecC2C, cufftComplex)
WARPWATCH_EITHER_WAY(cufftExecZ2Z, cufftDoubleComplex)
WARPWATCH_EITHER_WAY(cufftXtExec, void)

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
