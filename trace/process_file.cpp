// Starts the tracing when the driver does, and keeps this process's file up to date, so that a
// crash loses at most the last half second.
#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/files.h"
#include "support/symbols.h"
#include "support/text.h"
#include "trace/activity.h"
#include "trace/libraries.h"
#include "trace/tracer.h"

namespace warpwatch::trace {
namespace {

constexpr std::chrono::milliseconds kPeriod(500);

class ProcessFile {
 public:
  explicit ProcessFile(const std::filesystem::path& folder)
      // Process ids repeat, between containers and over a long run.
      : path_(folder / fmt::format("{}-{:08x}.json", process_, std::random_device()())),
        error_(start_recording()) {}

  // A fork has a copy of all this, but it is its parent's.
  void save(bool at_end) noexcept {
    if (getpid() != process_) return;
    const std::unique_lock lock(saving_, std::chrono::seconds(5));
    if (!lock || finished_) return;
    try {
      if (error_.empty() && saved_version_) collect_records(at_end);
      const uint64_t version = ledger().version();
      if (std::exchange(saved_version_, version) == version && !at_end) return;
      finished_ = at_end;
      replace_file(path_, dump(content()));
    } catch (const std::exception& error) {
      finished_ = true;
      std::fprintf(stderr, "warpwatch: tracing has stopped: %s\n", error.what());
    }
  }

 private:
  Json content() {
    const Recorded so_far = recorded();
    Json context = describe_libraries();
    for (const int device : so_far.devices) describe_card(device);
    if (!names_.empty()) context[keys::kGpuName] = fmt::to_string(fmt::join(names_, ", "));
    if (!uuids_.empty()) context[keys::kGpuUuid] = fmt::to_string(fmt::join(uuids_, ", "));
    return {
        {keys::kContext, context},
        {keys::kFinished, finished_},
        {keys::kTraceError, so_far.taken_over ? "the program runs a profiler of its own" : error_},
        {keys::kTraceHasRegion, region().was_seen()},
        {keys::kTraceLost, so_far.lost},
        {keys::kRows, ledger().rows(region().was_seen())}};
  }

  void describe_card(CUdevice device) {
    std::array<char, 256> name{};
    CUuuid uuid{};
    if (!call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device) ||
        !call_driver("cuDeviceGetUuid_v2", &uuid, device))
      return;
    names_.insert(name.data());
    uuids_.insert(format_gpu_uuid(uuid.bytes));
  }

  pid_t process_ = getpid();
  std::filesystem::path path_;
  std::string error_;
  std::timed_mutex saving_;
  bool finished_ = false;
  std::optional<uint64_t> saved_version_;
  std::set<std::string> names_, uuids_;
};

ProcessFile* file = nullptr;

void save_periodically() {
  // The program's signals are for its own threads.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([] {
    while (true) {
      std::this_thread::sleep_for(kPeriod);
      file->save(false);
    }
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace
}  // namespace warpwatch::trace

// The driver calls this as it starts, in the library that CUDA_INJECTION64_PATH names.
extern "C" int InitializeInjection() {  // NOLINT(readability-identifier-naming)
  using namespace warpwatch::trace;
  const char* folder = std::getenv(warpwatch::kTraceFolderVariable);
  if (folder == nullptr || file != nullptr) return 1;
  file = new ProcessFile(folder);
  file->save(false);
  std::atexit([] { file->save(true); });
  save_periodically();
  return 1;
}

// Python's child processes end this way, which runs no handler.
extern "C" void _exit(int status) {
  if (warpwatch::trace::file != nullptr) warpwatch::trace::file->save(true);
  while (true) syscall(SYS_exit_group, status);
}
