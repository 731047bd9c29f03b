#include "command/history/tracks.h"

#include <deque>

namespace warpwatch {
namespace {

// Different programs that ran within so many seconds are no versions of one.
constexpr double kOneSitting = 60;

// Where a process is from, in the order in which a label needs it. Each is empty if unknown.
enum Part : size_t { kProgram, kModel, kUuid, kHost, kCpu, kCores, kParts };
using Origin = std::array<std::string, kParts>;

Origin origin_of(const Process& process) {
  const std::string uuid = process.setting(keys::kGpuUuid);
  const std::string cores = uuid.empty() ? process.setting("num_cpus") : "";
  return {program_in(process.context).filename(),
          process.setting(keys::kGpuName),
          uuid,
          uuid.empty() ? card_in(process.context) : "",
          process.setting(keys::kCpuModel),
          cores.empty() ? "" : cores + " CPUs"};
}

std::optional<double> date_of(const Run& run) {
  for (const Process& process : run.processes) {
    if (const auto seconds = date_in(process.context)) return seconds;
  }
  return std::nullopt;
}

// Whether several values each come back in several runs, or share a run. A program that is named
// after its version, or a container's host name, is new each time, and means nothing.
bool tells_apart(const std::vector<Run>& runs, Part part) {
  std::map<std::string, int> runs_with;
  for (const Run& run : runs) {
    std::set<std::string> values;
    for (const Process& process : run.processes) values.insert(origin_of(process)[part]);
    values.erase("");
    if (values.size() > 1) return true;
    for (const std::string& value : values) ++runs_with[value];
  }
  return std::ranges::count_if(runs_with, [](const auto& each) { return each.second > 1; }) > 1;
}

struct GrowingTrack : Track {
  Origin origin;  // The latest that is known of each part.
  std::set<std::string> names;
  const Run* latest = nullptr;

  [[nodiscard]] bool differs_in(Part part, const Origin& other) const {
    return !origin[part].empty() && !other[part].empty() && origin[part] != other[part];
  }

  // Another program has to have nearly the same benchmarks, and to run at another time.
  [[nodiscard]] bool measures_as(const Process& process, const Origin& other) const {
    const auto shared = std::ranges::count_if(
        process.measurements, [&](const Measurement& each) { return names.contains(each.name); });
    const size_t own = process.measurements.size() - (process.crash() == nullptr ? 0 : 1);
    const auto fewer = static_cast<ptrdiff_t>(std::min(own, names.size()));
    if (!differs_in(kProgram, other)) return 2 * shared >= fewer;
    const double apart =
        date_in(process.context).value_or(NAN) - date_of(runs.back()).value_or(NAN);
    return 5 * shared >= 4 * fewer && !(std::abs(apart) < kOneSitting);
  }

  void add(Process process, const Origin& other, const Run& of) {
    if (std::exchange(latest, &of) != &of) runs.push_back({of.label});
    for (size_t part = 0; part < kParts; ++part) {
      if (!other[part].empty()) origin[part] = other[part];
    }
    for (const Measurement& each : process.measurements) names.insert(each.name);
    names.erase(kWholeProgram);
    runs.back().processes.push_back(std::move(process));
  }
};

// With each part that tells more of them apart.
void give_labels(std::deque<GrowingTrack>& tracks) {
  size_t distinct = 1;
  for (size_t part = 0; part < kParts; ++part) {
    const auto longer = [&](const GrowingTrack& track) {
      return track.label + (track.label.empty() || track.origin[part].empty() ? "" : " ") +
             track.origin[part];
    };
    std::set<std::string> labels;
    for (const GrowingTrack& track : tracks) labels.insert(longer(track));
    if (std::exchange(distinct, labels.size()) >= labels.size()) continue;
    for (GrowingTrack& track : tracks) track.label = longer(track);
  }
}

}  // namespace

void sort_by_date(std::vector<Run>& runs) {
  if (std::ranges::all_of(runs, [](const Run& run) { return date_of(run).has_value(); }))
    std::ranges::stable_sort(runs, {}, date_of);
}

Tracks split_into_tracks(std::vector<Run> runs) {
  const bool by_program = tells_apart(runs, kProgram);
  std::vector<Part> of_machine{kUuid, kModel, kCpu, kCores};
  if (tells_apart(runs, kHost)) of_machine.push_back(kHost);
  Tracks tracks;
  std::deque<GrowingTrack> growing;
  GrowingTrack* current = nullptr;
  for (Run& run : runs) {
    for (Process& process : run.processes) {
      const Origin origin = origin_of(process);
      const auto suits = [&](const GrowingTrack& track) {
        if (by_program && track.differs_in(kProgram, origin)) return false;
        if (std::ranges::none_of(of_machine,
                                 [&](Part part) { return track.differs_in(part, origin); }))
          return track.latest == &run || track.measures_as(process, origin);
        tracks.machines_differ = tracks.machines_differ || track.measures_as(process, origin);
        return false;
      };
      // The record of a crash has no context, and so goes with the process before it.
      if (current == nullptr || !suits(*current)) {
        const auto found = std::ranges::find_if(growing, suits);
        current = found == growing.end() ? &growing.emplace_back() : &*found;
      }
      current->add(std::move(process), origin, run);
    }
  }
  give_labels(growing);
  std::ranges::move(growing, std::back_inserter(tracks.all));
  return tracks;
}

}  // namespace warpwatch
