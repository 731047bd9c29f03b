#include "command/history/tracks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <optional>

namespace warpwatch {
namespace {

// Google Benchmark has written each of these over the years.
std::optional<double> seconds_of(const std::string& date) {
  for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%m/%d/%y %H:%M:%S",
                             "%Y/%m/%d-%H:%M:%S", "%Y-%m-%d"}) {
    std::tm time{};
    const char* rest = strptime(date.c_str(), format, &time);
    if (rest == nullptr) continue;
    char* zone = nullptr;
    const double fraction = *rest == '.' ? std::strtod(rest, &zone) : 0;
    std::tm offset{};
    strptime(zone != nullptr ? zone : rest, " %z", &offset);
    return static_cast<double>(timegm(&time) - offset.tm_gmtoff) + fraction;
  }
  return std::nullopt;
}

std::optional<double> date_of(const Run& run) {
  for (const Process& process : run.processes) {
    if (const auto seconds = seconds_of(process.setting(keys::kDate))) return seconds;
  }
  return std::nullopt;
}

std::string program_of(const Process& process) { return program_in(process.context).filename(); }

std::string place_of(const Process& process) { return card_in(process.context); }

// Whether several values each come back in several runs, or share a run. A program that is named
// after its version, or a container's host name, is new each time, and means nothing.
bool tells_apart(const std::vector<Run>& runs, std::string (*label_of)(const Process&)) {
  std::map<std::string, int> runs_with;
  bool share_a_run = false;
  for (const Run& run : runs) {
    std::set<std::string> labels;
    for (const Process& process : run.processes) labels.insert(label_of(process));
    labels.erase("");
    share_a_run |= labels.size() > 1;
    for (const std::string& label : labels) ++runs_with[label];
  }
  return share_a_run ||
         std::ranges::count_if(runs_with, [](const auto& each) { return each.second > 1; }) > 1;
}

class Labeller {
 public:
  explicit Labeller(const std::vector<Run>& runs)
      : by_program_(tells_apart(runs, program_of)), by_place_(tells_apart(runs, place_of)) {
    for (const Run& run : runs) {
      for (const Process& process : run.processes) {
        if (!process.setting(keys::kGpuName).empty())
          models_.insert(process.setting(keys::kGpuName));
        if (!process.setting(keys::kGpuUuid).empty())
          uuids_[process.setting(keys::kGpuName)].insert(process.setting(keys::kGpuUuid));
      }
    }
  }

  [[nodiscard]] std::string label_of(const Process& process) const {
    std::vector<std::string> parts{by_program_ ? program_of(process) : ""};
    const std::string model = process.setting(keys::kGpuName);
    if (models_.size() > 1) parts.push_back(model);
    // Older results have no UUID. They go with the later ones, if those are all of one card.
    const auto cards = uuids_.find(model);
    if (cards != uuids_.end() && cards->second.size() > 1)
      parts.push_back(process.setting(keys::kGpuUuid));
    if (cards == uuids_.end() && by_place_) parts.push_back(place_of(process));
    std::erase(parts, "");
    return fmt::to_string(fmt::join(parts, " "));
  }

 private:
  bool by_program_, by_place_;
  std::set<std::string> models_;
  std::map<std::string, std::set<std::string>> uuids_;  // By model.
};

}  // namespace

void sort_by_date(std::vector<Run>& runs) {
  if (std::ranges::all_of(runs, [](const Run& run) { return date_of(run).has_value(); }))
    std::ranges::stable_sort(runs, {}, date_of);
}

std::vector<Track> split_into_tracks(std::vector<Run> runs) {
  const Labeller labeller(runs);
  std::map<std::string, std::vector<Run>> by_label;
  for (size_t i = 0; i < runs.size(); ++i) {
    std::string label;
    for (Process& process : runs[i].processes) {
      // The record of a crash has no context, and goes with the process before it.
      if (!process.context.empty()) label = labeller.label_of(process);
      std::vector<Run>& track = by_label[label];
      track.resize(runs.size());
      track[i].processes.push_back(std::move(process));
    }
  }
  std::vector<Track> tracks;
  tracks.reserve(by_label.size());
  for (auto& [label, track] : by_label)
    tracks.push_back({by_label.size() > 1 ? label : "", std::move(track)});
  return tracks;
}

bool are_one_run(const std::vector<Run>& runs) {
  std::set<std::string> programs;
  std::map<std::string_view, size_t> runs_with;
  std::vector<double> dates;
  for (const Run& run : runs) {
    if (!programs.insert(program_of(run.processes.at(0))).second) return false;
    for (const Measurement& each : run.processes[0].measurements) ++runs_with[each.name];
    if (const auto date = date_of(run)) dates.push_back(*date);
  }
  // Programs that share their benchmarks may be versions of one, unless they ran at one time.
  constexpr double kOneSitting = 60;
  const bool share_names =
      std::ranges::any_of(runs_with, [](const auto& each) { return each.second > 1; });
  return !share_names || (dates.size() == runs.size() &&
                          std::ranges::max(dates) - std::ranges::min(dates) < kOneSitting);
}

}  // namespace warpwatch
