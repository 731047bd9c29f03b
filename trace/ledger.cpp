#include "trace/ledger.h"

#include <fmt/format.h>

#include <algorithm>

#include "schema/keys.h"
#include "schema/trace.h"
#include "support/symbols.h"

namespace warpwatch::trace {
namespace {

Json listed(const std::string& name, const Work& first, const KernelCode& code, uint64_t launches,
            uint64_t nanoseconds) {
  return nlohmann::json(
      KernelLaunch{.name = name,
                   .grid = {first.grid.begin(), first.grid.end()},
                   .block = {first.block.begin(), first.block.end()},
                   .registers = first.registers,
                   .launches = static_cast<int>(std::min<uint64_t>(launches, INT32_MAX)),
                   .ns = static_cast<double>(nanoseconds),
                   .shared_bytes = first.shared_bytes,
                   .local_bytes = code.local_bytes,
                   .code_hash = code.hash,
                   .instructions = code.instructions});
}

// Unknown code is better than that of another build.
const KernelCode& code_in(const std::vector<std::pair<ModuleId, KernelCode>>& builds,
                          ModuleId module) {
  static const auto* const unknown = new KernelCode();
  if (builds.empty()) return *unknown;
  const KernelCode& first = builds.front().second;
  if (module == kFirstWithTheName) return first;
  bool are_alike = true;
  for (const auto& [id, code] : builds) {
    if (id == module) return code;
    are_alike &= code.hash == first.hash;
  }
  return are_alike ? first : *unknown;
}

auto sizes_of(const Work& work) {
  return std::tie(work.grid, work.block, work.registers, work.shared_bytes);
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

const char* Ledger::add(const Origin& origin, const Work& work) {
  if (origin.starts_call) count_call(origin.row, origin.part);
  const std::scoped_lock lock(mutex_);
  Kernels& kernels = rows_.at(origin.row).kernels.at(origin.part);
  auto place = kernels.find(work.symbol);
  if (place == kernels.end())
    place =
        kernels.emplace(work.symbol, Kernel{&builds_[std::hash<std::string_view>()(work.symbol)]})
            .first;
  auto& [builds, shapes] = place->second;
  const KernelCode& code = code_in(*builds, work.module);
  auto shape = std::ranges::find_if(shapes, [&](const Shape& each) {
    return sizes_of(each.first) == sizes_of(work) && each.code.hash == code.hash;
  });
  if (shape == shapes.end()) {
    if (shapes.size() < kMostShapes) shapes.push_back({work, code});
    shape = shapes.end() - 1;
  }
  ++shape->launches;
  shape->nanoseconds += work.nanoseconds;
  ++version_;
  return (origin.row == 0 ? place->first : rows_[origin.row].name).c_str();
}

bool Ledger::add_module(ModuleId module, std::string_view cubin) {
  const auto kernels = kernels_in_cubin(cubin);
  const std::scoped_lock lock(mutex_);
  bool has_duplicate_name = false;
  for (const auto& [symbol, code] : kernels) {
    Builds& builds = builds_[std::hash<std::string_view>()(symbol)];
    builds.emplace_back(module, code);
    has_duplicate_name |= builds.front().second.hash != code.hash;
  }
  return has_duplicate_name;
}

uint64_t Ledger::version() const {
  const std::scoped_lock lock(mutex_);
  return version_;
}

Json Ledger::rows(Part part) const {
  std::unique_lock lock(mutex_);
  const std::deque<Row> copy = rows_;
  lock.unlock();
  Json all = Json::array();
  for (const Row& row : copy) {
    Json call{{keys::kName, row.name}, {keys::kCalls, row.calls.at(part)}};
    uint64_t nanoseconds = 0;
    for (const auto& [symbol, kernel] : row.kernels.at(part)) {
      const std::string name = demangle(symbol);
      Json alone{{keys::kName, kTraceKernelPrefix + name}};
      uint64_t launches = 0;
      uint64_t time = 0;
      for (const Shape& shape : kernel.shapes) {
        launches += shape.launches;
        time += shape.nanoseconds;
        const bool is_kernel = shape.first.grid[0] != 0;
        if (!is_kernel && row.name.empty()) continue;
        (row.name.empty() ? alone : call)[is_kernel ? keys::kKernels : keys::kTransfers].push_back(
            listed(name, shape.first, shape.code, shape.launches, shape.nanoseconds));
      }
      nanoseconds += time;
      alone[keys::kRealTime] = time;
      alone[keys::kCalls] = launches;
      if (row.name.empty()) all.push_back(std::move(alone));
    }
    if (row.name.empty() || nanoseconds == 0) continue;
    call[keys::kRealTime] = nanoseconds;
    all.push_back(call);
    if (!row.replay.empty()) all.back()[keys::kCase] = row.replay;
  }
  return all;
}

}  // namespace warpwatch::trace
