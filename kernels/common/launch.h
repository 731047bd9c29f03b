// What the plans of all kernels share: the card, a launch on it, and the choice among plans.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "kernels/common/portable.h"

namespace warpwatch {

struct CardLimits {
  int multiprocessors;
  int shared_bytes;      // The most that a block can have.
  int architecture = 0;  // 90 for sm_90.

  auto operator<=>(const CardLimits&) const = default;
};

// Of the current card.
cudaError_t find_limits(int multiprocessors, CardLimits& limits);

// The largest block whose threads can have so many registers. As a launch bound, it holds the
// compiler to them.
constexpr int most_warps(int registers) { return std::min(512 / registers, 8) * 4; }
constexpr int most_threads(int registers) { return most_warps(registers) * kWarpSize; }

// How many other threads' partial sums a thread has the registers to add at a time.
constexpr int added_at_once(int sum_bytes) { return std::clamp(96 / sum_bytes, 1, 7); }

inline dim3 dimensions(int64_t x, int y = 1, int z = 1) {
  return {static_cast<unsigned>(std::min<int64_t>(x, UINT32_MAX)), static_cast<unsigned>(y),
          static_cast<unsigned>(z)};
}

struct Launch {
  dim3 grid, block;
  int shared_bytes;

  [[nodiscard]] int threads() const { return static_cast<int>(block.x * block.y * block.z); }
  [[nodiscard]] int warps() const { return ceil_div(threads(), kWarpSize); }
  [[nodiscard]] double blocks() const { return 1.0 * grid.x * grid.y; }

  [[nodiscard]] bool fits(const CardLimits& card, int registers) const {
    return threads() <= most_threads(registers) && shared_bytes <= card.shared_bytes &&
           grid.x <= INT32_MAX;
  }

  template <class... Arguments>
  cudaError_t run(void (*kernel)(Arguments...), cudaStream_t stream, Arguments... arguments) const {
    void* addresses[] = {&arguments...};
    return enqueue(reinterpret_cast<const void*>(kernel), addresses, stream);
  }

  cudaError_t enqueue(const void* kernel, void** arguments, cudaStream_t stream) const;
};

// What the host works out from a plan.
template <class Layout>
struct LaidOut {
  Layout layout;
  Launch launch;
};

// For each limit, the least share that divides `whole` into as few parts as the limit does. The
// limits rise, and no share comes twice.
inline std::vector<int> even_shares(int whole, std::initializer_list<int> limits) {
  std::vector<int> shares;
  for (const int most : limits) {
    const int share = ceil_div(whole, ceil_div(whole, std::max(most, 1)));
    if (shares.empty() || share != shares.back()) shares.push_back(share);
  }
  return shares;
}

// Empty if there is no plan.
template <class Plan, class Cost>
std::optional<Plan> cheapest(const std::vector<Plan>& plans, const Cost& cost_of) {
  std::optional<Plan> best;
  double least = 0;
  for (const Plan& plan : plans) {
    const double cost = cost_of(plan);
    if (best && cost >= least) continue;
    best = plan;
    least = cost;
  }
  return best;
}

// Weighing the plans takes longer than many calls do, so each thread keeps its recent choices.
template <class Key, class Choose>
auto remembered(const Key& key, const Choose& choose) {
  constexpr size_t kMostKept = 1024;
  thread_local std::map<Key, decltype(choose())> choices;
  if (const auto found = choices.find(key); found != choices.end()) return found->second;
  if (choices.size() == kMostKept) choices.clear();
  return choices[key] = choose();
}

}  // namespace warpwatch
