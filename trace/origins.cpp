#include "trace/origins.h"

#include <execinfo.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <random>
#include <unordered_map>

#include "trace/frames.h"
#include "trace/nvtx_ranges.h"
#include "trace/wall_clock.h"

namespace warpwatch::trace {
namespace {

constexpr size_t kAlwaysSampled = 6;
// A dozen are the tracer's, CUPTI's and the driver's.
constexpr int kMostFrames = 24;
constexpr size_t kMostOrigins = 4096;

struct CallSite {
  std::vector<void*> frames;
  std::string python_line, range;

  bool operator<(const CallSite& other) const {
    return std::tie(frames, python_line, range) <
           std::tie(other.frames, other.python_line, other.range);
  }
};

struct CallSites {
  std::mutex mutex;
  std::map<CallSite, uint16_t> ids;
  std::vector<const CallSite*> by_id{nullptr};
  std::unordered_map<const char*, size_t> calls;
  std::minstd_rand engine;
};

// Never freed, since the program's threads can outlive main.
CallSites& call_sites() {
  static auto* const only = new CallSites();
  return *only;
}

bool is_due(const char* function) {
  CallSites& sites = call_sites();
  const std::scoped_lock lock(sites.mutex);
  return sites.engine() % ++sites.calls[function] < kAlwaysSampled;
}

}  // namespace

uint16_t sample_origin(const char* function) {
  if (!is_due(function)) return 0;
  const OwnWork looking;
  CallSite site{std::vector<void*>(kMostFrames), python_line(), innermost_range()};
  site.frames.resize(backtrace(site.frames.data(), kMostFrames));
  CallSites& sites = call_sites();
  const std::scoped_lock lock(sites.mutex);
  if (sites.by_id.size() == kMostOrigins && !sites.ids.contains(site)) return 0;
  const auto [place, is_new] = sites.ids.try_emplace(std::move(site), sites.by_id.size());
  if (is_new) sites.by_id.push_back(&place->first);
  return place->second;
}

void restart_sampling_origins() {
  const std::scoped_lock lock(call_sites().mutex);
  call_sites().calls.clear();
}

std::string name_origin(uint16_t origin) {
  std::unique_lock lock(call_sites().mutex);
  const CallSite& site = *call_sites().by_id.at(origin);
  lock.unlock();
  std::vector<std::string> parts;
  if (const std::string caller = calling_function(site.frames); !caller.empty())
    parts.push_back("from " + caller);
  if (!site.python_line.empty()) parts.push_back("at " + site.python_line);
  if (!site.range.empty()) parts.push_back(fmt::format("in the range '{}'", site.range));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace warpwatch::trace
