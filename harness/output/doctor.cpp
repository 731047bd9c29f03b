#include "harness/output/doctor.h"

#include <fmt/format.h>

#include "harness/device/environment.h"

namespace warpwatch {
namespace {

void print(const Finding& finding) { fmt::print("{}", describe(finding)); }

}  // namespace

int run_doctor(const Suite& suite, Session& session) {
  Gpu* gpu = session.try_gpu();
  const Environment environment = describe_environment(suite, session, gpu);
  for (const auto& [key, value] : environment) fmt::print("{:<32} {}\n", key, value);
  fmt::print("\n");
  for (const Finding& finding : diagnose(environment)) print(finding);
  if (gpu == nullptr) {
    print({Finding::Level::kWarning, session.no_gpu_reason(),
           "mend that first; until then only the host variants run"});
    return 1;
  }
  try {
    if (suite.health_check) print({Finding::Level::kFine, suite.health_check(*gpu)});
  } catch (const std::exception& error) {
    print({Finding::Level::kWarning, fmt::format("the test computation failed: {}", error.what()),
           "look for ECC errors in nvidia-smi -q and for Xid lines in dmesg"});
    return 1;
  }
  return 0;
}

}  // namespace warpwatch
