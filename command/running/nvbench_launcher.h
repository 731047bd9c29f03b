#pragma once

#include "command/running/launcher.h"

namespace warpwatch {

// Whether a program that has refused Google Benchmark's flags is built on nvbench.
bool is_nvbench(const Child& refused);

std::unique_ptr<Launcher> make_nvbench_launcher(const Task& task);

}  // namespace warpwatch
