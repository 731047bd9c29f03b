// Stands in front of the calls that end a process without its exit handlers. All are
// async-signal-safe, and have to stay so.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>

#include "trace/recorder.h"
#include "trace/region.h"

namespace warpwatch::trace {
namespace {

// No static variable of a function, as waiting for one of those calls syscall().
template <class Function>
struct Next {
  const char* name;
  std::atomic<Function*> function = nullptr;

  Function* get() {
    if (function == nullptr) function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
    return function;
  }
};

constinit Next<void(int)> next_exit{"_exit"};
constinit Next<void(int)> next_quick_exit{"quick_exit"};
constinit Next<int(pid_t, int)> next_kill{"kill"};
constinit Next<long(long, ...)> next_syscall{"syscall"};

void prepare_to_exit(int status) {
  save_before_exit(status, Roster::kTimeToSave);
  region().abandon();
}

// A signal handler may not look them up.
[[gnu::constructor]] void prepare_endings() {
  next_exit.get();
  next_kill.get();
  next_syscall.get();
  next_quick_exit.get();
}

// A process that signals only itself is crashing, or passes on what was done to it.
void prepare_to_kill(pid_t target, int signal) {
  const bool asks_to_end = signal == SIGTERM || signal == SIGKILL || signal == SIGINT ||
                           signal == SIGHUP || signal == SIGQUIT;
  if (!asks_to_end || target == getpid() || roster() == nullptr) return;
  const int error = errno;
  const pid_t group = target == 0 ? getpgrp() : -target;
  roster()->prepare_to_stop([&](pid_t process) {
    return target > 0 ? process == target : target == -1 || getpgid(process) == group;
  });
  errno = error;
}

}  // namespace
}  // namespace warpwatch::trace

// The names are the C library's own.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

// Python's child processes end this way.
void _exit(int status) {
  warpwatch::trace::prepare_to_exit(status);
  while (true) warpwatch::trace::next_exit.get()(status);
}

void _Exit(int status) noexcept { _exit(status); }

void quick_exit(int status) noexcept {
  warpwatch::trace::prepare_to_exit(status);
  while (true) warpwatch::trace::next_quick_exit.get()(status);
}

int kill(pid_t target, int signal) noexcept {
  warpwatch::trace::prepare_to_kill(target, signal);
  return warpwatch::trace::next_kill.get()(target, signal);
}

int killpg(pid_t group, int signal) noexcept {
  if (group >= 0) return kill(-group, signal);
  errno = EINVAL;
  return -1;
}

// Like the real one, it passes on six arguments whatever it was given, so it may read past them.
[[gnu::no_sanitize_address]] long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  std::array<long, 6> all{};
  for (long& each : all) each = va_arg(list, long);
  va_end(list);
  if (number == SYS_exit_group) warpwatch::trace::prepare_to_exit(static_cast<int>(all[0]));
  return warpwatch::trace::next_syscall.get()(number, all[0], all[1], all[2], all[3], all[4],
                                              all[5]);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
