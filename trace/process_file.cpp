#include "trace/process_file.h"

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/symbols.h"
#include "support/text.h"
#include "trace/libraries.h"
#include "trace/tracer.h"
#include "trace/wrappers.h"

namespace warpwatch::trace {

std::string ProcessFile::content(const Recorded& so_far, Part part, const std::string& error) {
  Json context = describe_libraries();
  for (const int device : so_far.devices) describe_card(device);
  if (!names_.empty()) context[keys::kGpuName] = fmt::to_string(fmt::join(names_, ", "));
  if (!uuids_.empty()) context[keys::kGpuUuid] = fmt::to_string(fmt::join(uuids_, ", "));
  Json file{
      {keys::kTraceError, so_far.taken_over ? "the program runs a profiler of its own" : error},
      {keys::kTracePart, part},
      {keys::kTraceLost, so_far.given_up.at(part) + so_far.dropped},
      {keys::kTraceLoaded, loaded_libraries()},
      {keys::kTraceServing, serving_libraries()},
      {keys::kContext, context},
      {keys::kWarnings, so_far.blind_spots},
      {keys::kTraceWall, wall},
      {keys::kRows, ledger().rows(part)}};
  if (const std::string mixture = cudnn_mixture(); !mixture.empty())
    file[keys::kWarnings].push_back(mixture);
  if (const std::string mixture = cublas_mixture(); !mixture.empty()) {
    file[keys::kWarnings].push_back(mixture);
    file[keys::kTraceMixture] = mixture;
  }
  return dump(file);
}

void ProcessFile::describe_card(int device) {
  std::array<char, 256> name{};
  CUuuid uuid{};
  if (!call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) ||
      !call_driver("cuDeviceGetUuid_v2", &uuid, device))
    return;
  names_.insert(name.data());
  uuids_.insert(format_gpu_uuid(uuid.bytes));
}

}  // namespace warpwatch::trace
