#pragma once

#include <ucontext.h>

#include <functional>
#include <memory>

namespace warpwatch {

// A function that runs on a stack of its own, but on its caller's thread, and can pause anywhere.
// It must not throw, and must have ended before this object does. It is not Boost.Context's, as
// those who link warpwatch::timed would then need that library.
class Coroutine {
 public:
  explicit Coroutine(std::function<void()> work);
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;

  // Runs it until it pauses. False once it has ended.
  bool resume();
  // From within the function.
  void pause();

 private:
  static void enter();

  std::function<void()> work_;
  std::shared_ptr<void> memory_;
  ucontext_t inside_{}, outside_{};
  bool ended_ = false;
};

}  // namespace warpwatch
