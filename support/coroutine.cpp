#include "support/coroutine.h"

namespace warpwatch {
namespace {

// As much as a thread has. Its pages are touched only as it fills.
constexpr size_t kStackBytes = size_t{8} << 20;

// makecontext can pass only ints.
thread_local Coroutine* resuming = nullptr;

}  // namespace

Coroutine::Coroutine(std::function<void()> work)
    : work_(std::move(work)), stack_(std::make_unique_for_overwrite<char[]>(kStackBytes)) {
  getcontext(&inside_);
  inside_.uc_stack = {.ss_sp = stack_.get(), .ss_size = kStackBytes};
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
