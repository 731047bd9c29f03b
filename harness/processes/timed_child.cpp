#include "harness/processes/timed_child.h"

#include <fmt/format.h>

#include "support/host_speed.h"
#include "warpwatch/errors.h"
#include "warpwatch/sampling.h"

namespace warpwatch {

std::string reference_of(std::string_view phase) { return fmt::format("{}.reference", phase); }

void report_phase(std::string_view name, double value) { fmt::print("{} {:.9f}\n", name, value); }

void time_phase(std::string_view name, const std::function<void()>& phase) {
  const TimeAndLoop timed = time_once(phase);
  report_phase(name, timed.time);
  report_phase(reference_of(name), timed.reference);
}

int run_as_timed_child(const std::function<void()>& work) {
  report_phase(kReachedMain, steady_seconds());
  report_phase(reference_of(kProcessStart), time_reference_loop());
  const auto give_up = [](const std::exception& reason, int status) {
    fmt::print(stderr, "{}\n", reason.what());
    return status;
  };
  try {
    work();
    return 0;
  } catch (const NoGpu& reason) {
    return give_up(reason, kChildHasNoGpu);
  } catch (const Skip& reason) {
    return give_up(reason, kChildSkips);
  } catch (const std::exception& error) {
    return give_up(error, 1);
  }
}

}  // namespace warpwatch
