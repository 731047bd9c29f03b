// Stands in front of cuFFT's planning, where the shape is given, and of its transforms.
#include <cufftXt.h>

#include <algorithm>

#include "schema/call_names.h"
#include "trace/plan_rows.h"
#include "trace/tracer.h"
#include "trace/wrappers.h"

// Its name in CUDA 12.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" cufftResult __cufftXtSetJITCallback_12_7(cufftHandle, const char*, const void*, size_t,
                                                    cufftXtCallbackType, void**);

namespace warpwatch::trace {
namespace {

// In place of a plan's row: it runs code of the program's own.
constexpr RowId kHasCallback = UINT32_MAX;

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

// A handle is a small number, which another version of cuFFT gives out too.
PlanRows<cufftHandle>& plans_of(const Library& library) {
  static auto* const all = new std::array<PlanRows<cufftHandle>, Library::kMostVersions>();
  return all->at(library.index);
}

// A handle is given by value, or as where cuFFT has put it.
void remember(const Library& library, cufftHandle plan, RowId row) {
  if (plans_of(library).find(plan) != kHasCallback) plans_of(library).set(plan, row);
}
void remember(const Library& library, const cufftHandle* plan, RowId row) {
  plans_of(library).set(*plan, row);
}

// `Size` is the work area's, which only the functions that take a handle by value give.
template <class Handle, class... Size>
struct Planning {
  static void one(const Library& library, Handle plan, int x, cufftType type, int batch,
                  Size... /*size*/) {
    remember(library, plan, packed_row({x}, type, batch));
  }
  static void two(const Library& library, Handle plan, int x, int y, cufftType type,
                  Size... /*size*/) {
    remember(library, plan, packed_row({x, y}, type));
  }
  static void three(const Library& library, Handle plan, int x, int y, int z, cufftType type,
                    Size... /*size*/) {
    remember(library, plan, packed_row({x, y, z}, type));
  }
  template <class Integer>
  static void many(const Library& library, Handle plan, int dims, Integer* lengths, Integer* in,
                   Integer in_stride, Integer in_distance, Integer* out, Integer out_stride,
                   Integer out_distance, cufftType type, Integer batch, Size... /*size*/) {
    remember(library, plan,
             row_of<Integer>(dims, lengths, {in, in_stride, in_distance},
                             {out, out_stride, out_distance}, type, batch));
  }
};
using Plan = Planning<cufftHandle*>;
using MakePlan = Planning<cufftHandle, size_t*>;

void make_typed_plan(const Library& library, cufftHandle plan, int dims, long long* lengths,
                     long long* in, long long in_stride, long long in_distance,
                     cudaDataType in_type, long long* out, long long out_stride,
                     long long out_distance, cudaDataType out_type, long long batch, size_t* size,
                     cudaDataType /*compute*/) {
  MakePlan::many(library, plan, dims, lengths, in, in_stride, in_distance, out, out_stride,
                 out_distance, type_of(in_type, out_type), batch, size);
}

void add_callback(const Library& library, cufftHandle plan, const char* /*name*/,
                  const void* /*code*/, size_t /*size*/, cufftXtCallbackType /*type*/,
                  void** /*data*/) {
  plans_of(library).set(plan, kHasCallback);
}

void forget_transform(const Library& library, cufftHandle plan) { plans_of(library).forget(plan); }

template <class Input, class Output>
RowId one_way(const Library& library, cufftHandle plan, Input* /*input*/, Output* /*output*/) {
  const RowId row = plans_of(library).find(plan).value_or(0);
  return row == 0 || row == kHasCallback ? ledger().row_of_function("cufftExec") : row;
}

template <class Value>
RowId either_way(const Library& library, cufftHandle plan, Value* input, Value* output,
                 int /*direction*/) {
  return one_way(library, plan, input, output);
}

template <class Note, class Call>
cufftResult after_success(const char* function, const Note& note, const Call& call) {
  const TimedLibraryCall timed(function, timeline::Activity::kPlan);
  const cufftResult status = call();
  if (status == CUFFT_SUCCESS) note();
  return status;
}

}  // namespace

#define WARPWATCH_CUFFT(function, count, around, note)                                         \
  WARPWATCH_WRAP("libcufft", ("libcufft.so.10", "libcufft.so.11", "libcufft.so.12"), function, \
                 count, around, note)

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
WARPWATCH_CUFFT(cufftPlan1d, 4, after_success, Plan::one)
WARPWATCH_CUFFT(cufftPlan2d, 4, after_success, Plan::two)
WARPWATCH_CUFFT(cufftPlan3d, 5, after_success, Plan::three)
WARPWATCH_CUFFT(cufftPlanMany, 11, after_success, Plan::many<int>)
WARPWATCH_CUFFT(cufftMakePlan1d, 5, after_success, MakePlan::one)
WARPWATCH_CUFFT(cufftMakePlan2d, 5, after_success, MakePlan::two)
WARPWATCH_CUFFT(cufftMakePlan3d, 6, after_success, MakePlan::three)
WARPWATCH_CUFFT(cufftMakePlanMany, 12, after_success, MakePlan::many<int>)
WARPWATCH_CUFFT(cufftMakePlanMany64, 12, after_success, MakePlan::many<long long>)
WARPWATCH_CUFFT(cufftXtMakePlanMany, 14, after_success, make_typed_plan)
#if CUFFT_VERSION >= 12000
WARPWATCH_CUFFT(cufftXtSetJITCallback, 6, after_success, add_callback)
#endif
WARPWATCH_CUFFT(__cufftXtSetJITCallback_12_7, 6, after_success, add_callback)
WARPWATCH_CUFFT(cufftDestroy, 1, timed_as<timeline::Activity::kPlan>, forget_transform)
WARPWATCH_CUFFT(cufftExecR2C, 3, as_library_call, (one_way<cufftReal, cufftComplex>))
WARPWATCH_CUFFT(cufftExecC2R, 3, as_library_call, (one_way<cufftComplex, cufftReal>))
WARPWATCH_CUFFT(cufftExecD2Z, 3, as_library_call, (one_way<cufftDoubleReal, cufftDoubleComplex>))
WARPWATCH_CUFFT(cufftExecZ2D, 3, as_library_call, (one_way<cufftDoubleComplex, cufftDoubleReal>))
WARPWATCH_CUFFT(cufftExecC2C, 4, as_library_call, either_way<cufftComplex>)
WARPWATCH_CUFFT(cufftExecZ2Z, 4, as_library_call, either_way<cufftDoubleComplex>)
WARPWATCH_CUFFT(cufftXtExec, 4, as_library_call, either_way<void>)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace warpwatch::trace
