#include <fmt/format.h>

#include "command/rendering/terminal.h"
#include "command/running/machine_check.h"
#include "command/subcommands/subcommand.h"

namespace warpwatch {
namespace {

struct DoctorFlags {
  static void add_to(CLI::App& /*command*/) {}

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): define() binds a member.
  [[nodiscard]] int run(const std::vector<std::string>& /*rest*/) const {
    const MachineCheck check = check_machine();
    for (const Finding& each : check.findings)
      fmt::print("{}", wrapped(describe(each), screen_of(stdout).columns));
    return check.has_gpu ? 0 : 1;
  }
};

const Registered<Subcommand> kDoctor(
    {"doctor",
     "Check this machine's driver, GPUs and tools, and say what to mend",
     define<DoctorFlags>,
     {.usage = {""},
      .examples = {"warpwatch doctor", "CUDA_VISIBLE_DEVICES=1 warpwatch doctor"},
      .statuses = {"0  there is a GPU to measure on", "1  there is none"}}});

}  // namespace
}  // namespace warpwatch
