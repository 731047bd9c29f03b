// Stands in front of the call that runs a plan of cuDNN's graph API, and of those that can be slow.
#include <cudnn.h>

#include <algorithm>

#include "schema/call_names.h"
#include "trace/cudnn_plans.h"
#include "trace/plan_rows.h"
#include "trace/tracer.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {
namespace {

using Handle = cudnnBackendDescriptor_t;

// How many there are; zero if cuDNN will not say.
int64_t read(const Library& library, Handle from, cudnnBackendAttributeName_t attribute,
             cudnnBackendAttributeType_t type, int64_t room, void* values) {
  int64_t count = 0;
  const cudnnStatus_t status = WARPWATCH_REAL(library, cudnnBackendGetAttribute)(
      from, attribute, type, room, &count, values);
  return status == CUDNN_STATUS_SUCCESS ? count : 0;
}

std::string json_of(const Library& library, Handle plan) {
  constexpr auto kJson = CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
  std::string text(read(library, plan, kJson, CUDNN_TYPE_CHAR, 0, nullptr), '\0');
  read(library, plan, kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data());
  text.erase(std::min(text.find('\0'), text.size()));
  return text;
}

bool uses_tensor_cores(const Library& library, Handle plan) {
  Handle configuration = nullptr;
  Handle engine = nullptr;
  const auto create = WARPWATCH_REAL(library, cudnnBackendCreateDescriptor);
  create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, &configuration);
  create(CUDNN_BACKEND_ENGINE_DESCRIPTOR, &engine);
  read(library, plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
       static_cast<void*>(&configuration));
  read(library, configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
       static_cast<void*>(&engine));
  std::vector<cudnnBackendNumericalNote_t> notes(CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
  notes.resize(read(library, engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                    std::ssize(notes), notes.data()));
  const auto destroy = WARPWATCH_REAL(library, cudnnBackendDestroyDescriptor);
  destroy(engine);
  destroy(configuration);
  return std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) > 0;
}

RowId describe(const Library& library, Handle plan) {
  const auto call =
      call_of_plan(json_of(library, plan), WARPWATCH_REAL(library, cudnnGetVersion)());
  if (const auto* attention = std::get_if<AttentionSpec>(&call))
    return ledger().row_of(name_of(*attention), name_of(*attention));
  const auto* conv = std::get_if<ConvSpec>(&call);
  if (conv == nullptr) return 0;
  // Whether TF32 was allowed shows only in the engine, whose choice must not rename the row.
  ConvSpec replay = *conv;
  replay.tf32 = conv->element == Element::kFp32 && uses_tensor_cores(library, plan);
  return ledger().row_of(name_of(*conv), name_of(replay));
}

PlanRows<Handle>& cudnn_plans() {
  static auto* const only = new PlanRows<Handle>();
  return *only;
}

RowId row_of_plan(const Library& library, cudnnHandle_t /*handle*/, Handle plan,
                  Handle /*pointers*/) {
  if (const auto known = cudnn_plans().find(plan)) return *known;
  const RowId row = describe(library, plan);
  cudnn_plans().set(plan, row);
  return row;
}

void forget_plan(const Library& /*library*/, Handle descriptor) {
  cudnn_plans().forget(descriptor);
}

}  // namespace

#define WARPWATCH_CUDNN_CALL(function, count, around, note)                                       \
  WARPWATCH_WRAP("libcudnn", ("libcudnn.so.8", "libcudnn.so.9", "libcudnn_graph.so.9"), function, \
                 count, around, note)

#define WARPWATCH_CUDNN_TIMED(function, count, kind)                        \
  WARPWATCH_CUDNN_CALL(function, count, timed_as<timeline::Activity::kind>, \
                       Ignoring<decltype(function)>::all)

// NOLINTBEGIN(readability-identifier-naming)
WARPWATCH_CUDNN_TIMED(cudnnCreate, 1, kPlan)
WARPWATCH_CUDNN_TIMED(cudnnDestroy, 1, kPlan)
WARPWATCH_CUDNN_TIMED(cudnnBackendFinalize, 1, kPlan)
// It runs the heuristics.
WARPWATCH_CUDNN_TIMED(cudnnBackendGetAttribute, 6, kPlan)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
WARPWATCH_CUDNN_TIMED(cudnnGetConvolutionForwardWorkspaceSize, 7, kPlan)
WARPWATCH_CUDNN_TIMED(cudnnGetConvolutionForwardAlgorithm_v7, 8, kPlan)
WARPWATCH_CUDNN_TIMED(cudnnFindConvolutionForwardAlgorithm, 8, kPlan)
WARPWATCH_CUDNN_TIMED(cudnnConvolutionForward, 13, kLibrary)
WARPWATCH_CUDNN_TIMED(cudnnConvolutionBackwardData, 13, kLibrary)
WARPWATCH_CUDNN_TIMED(cudnnConvolutionBackwardFilter, 13, kLibrary)
#pragma GCC diagnostic pop
WARPWATCH_CUDNN_CALL(cudnnBackendExecute, 3, as_library_call, row_of_plan)
WARPWATCH_CUDNN_CALL(cudnnBackendDestroyDescriptor, 1, before_call, forget_plan)
// NOLINTEND(readability-identifier-naming)

}  // namespace warpwatch::trace
