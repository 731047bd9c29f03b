#include "command/diagnosis/diagnosis.h"

#include <fmt/format.h>

#include "command/compare/steps.h"
#include "command/diagnosis/advice.h"
#include "command/explain/row_names.h"
#include "schema/trace.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// By its wall time, if it has any.
double time_of_process(const Process& process) {
  double wall = 0;
  double device = 0;
  for (const Measurement& each : process.measurements) {
    if (each.wall)
      wall += each.wall->light ? each.wall->light->step_ns : each.wall->step.total_ns();
    if (each.role == Role::kTraceTotal && each.value > 0) device = each.value;
  }
  return wall > 0 ? wall : device;
}

const Process& middle_process(const Run& trace) {
  std::vector<const Process*> traced;
  for (const Process& each : trace.processes) {
    if (has_role(each, Role::kTraceTotal)) traced.push_back(&each);
  }
  std::ranges::stable_sort(traced, {}, [](const Process* each) { return time_of_process(*each); });
  return *traced.at((traced.size() - 1) / 2);
}

std::string headline_of(const Wall& wall) {
  const double time = wall.step.total_ns();
  const bool has_steps = wall.kind != Steps::kNone;
  std::string text = fmt::format("{}{} takes {}, and the GPU is busy for {:.0f}% of it.",
                                 has_steps ? "A step" : "The whole",
                                 wall.range.empty() ? "" : fmt::format(" of '{}'", wall.range),
                                 format_seconds(time * 1e-9), 100 * wall.step.busy_ns / time);
  if (!has_steps) return text + " No steps were found.";
  text +=
      fmt::format(" {} {} {}.", counted(static_cast<size_t>(wall.steps), "step"),
                  wall.steps == 1 ? "was" : "were", kStepsNames.at(static_cast<size_t>(wall.kind)));
  return text;
}

void sort_longest_first(std::vector<TimePart>& parts) {
  std::ranges::stable_sort(parts, std::greater(), &TimePart::ns);
}

std::vector<TimePart> summed_by(const std::vector<TimePart>& parts, std::string TimePart::* key) {
  std::map<std::string, TimePart> sums;
  for (const TimePart& each : parts) {
    TimePart& sum = sums.try_emplace(each.*key, TimePart{each.*key, each.group}).first->second;
    sum.ns += each.ns;
    sum.calls += each.calls;
    sum.share += each.share;
    std::ranges::copy(each.rows, std::back_inserter(sum.rows));
  }
  std::vector<TimePart> all;
  all.reserve(sums.size());
  for (auto& [name, sum] : sums) all.push_back(std::move(sum));
  sort_longest_first(all);
  return all;
}

// The rows are of the whole run, so they have the start-up's work too.
void leave_out_start_up(const Wall& wall, double steps, std::vector<TimePart>& parts) {
  // A trace does not say which way the pageable copies went. Those of start-up mostly load a model.
  double ns = wall.whole.pageable_ns / wall.steps - wall.step.pageable_ns;
  double calls =
      wall.whole.counts[kPageableCopies] / wall.steps - wall.step.counts[kPageableCopies];
  for (const char* name : {kCopyToCard, kCopyToHost}) {
    const auto copies = std::ranges::find(parts, name, &TimePart::name);
    if (copies == parts.end() || ns <= 0 || calls <= 0) continue;
    ns -= std::exchange(copies->ns, std::max(copies->ns - ns, 0.0));
    calls -= std::exchange(copies->calls, std::max(copies->calls - calls, 0.0));
  }
  // One that a tenth of the steps could not have is the start-up's.
  const auto is_start_up = [&](const TimePart& each) {
    return each.ns == 0 || each.calls < std::max(0.1, 1.5 / steps);
  };
  if (!std::ranges::all_of(parts, is_start_up)) std::erase_if(parts, is_start_up);
  sort_longest_first(parts);
}

std::vector<TimePart> busy_parts(const Process& process, double steps) {
  std::vector<const Measurement*> rows;
  for (const Measurement& each : process.measurements) {
    if (each.role == Role::kTracePart && each.value > 0) rows.push_back(&each);
  }
  const std::vector<std::string> names = short_names(rows);
  std::vector<TimePart> parts(rows.size());
  for (size_t i = 0; i < rows.size(); ++i)
    parts[i] = {.name = names[i],
                .group = group_of(*rows[i]),
                .ns = rows[i]->value / steps,
                .calls = rows[i]->calls / steps,
                .rows = {rows[i]}};
  return summed_by(parts, &TimePart::name);
}

std::vector<TimePart> idle_parts(const WallAccount& account) {
  struct Words {
    const char *cause, *group, *name;
  };
  constexpr std::array<Words, 11> kWords{
      {{idle::kOwnCode, "own code", "the program's own code"},
       {idle::kAfterWait, "waits", "catching up after a wait"},
       {idle::kQueued, "launching", "between kernels that were queued"},
       {idle::kLaunching, "launching", "launching"},
       {idle::kLibrary, "launching", ""},
       {idle::kWait, "waits", ""},
       {idle::kCopy, "waits", ""},
       {idle::kAllocation, "allocation", ""},
       {idle::kPlan, "planning", ""},
       {idle::kLoading, "loading", "loading, in "},
       {"", "other calls", ""}}};
  std::vector<TimePart> parts;
  for (const auto& [cause, part] : account.idle) {
    if (part.ns <= 0) continue;
    const Words& words = *std::ranges::find_if(
        kWords, [&](const Words& each) { return cause.starts_with(each.cause); });
    const std::string function = cause == words.cause ? "" : cause.substr(cause.find('/') + 1);
    parts.push_back({words.name + function, words.group, part.ns, part.calls,
                     part.ns / account.total_ns(), part.commonest_origin()});
  }
  sort_longest_first(parts);
  return parts;
}

}  // namespace

bool is_trace(const Run& run) { return has_role(run, Role::kTraceTotal); }

Diagnosis diagnose(const Run& trace) {
  const Process& process = middle_process(trace);
  Diagnosis found;
  for (const Measurement& each : process.measurements) {
    if (!each.wall || each.wall->step.total_ns() <= 0) continue;
    const Wall wall = lightly_traced(*each.wall);
    found.phases.push_back({wall, headline_of(wall)});
  }
  const bool is_single = found.phases.size() == 1;
  WallAccount account;
  for (const auto& [wall, headline] : found.phases)
    account.add(is_single ? wall.step : wall.whole, 1);
  found.steps = is_single ? found.phases[0].wall.steps : 1;
  const Measurement& total =
      *std::ranges::find(process.measurements, Role::kTraceTotal, &Measurement::role);
  // The rows sum all the program's processes, and the wall time is that of one.
  const double whole = is_single ? found.phases[0].wall.whole.summed_ns : account.summed_ns;
  const double workers = whole > 0 ? std::max(std::round(total.value / whole), 1.0) : 1;
  if (workers > 1)
    found.notes.push_back(fmt::format(
        "The trace has {:.0f} times that work, as from processes side by side.", workers));
  found.busy = busy_parts(process, found.steps * workers);
  if (is_single && found.phases[0].wall.warm_up_steps > 0)
    leave_out_start_up(found.phases[0].wall, found.steps * workers, found.busy);
  double summed = 0;
  for (const TimePart& each : found.busy) summed += each.ns;
  if (found.phases.empty()) {
    account.busy_ns = summed;
    found.notes.push_back(fmt::format(
        "The GPU's work takes {}. This trace has no wall time, so the shares are of that.",
        format_seconds(summed * 1e-9)));
  }
  found.step_ns = account.total_ns();
  for (TimePart& each : found.busy) each.share = each.ns / summed * account.busy_ns / found.step_ns;
  found.idle = idle_parts(account);
  found.busy_groups = summed_by(found.busy, &TimePart::group);
  found.idle_groups = summed_by(found.idle, &TimePart::group);
  if (trace.processes.size() > 1)
    found.notes.push_back(
        fmt::format("This is the median of {}.", counted(trace.processes.size(), "process")));
  found.advice = advise(found, total, process.setting(keys::kTraceRegion) != kWholeRun);
  return found;
}

}  // namespace warpwatch
