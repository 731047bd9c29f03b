#include "trace/ledger.h"

#include <fmt/format.h>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/symbols.h"

namespace warpwatch::trace {
namespace {

Json listed(const std::string& symbol, const Work& first, const KernelCode& code, uint64_t launches,
            uint64_t nanoseconds) {
  return nlohmann::json(
      KernelLaunch{.name = demangle(symbol),
                   .grid = {first.grid.begin(), first.grid.end()},
                   .block = {first.block.begin(), first.block.end()},
                   .registers = first.registers,
                   .launches = static_cast<int>(std::min<uint64_t>(launches, INT32_MAX)),
                   .ns = static_cast<double>(nanoseconds),
                   .shared_bytes = first.shared_bytes,
                   .local_bytes = code.local_bytes,
                   .code_hash = code.hash});
}

}  // namespace

RowId Ledger::find_or_add(const std::string& name, const std::string& replay) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = by_name_.try_emplace(name, rows_.size());
  if (is_new) rows_.push_back({name, replay});
  return place->second;
}

RowId Ledger::row_of(const ParsedName& traced, const ParsedName& replay) {
  // Only a transform's variant says what is computed, rather than how.
  std::string name =
      kTracePrefix + traced.family + (traced.family == "Fft" ? "/" + traced.variant : "");
  for (const auto& [axis, value] : traced.axes) name += fmt::format("/{}:{}", axis, value);
  return find_or_add(name, format_name(replay));
}

RowId Ledger::row_of_function(const char* function) {
  return find_or_add(fmt::format("{}[{}]", kTraceKernelPrefix, function), "");
}

void Ledger::count_call(RowId row, Part part) {
  const std::scoped_lock lock(mutex_);
  ++rows_.at(row).calls.at(part);
}

void Ledger::add(const Origin& origin, const Work& work) {
  if (origin.starts_call) count_call(origin.row, origin.part);
  const std::scoped_lock lock(mutex_);
  Kernels& kernels = rows_.at(origin.row).kernels.at(origin.part);
  auto place = kernels.find(work.symbol);
  if (place == kernels.end()) {
    const KernelCode& code = code_[std::hash<std::string_view>()(work.symbol)];
    place = kernels.emplace(work.symbol, Kernel{work, code}).first;
  }
  ++place->second.sums.calls;
  place->second.sums.nanoseconds += work.nanoseconds;
  ++version_;
}

void Ledger::add_module(std::string_view cubin) {
  const auto kernels = kernels_in_cubin(cubin);
  const std::scoped_lock lock(mutex_);
  for (const auto& [symbol, code] : kernels) code_[std::hash<std::string_view>()(symbol)] = code;
}

uint64_t Ledger::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

Json Ledger::rows(Part part) const {
  std::unique_lock lock(mutex_);
  const std::vector<Row> copy = rows_;
  lock.unlock();
  Json all = Json::array();
  for (const Row& row : copy) {
    Json call{{keys::kName, row.name}, {keys::kCalls, row.calls.at(part)}};
    uint64_t nanoseconds = 0;
    for (const auto& [symbol, kernel] : row.kernels.at(part)) {
      const auto [launches, time] = kernel.sums;
      const Json entry = listed(symbol, kernel.first, kernel.code, launches, time);
      const bool is_kernel = kernel.first.grid[0] != 0;
      nanoseconds += time;
      if (!row.name.empty()) {
        call[is_kernel ? keys::kKernels : keys::kTransfers].push_back(entry);
        continue;
      }
      all.push_back({{keys::kName, kTraceKernelPrefix + demangle(symbol)},
                     {keys::kRealTime, time},
                     {keys::kCalls, launches}});
      if (is_kernel) all.back()[keys::kKernels].push_back(entry);
    }
    if (row.name.empty() || nanoseconds == 0) continue;
    call[keys::kRealTime] = nanoseconds;
    all.push_back(call);
    if (!row.replay.empty()) all.back()[keys::kCase] = row.replay;
  }
  return all;
}

}  // namespace warpwatch::trace
