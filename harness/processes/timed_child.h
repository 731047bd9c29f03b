// The child's side of the process clock.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace warpwatch {

// The child's exit statuses for what is no failure. It gives the reason on standard error.
constexpr int kChildHasNoGpu = 3;
constexpr int kChildSkips = 4;

// When the child began its work, on the steady clock.
constexpr const char* kReachedMain = "reached_main";
// The phase that ends there, which the parent works out.
constexpr const char* kProcessStart = "process_start";

// The name under which a child reports the fixed loop's time beside a phase.
std::string reference_of(std::string_view phase);

void report_phase(std::string_view name, double value);
void time_phase(std::string_view name, const std::function<void()>& phase);

// The whole of a child's main. Returns the exit status.
int run_as_timed_child(const std::function<void()>& work);

}  // namespace warpwatch
