#include "support/coroutine.h"

#include <sys/mman.h>

#include <new>

namespace warpwatch {
namespace {

// As much as a thread has. Its pages are touched only as it fills.
constexpr size_t kStackBytes = size_t{8} << 20;
// Below the stack, so that an overflow faults and does not write over other memory.
constexpr size_t kGuardBytes = size_t{1} << 20;

// makecontext can pass only ints.
thread_local Coroutine* resuming = nullptr;

}  // namespace

Coroutine::Coroutine(std::function<void()> work) : work_(std::move(work)) {
  void* mapped = mmap(nullptr, kGuardBytes + kStackBytes, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  memory_.reset(mapped, [](void* unused) { munmap(unused, kGuardBytes + kStackBytes); });
  char* stack = static_cast<char*>(mapped) + kGuardBytes;
  if (mprotect(stack, kStackBytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  getcontext(&inside_);
  inside_.uc_stack = {.ss_sp = stack, .ss_size = kStackBytes};
  inside_.uc_link = &outside_;
  makecontext(&inside_, enter, 0);
}

void Coroutine::enter() {
  Coroutine* self = resuming;
  self->work_();
  self->ended_ = true;
}

bool Coroutine::resume() {
  resuming = this;
  if (!ended_) swapcontext(&outside_, &inside_);
  return !ended_;
}

void Coroutine::pause() { swapcontext(&inside_, &outside_); }

}  // namespace warpwatch
