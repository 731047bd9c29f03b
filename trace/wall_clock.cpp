#include "trace/wall_clock.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <unordered_map>

#include "schema/keys.h"
#include "schema/trace.h"
#include "schema/wall_rows.h"
#include "support/cupti.h"
#include "support/host_speed.h"
#include "timeline/timeline.h"
#include "trace/origins.h"
#include "trace/region.h"

namespace warpwatch::trace {
namespace {

using timeline::Activity;
using timeline::Span;
using timeline::Time;

constexpr Time kBetweenProbes = 1'000'000;
constexpr size_t kMostProbes = 4096;
constexpr size_t kMostInInbox = size_t{1} << 15;
// The marks of a process that follows the others' region.
constexpr uint32_t kOthersPhase = kMostRanges;

struct WallClock {
  WallClock(Time start, Time load, std::array<std::vector<Span>, 2> rooms)
      : timeline(start), settling(std::move(rooms[0])), loaded(load), inbox(std::move(rooms[1])) {}

  std::mutex timeline_mutex;  // For the next two.
  timeline::Timeline timeline;
  std::vector<Span> settling;

  Time loaded;
  std::atomic<Time> next_probe = 0;
  std::atomic<uint64_t> others_opening = 0;  // Which one it is in; zero for none.
  std::atomic<bool> has_marks = false;

  std::mutex mutex;  // For the rest.
  std::vector<Span> inbox;
  Time last_call = 0;
  std::vector<double> loops;
  size_t probes = 0;
  std::unordered_map<uint64_t, uint64_t> blocks;
  uint64_t bytes = 0, peak_bytes = 0;
};

std::atomic<WallClock*> wall_clock = nullptr;  // Never freed.
decltype(&cuptiGetTimestamp) get_timestamp = nullptr;
Time loaded_at = 0;

// A range can open before CUDA starts.
struct {
  std::atomic<int> depth;
  std::atomic<Time> since;
} phases[kMostRanges];

// With its pages touched, as a fault in a virtual machine costs more than a launch.
std::vector<Span> room_for_inbox() {
  std::vector<Span> spans(kMostInInbox);
  spans.clear();
  return spans;
}

void forget_parent() {
  wall_clock = nullptr;
  loaded_at = steady_now();
  for (auto& phase : phases) phase.depth = 0;
}

[[gnu::constructor]] void prepare_wall_clock() {
  loaded_at = steady_now();
  pthread_atfork(nullptr, nullptr, forget_parent);
}

void mark(Activity activity, uint32_t phase, Time time) {
  WallClock* clock = wall_clock;
  if (clock == nullptr) return;
  add_span({.activity = activity, .start = time, .end = time, .key = phase});
  if (clock->has_marks.exchange(true)) return;
  restart_sampling_origins();
  const std::scoped_lock lock(clock->mutex);
  clock->loops.clear();
  clock->probes = 0;
}

std::shared_ptr<const TypicalStep> with_names_of_rows(TypicalStep step) {
  for (const auto& [start, time, place] : step.work) {
    std::string& name = step.names.at(place);
    if (!name.starts_with(kTracePrefix)) name = kTraceKernelPrefix + demangle(name);
  }
  return is_light_process() ? nullptr : std::make_shared<TypicalStep>(std::move(step));
}

}  // namespace

Time steady_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Time now() {
  uint64_t time = 0;
  if (wall_clock != nullptr) get_timestamp(&time);
  return static_cast<Time>(time);
}

void start_wall_clock(Time tracer_began) {
  get_timestamp =
      reinterpret_cast<decltype(get_timestamp)>(find_symbol(cupti::library(), "cuptiGetTimestamp"));
  std::array rooms{room_for_inbox(), room_for_inbox()};
  uint64_t stamp = 0;
  if (get_timestamp == nullptr || get_timestamp(&stamp) != CUPTI_SUCCESS) return;
  // The tracer's own start is cut out of the time.
  const auto started = static_cast<Time>(stamp);
  const auto converted = [&](Time steady) { return started - (tracer_began - steady); };
  Time first = started;
  for (const auto& phase : phases) {
    if (phase.depth > 0) first = std::min(first, converted(phase.since));
  }
  wall_clock = new WallClock(first, converted(loaded_at), std::move(rooms));
  // When the driver began to start is not known, so this also has the program's code before that.
  if (first < started) add_span({Activity::kLoad, first, started, "the start of CUDA"});
  for (uint32_t phase = 0; phase < kMostRanges; ++phase) {
    if (phases[phase].depth > 0) mark(Activity::kOpen, phase, converted(phases[phase].since));
  }
}

void stop_wall_clock() { wall_clock = nullptr; }

void add_span(Span span) {
  static std::atomic<uint16_t> threads = 0;
  thread_local const uint16_t thread = threads++;
  WallClock* clock = wall_clock;
  if (clock == nullptr || span.start == 0) return;
  span.thread = thread;
  std::unique_lock lock(clock->mutex);
  if (span.correlation != 0 && span.is_call() && span.activity != Activity::kCall)
    clock->last_call = span.end;
  clock->inbox.push_back(span);
  if (clock->inbox.size() < kMostInInbox) return;
  lock.unlock();
  // The recorder's thread is behind, or waits for CUPTI.
  const OwnWork helping;
  settle_spans();
}

void open_phase(uint32_t phase) {
  if (phases[phase].depth++ > 0) return;
  phases[phase].since = steady_now();
  mark(Activity::kOpen, phase, now());
}

void close_phase(uint32_t phase) {
  if (leave_one(phases[phase].depth)) mark(Activity::kClose, phase, now());
}

void follow_others_region(Time time) {
  WallClock* clock = wall_clock;
  if (clock == nullptr) return;
  const uint64_t opening = region().part() == kInOthersRegion ? roster()->openings.load() : 0;
  if (opening == clock->others_opening) return;
  std::unique_lock lock(clock->mutex);
  const Time last_call = clock->last_call;
  const uint64_t before = clock->others_opening.exchange(opening);
  lock.unlock();
  if (before != 0 && before != opening) mark(Activity::kClose, kOthersPhase, last_call);
  if (opening != 0 && before != opening) mark(Activity::kOpen, kOthersPhase, time - 1);
}

void probe_host(Time time) {
  WallClock* clock = wall_clock;
  if (clock == nullptr || time < clock->next_probe ||
      (clock->has_marks && region().part() == kOutsideRegions))
    return;
  clock->next_probe = time + kBetweenProbes;
  const OwnWork probing;
  const double loop = time_reference_loop();
  const std::scoped_lock lock(clock->mutex);
  clock->loops.resize(std::min(++clock->probes, kMostProbes));
  clock->loops[(clock->probes - 1) % kMostProbes] = loop;
}

void note_memory(uint64_t address, uint64_t bytes, bool is_allocated) {
  WallClock* clock = wall_clock;
  if (clock == nullptr) return;
  const std::scoped_lock lock(clock->mutex);
  if (const auto block = clock->blocks.extract(address)) clock->bytes -= block.mapped();
  if (is_allocated) clock->bytes += clock->blocks[address] = bytes;
  clock->peak_bytes = std::max(clock->peak_bytes, clock->bytes);
}

void settle_spans() {
  WallClock* clock = wall_clock;
  if (clock == nullptr) return;
  const std::scoped_lock settling(clock->timeline_mutex);
  std::unique_lock lock(clock->mutex);
  clock->inbox.swap(clock->settling);
  lock.unlock();
  for (const Span& span : clock->settling) {
    clock->timeline.add(span);
    if (!span.is_call() || span.key == 0) continue;
    // In a light process, this stands in for the work, so that its steps are found.
    const bool copies = span.activity == Activity::kWait || span.activity == Activity::kCopy;
    clock->timeline.add({copies ? Activity::kTransfer : Activity::kKernel, span.end - 1, span.end,
                         "", span.correlation, span.key});
  }
  clock->settling.clear();
}

Json wall_rows() {
  Json rows = Json::array();
  WallClock* clock = wall_clock;
  if (clock == nullptr || (roster()->has_region && !clock->has_marks)) return rows;
  settle_spans();
  std::unique_lock copying(clock->timeline_mutex);
  timeline::Timeline copy = clock->timeline;
  copying.unlock();
  auto summaries = std::move(copy).finish(name_origin);
  if (summaries.size() > 1) summaries.erase(kOthersPhase);
  std::unique_lock lock(clock->mutex);
  const double reference = clock->loops.empty() ? 0 : 1e9 * steady_time(clock->loops);
  const auto peak_bytes = static_cast<double>(clock->peak_bytes);
  lock.unlock();
  Time first = INT64_MAX;
  double set_apart = 0;
  for (auto& [phase, summary] : summaries) {
    if (chosen_ranges().size() > 1 && phase < chosen_ranges().size())
      summary.wall.range = chosen_ranges()[phase];
    summary.wall.peak_device_bytes = peak_bytes;
    if (summary.wall.typical) summary.wall.typical = with_names_of_rows(*summary.wall.typical);
    rows.push_back({{keys::kTraceFrom, summary.start},
                    {keys::kTraceTo, summary.end},
                    {keys::kRows, rows_of(summary.wall, reference)}});
    first = std::min(first, summary.start);
    set_apart += summary.set_apart_ns;
  }
  if (!rows.empty())
    rows[0][keys::kRows].push_back(
        wall_row(kWallStartUp, static_cast<double>(first - clock->loaded) + set_apart));
  return rows;
}

}  // namespace warpwatch::trace
