// "My kernel takes microseconds by its events, and my program takes seconds." The driver is asked
// for the clock rate before each launch. The remedy is to ask once.
#include "scenario.h"

constexpr int kBlocks = 1024;
constexpr int kThreads = 256;

__global__ void add_seconds(float* seconds, float cycles, float hertz) {
  seconds[blockIdx.x * blockDim.x + threadIdx.x] += cycles / hertz;
}

float ask_for_hertz() {
  int kilohertz = 0;
  check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  return 1000 * static_cast<float>(kilohertz);
}

int main(int argc, char** argv) {
  const bool asks_each_time = makes_mistake(argc, argv);
  float* seconds = zeros_on_gpu(kBlocks * kThreads);
  const float known = ask_for_hertz();
  time_steps(2, 500, [&] {
    add_seconds<<<kBlocks, kThreads>>>(seconds, 100, asks_each_time ? ask_for_hertz() : known);
  });
}
