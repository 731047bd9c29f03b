// Does on the stand-in libraries what its arguments say, in order.
#include <cublas_v2.h>
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "test/trace/fake_cuda.h"

namespace {

void product() {
  const float one = 1;
  cublasSgemm(nullptr, CUBLAS_OP_T, CUBLAS_OP_N, 5000, 2, 3, &one, nullptr, 8, nullptr, 3, &one,
              nullptr, 5000);
}

void repeat(int times, void (*work)()) {
  for (int i = 0; i < times; ++i) work();
}

void in_threads() {
  const std::jthread other(repeat, 3000, product);
  repeat(3000, [] { fake_launch("_Z5scalePf", 7); });
}

void in_fork() {
  if (fork() == 0) std::exit(0);
  wait(nullptr);
}

void print_peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  long kilobytes = 0;
  status >> kilobytes;
  std::cout << kilobytes << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> steps{
      {"init", fake_start},
      {"kernel", [] { fake_launch("_Z5scalePf", 100'000); }},
      {"product", product},
      {"other_card", [] { fake_set_device(1); }},
      {"threads", in_threads},
      {"fork", in_fork},
      {"many", [] { repeat(10'000'000, [] { fake_launch("tiny", 1); }); }},
      {"memory", print_peak_memory},
      {"start", [] { fake_profile(true); }},
      {"stop", [] { fake_profile(false); }},
      {"push", [] { nvtxRangePushA("step"); }},
      {"push_other", [] { nvtxRangePushA("other"); }},
      {"pop", [] { nvtxRangePop(); }},
      {"capture", [] { fake_capture(true); }},
      {"end_capture", [] { fake_capture(false); }},
      {"graph", fake_launch_graph},
      {"subscribe",
       [] {
         cuptiSubscribe(
             nullptr, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr);
       }},
      {"profile_itself", [] { cuptiActivityRegisterCallbacks(nullptr, nullptr); }},
      {"say", [] { std::puts("hello"); }},
      {"wait", [] { sleep(2); }},
      {"crash", [] { std::raise(SIGKILL); }},
      {"fail", [] { std::exit(7); }},
      {"leave", [] { _exit(0); }}};
  for (int i = 1; i < argc; ++i) steps.find(argv[i])->second();
}
