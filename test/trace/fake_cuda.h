#pragma once

#include <cstdint>

extern "C" {
void fake_start();
void fake_profile(bool on);
// `name` has to last.
void fake_launch(const char* name, uint64_t nanoseconds);
// The next launch fails, has its record dropped, or runs for so long on the wall's clock.
void fake_fail_next();
void fake_drop_next();
void fake_delay_next(int milliseconds);
void fake_set_device(uint32_t device);
void fake_capture(bool on);
void fake_launch_graph();
}
