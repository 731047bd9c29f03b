// "The GPU loses to my CPU on one short signal." Each transform makes its own plan. The remedy is
// to make one, and keep it.
#include <cufft.h>

#include "scenario.h"

constexpr int kLength = 1 << 16;

cufftHandle make_plan() {
  cufftHandle plan = 0;
  check(cufftPlan1d(&plan, kLength, CUFFT_R2C, 1));
  return plan;
}

int main(int argc, char** argv) {
  const bool plans_each_time = makes_mistake(argc, argv);
  float* signal = zeros_on_gpu(kLength);
  auto* spectrum = zeros_on_gpu<cufftComplex>(kLength / 2 + 1);
  const cufftHandle kept = make_plan();
  time_steps(2, 100, [&] {
    const cufftHandle plan = plans_each_time ? make_plan() : kept;
    check(cufftExecR2C(plan, signal, spectrum));
    check(cudaDeviceSynchronize());
    if (plans_each_time) check(cufftDestroy(plan));
  });
}
