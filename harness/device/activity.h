#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "schema/kernel_launch.h"
#include "warpwatch/gpu.h"

namespace warpwatch {

// Something that ran on the card.
struct Activity {
  KernelLaunch kernel;  // A kernel has the name of its symbol.
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  uint32_t stream = 0;
  uint32_t order = 0;  // Of the API call that enqueued it.
};

// CUPTI's activity records. The library is loaded at run time.
class ActivityLog {
 public:
  explicit ActivityLog(Gpu& /*gpu*/) {}
  ActivityLog(const ActivityLog&) = delete;
  ActivityLog& operator=(const ActivityLog&) = delete;
  ~ActivityLog() { detach(); }

  // Why there are no records; empty if nothing is known against them.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  void refuse(std::string reason) { obstacle_ = std::move(reason); }

  // What ran during `work`. Empty if there is an obstacle.
  std::vector<Activity> record(const std::function<void()>& work);
  // CUPTI stays attached after recording, as attaching takes 13 ms, and makes each launch cost the
  // host a fifth more. So whatever counts the host's time detaches it first.
  void detach() noexcept;

 private:
  static std::string find_obstacle();

  std::string obstacle_ = find_obstacle();
  bool attached_ = false;
};

}  // namespace warpwatch
