// Stands in front of the call that runs a plan of cuDNN's graph API.
#include <cudnn.h>

#include <algorithm>

#include "schema/call_names.h"
#include "trace/cudnn_plans.h"
#include "trace/libraries.h"
#include "trace/plan_rows.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr const char* kCudnn = "libcudnn";
using Handle = cudnnBackendDescriptor_t;

// How many there are; zero if cuDNN will not say.
int64_t read(Handle from, cudnnBackendAttributeName_t attribute, cudnnBackendAttributeType_t type,
             int64_t room, void* values) {
  int64_t count = 0;
  const cudnnStatus_t status =
      WARPWATCH_REAL(kCudnn, cudnnBackendGetAttribute)(from, attribute, type, room, &count, values);
  return status == CUDNN_STATUS_SUCCESS ? count : 0;
}

std::string json_of(Handle plan) {
  constexpr auto kJson = CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
  std::string text(read(plan, kJson, CUDNN_TYPE_CHAR, 0, nullptr), '\0');
  read(plan, kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data());
  text.erase(std::min(text.find('\0'), text.size()));
  return text;
}

bool uses_tensor_cores(Handle plan) {
  Handle configuration = nullptr;
  Handle engine = nullptr;
  const auto create = WARPWATCH_REAL(kCudnn, cudnnBackendCreateDescriptor);
  create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, &configuration);
  create(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine);
  read(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
       static_cast<void*>(&configuration));
  read(configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
       static_cast<void*>(&engine));
  std::vector<cudnnBackendNumericalNote_t> notes(CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  notes.resize(read(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                    std::ssize(notes), notes.data()));
  cudnnBackendDestroyDescriptor(engine);
  cudnnBackendDestroyDescriptor(configuration);
  return std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) > 0;
}

RowId describe(Handle plan) {
  const auto call = call_of_plan(json_of(plan));
  if (const auto* attention = std::get_if<AttentionSpec>(&call))
    return ledger().row_of(name_of(*attention), name_of(*attention));
  const auto* conv = std::get_if<ConvSpec>(&call);
  if (conv == nullptr) return 0;
  // Whether TF32 was allowed shows only in the engine, whose choice must not rename the row.
  ConvSpec replay = *conv;
  replay.tf32 = conv->element == Element::kFp32 && uses_tensor_cores(plan);
  return ledger().row_of(name_of(*conv), name_of(replay));
}

}  // namespace
}  // namespace warpwatch::trace

using namespace warpwatch::trace;

// The names are cuDNN's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, Handle plan, Handle pointers) {
  const LibraryCall call("cudnnBackendExecute", [&] {
    if (const auto known = PlanRows<Handle>::all().find(plan)) return *known;
    const RowId row = describe(plan);
    PlanRows<Handle>::all().set(plan, row);
    return row;
  });
  return WARPWATCH_REAL(kCudnn, cudnnBackendExecute)(handle, plan, pointers);
}

cudnnStatus_t cudnnBackendDestroyDescriptor(Handle descriptor) {
  PlanRows<Handle>::all().forget(descriptor);
  return WARPWATCH_REAL(kCudnn, cudnnBackendDestroyDescriptor)(descriptor);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
