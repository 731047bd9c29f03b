// One sample of the process clock: warpwatch-coldstart DEVICE SCRIPT [FAMILY N]. It prints each
// phase's seconds, and verifies every result after the phases that it could have warmed.
#include <algorithm>
#include <cmath>
#include <future>
#include <iostream>

#include "fixtures/libraries/cublas.h"
#include "fixtures/libraries/cufft.h"
#include "fixtures/problems/fft.h"
#include "fixtures/problems/gemm.h"
#include "fixtures/problems/offload.h"
#include "fixtures/verification/host_random.h"
#include "harness/processes/timed_child.h"
#include "kernels/signal/signal.h"
#include "warpwatch/verify.h"

#ifdef WARPWATCH_HAS_CUDNN
#include "fixtures/libraries/cudnn_legacy.h"
#endif

namespace warpwatch {
namespace {

constexpr size_t kFloats = 128 << 10;

void wait() { WARPWATCH_CHECK(cudaDeviceSynchronize()); }

void timed_to_finish(std::string_view name, const std::function<void()>& enqueue) {
  wait();
  time_phase(name, [&] {
    enqueue();
    wait();
  });
}

void create_context(int device) {
  WARPWATCH_CHECK(cudaSetDevice(device));
  WARPWATCH_CHECK(cudaFree(nullptr));
}

void start_cuda(int device) {
  count_gpus();
  create_context(device);
}

void runtime_phases(int device) {
  time_phase("driver_start", count_gpus);
  time_phase("context", [&] { create_context(device); });
  DeviceBuffer<float> input;
  DeviceBuffer<float> output;
  time_phase("first_malloc", [&] { input = DeviceBuffer<float>(kFloats); });
  time_phase("second_malloc", [&] { output = DeviceBuffer<float>(kFloats); });
  const std::vector<float> values = random_values<float>(kFloats, 1);
  WARPWATCH_CHECK(cudaMemcpy(input.data(), values.data(), input.bytes(), cudaMemcpyHostToDevice));
  for (const char* name : {"first_launch", "second_launch"}) {
    timed_to_finish(name, [&] {
      WARPWATCH_CHECK(
          launch_vector_add(input.data(), input.data(), output.data(), kFloats, nullptr));
    });
  }
  expect_near(output.to_host(), [&](size_t i) { return 2 * values[i]; }, 0);
  size_t free = 0;
  size_t total = 0;
  WARPWATCH_CHECK(cudaMemGetInfo(&free, &total));
  report_phase("card_bytes", static_cast<double>(total));
}

void cublas_phases() {
  const GemmProblem problem({320, 640, 320, 1}, Element::kFp32);
  std::unique_ptr<Cublas> cublas;
  timed_to_finish("cublas_create", [&] { cublas = std::make_unique<Cublas>(nullptr); });
  for (const char* name : {"cublas_first_call", "cublas_second_call"}) {
    timed_to_finish(name, [&] { cublas_gemm(*cublas, problem.view<float>()); });
  }
  problem.verify();
}

void cufft_phases() {
  const FftProblem problem({FftKind::kRealToComplex, 1, {1, 1, 64 << 10}});
  std::vector<std::unique_ptr<FftPlan>> plans;
  const auto create = [&] { plans.push_back(std::make_unique<FftPlan>(problem.spec, nullptr)); };
  timed_to_finish("cufft_create", create);
  for (const char* name : {"cufft_first_call", "cufft_second_call"}) {
    timed_to_finish(
        name, [&] { plans[0]->run(problem.signal.data<void>(), problem.spectrum.data<void>()); });
  }
  timed_to_finish("cufft_second_create", create);
  problem.verify();
}

#ifdef WARPWATCH_HAS_CUDNN
enum class Remedy { kNone, kVersionCheck, kWarmUp };

void cudnn_phases(int device, Remedy remedy) {
  runtime_phases(device);
  const LegacyAlgorithm algorithm = legacy_algorithms().at("cudnn_fft_tiling");
  const ConvProblem problem(ConvShape{10, 3, 256, 256, 10, 5});
  std::unique_ptr<Cudnn> cudnn;
  timed_to_finish("cudnn_create", [&] { cudnn = std::make_unique<Cudnn>(nullptr); });
  if (remedy == Remedy::kVersionCheck) WARPWATCH_CHECK(cudnnCnnVersionCheck());
  if (remedy == Remedy::kWarmUp) {
    // One image will do: a program need not have its real data to warm up.
    const ConvProblem one_image(ConvShape{1, 3, 256, 256, 10, 5});
    const ConvCall warm_up = legacy_conv(*cudnn, one_image.view(), algorithm);
    warm_up.enqueue();
    wait();
  }
  ConvCall call;
  timed_to_finish("cudnn_query", [&] { call = legacy_conv(*cudnn, problem.view(), algorithm); });
  timed_to_finish("cudnn_first_call", call.enqueue);
  timed_to_finish("cudnn_second_call", call.enqueue);
  problem.verify(call.roundoff);
}
#endif

// Stands for a program preparing its data, and takes about as long as CUDA does to start.
void cpu_work() {
  std::vector<float> values = random_values<float>(size_t{2} << 20, 1);
  std::ranges::sort(values);
  expect(values.front() < values.back(), "the data is not sorted");
}

void one_shot(int device, const std::string& family, int64_t n) {
  const auto workload = make_workload(family, n);
  std::vector<float> output(workload->expected.size(), NAN);
  time_phase("one_shot", [&] {
    start_cuda(device);
    Offloaded(*workload, nullptr).round_trip(output);
  });
  workload->verify(output);
}

void library_phases(int device) {
  runtime_phases(device);
  cublas_phases();
  cufft_phases();
}

void hold_context(int device) {
  start_cuda(device);
  std::cout << "ready\n" << std::flush;
  std::cin.get();
}

void malloc_first(int device) {
  DeviceBuffer<float> first;
  time_phase("first_malloc", [&] {
    count_gpus();
    WARPWATCH_CHECK(cudaSetDevice(device));
    first = DeviceBuffer<float>(kFloats);
  });
}

void context_and_cpu_work(int device, std::launch policy) {
  time_phase("context_and_cpu_work", [&] {
    auto context = std::async(policy, start_cuda, device);
    cpu_work();
    context.get();
  });
}

void run_script(const std::vector<std::string>& arguments) {
  const int device = std::stoi(arguments.at(0));
  const std::map<std::string, std::function<void()>> scripts{
      {"runtime", [&] { runtime_phases(device); }},
      {"libraries", [&] { library_phases(device); }},
      {"hold_context", [&] { hold_context(device); }},
      {"malloc_first", [&] { malloc_first(device); }},
      {"cpu_work_after", [&] { context_and_cpu_work(device, std::launch::deferred); }},
      {"cpu_work_during", [&] { context_and_cpu_work(device, std::launch::async); }},
      {"one_shot", [&] { one_shot(device, arguments.at(2), std::stoll(arguments.at(3))); }},
#ifdef WARPWATCH_HAS_CUDNN
      {"cudnn", [&] { cudnn_phases(device, Remedy::kNone); }},
      {"cudnn_checked", [&] { cudnn_phases(device, Remedy::kVersionCheck); }},
      {"cudnn_warmed", [&] { cudnn_phases(device, Remedy::kWarmUp); }},
#endif
  };
  const auto script = scripts.find(arguments.at(1));
  if (script == scripts.end()) throw std::invalid_argument("no script is called " + arguments[1]);
  script->second();
}

}  // namespace
}  // namespace warpwatch

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "This is a helper of bench; run bench --benchmark_filter=ColdStart.\n";
    return 2;
  }
  return warpwatch::run_as_timed_child([&] { warpwatch::run_script({argv + 1, argv + argc}); });
}
