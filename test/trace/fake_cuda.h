#pragma once

#include <cstdint>

extern "C" {
void fake_start();
void fake_profile(bool on);
// `name` has to last.
void fake_launch(const char* name, uint64_t nanoseconds);
void fake_set_device(uint32_t device);
void fake_capture(bool on);
void fake_launch_graph();
}
