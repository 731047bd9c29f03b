#include "command/diff/occupancy.h"

#include <algorithm>
#include <map>

namespace warpwatch {
namespace {

struct Multiprocessor {
  int warps, blocks, shared_kilobytes;
};

int rounded_up(int value, int step) { return (value + step - 1) / step * step; }

}  // namespace

double occupancy_on(int architecture, const KernelLaunch& kernel) {
  // From the CUDA Programming Guide's table of compute capabilities.
  static const std::map<int, Multiprocessor> known{
      {70, {64, 32, 96}},   {75, {32, 16, 64}},   {80, {64, 32, 164}},  {86, {48, 16, 100}},
      {87, {48, 16, 164}},  {89, {48, 24, 100}},  {90, {64, 32, 228}},  {100, {64, 32, 228}},
      {103, {64, 32, 228}}, {110, {48, 24, 228}}, {120, {48, 24, 100}}, {121, {48, 24, 100}}};
  constexpr int kUsualThreads = 256;
  constexpr int kRegistersOfScheduler = 16384;
  constexpr int kReservedBytes = 1024;
  if (!known.contains(architecture) || kernel.registers <= 0 || kernel.registers > 255) return 0;
  const auto [warps, blocks, shared_kilobytes] = known.at(architecture);
  const int block_warps =
      rounded_up(kernel.block.at(0) == 0 ? kUsualThreads : static_cast<int>(kernel.block[0]), 32) /
      32;
  const int by_registers = 4 * (kRegistersOfScheduler / (32 * rounded_up(kernel.registers, 8)));
  // From sm_90 on, a cubin's figure has the reserved bytes in it.
  const int shared = std::min(kernel.shared_bytes, 1 << 20) +
                     (architecture >= 80 && architecture < 90 ? kReservedBytes : 0);
  const int resident = std::min({blocks, std::min(warps, by_registers) / block_warps,
                                 1024 * shared_kilobytes / rounded_up(std::max(shared, 1), 128)});
  return static_cast<double>(resident * block_warps) / warps;
}

}  // namespace warpwatch
