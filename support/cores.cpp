#include "support/cores.h"

#include <fmt/format.h>
#include <sched.h>

#include <ctime>
#include <fstream>
#include <string>

namespace warpwatch {
namespace {

// Of this thread's own CPU time. A driver's idle threads use far less.
constexpr double kOthersAtWork = 0.25;
constexpr double kLeastWorkSeconds = 0.5e-3;

double cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// Empty where the system does not say.
std::string cores_on_cache_of(int core) {
  std::ifstream file(
      fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/shared_cpu_list", core));
  std::string cores;
  file >> cores;
  return cores;
}

}  // namespace

CoreChanger::CoreChanger()
    : own_seconds_(cpu_seconds(CLOCK_THREAD_CPUTIME_ID)),
      process_seconds_(cpu_seconds(CLOCK_PROCESS_CPUTIME_ID)) {}

bool CoreChanger::leave_core() const {
  const double own = cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - own_seconds_;
  const double others = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - process_seconds_ - own;
  const int here = sched_getcpu();
  cpu_set_t allowed;
  if (others > kOthersAtWork * own + kLeastWorkSeconds || here < 0 ||
      sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return false;
  const std::string near = cores_on_cache_of(here);
  for (int step = 1; step < CPU_SETSIZE; ++step) {
    const int core = (here + step) % CPU_SETSIZE;
    if (!CPU_ISSET(core, &allowed) || cores_on_cache_of(core) != near) continue;
    cpu_set_t only{};
    CPU_SET(core, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0 &&
           sched_setaffinity(0, sizeof allowed, &allowed) == 0;
  }
  return false;
}

}  // namespace warpwatch
