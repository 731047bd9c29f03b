// Stands in for libcuda.so.1 of a driver that is older than any supported runtime.
#include <cstdio>

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name.
extern "C" int cuDriverGetVersion(int* version) {
  std::fputs("the driver was asked\n", stderr);
  *version = 11040;
  return 0;
}
