#include "command/explain/environment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/pattern.h"

namespace warpwatch {
namespace {

bool varies_by_itself(const std::string& key) {
  static const std::set<std::string> varying{
      keys::kDate,          keys::kExecutable,    "mhz_per_cpu",   keys::kSmClockMhz,
      keys::kTimerOverhead, keys::kReadBandwidth, keys::kWarnings, keys::kGate,
      keys::kRound,         keys::kSubset,        keys::kSilence,  keys::kTimerStep,
      keys::kCommand};
  return varying.contains(key) || key.starts_with(keys::kProbePrefix);
}

// Differences that make any verdict suspect.
const Context kGraveKeys{{keys::kGpuName, "card"},
                         {keys::kBuildType, "build type"},
                         {keys::kLibraryBuildType, "build type of Google Benchmark"},
                         {keys::kL2, "state of L2"},
                         {keys::kProfile, "use of --profile"}};

std::map<std::string, std::set<std::string>> values_by_key(const Run& run) {
  std::map<std::string, std::set<std::string>> values;
  for (const Process& process : run.processes) {
    for (const auto& [key, value] : process.context) {
      // A process that ran only host variants says "none" of the card.
      if (!value.empty() && (value != kNotInUse || key == keys::kBuildType))
        values[key].insert(value);
    }
  }
  return values;
}

// Up to 1.8, real time was divided by the number of threads. Older contexts name no version.
bool divides_time_by_threads(const Run& run) {
  const auto versions = run.settings(keys::kLibraryVersion);
  return versions.empty() || !Pattern(R"(^v?(1\.(9|[1-9][0-9])|[2-9]))").matches(*versions.begin());
}

bool is_threaded(const Judged& judged) {
  static const Pattern several("/threads:([2-9]|[1-9][0-9])");
  return judged.has_both_sides() && several.matches(judged.name);
}

// Processes tend to say the same with another count of neighbours, or a part of what another says.
std::vector<std::string> without_repeats(const std::set<std::string>& texts) {
  static const Pattern count(R"(\([0-9]+\))");
  std::map<std::string, std::string> by_words;
  for (const std::string& text : texts) by_words[count.replace(text, "").value_or(text)] = text;
  std::vector<std::string> kept;
  for (const auto& entry : by_words) {
    const auto includes_it = [&](const auto& other) {
      return ("; " + other.first + "; ").find("; " + entry.first + "; ") != std::string::npos;
    };
    if (std::ranges::count_if(by_words, includes_it) == 1) kept.push_back(entry.second);
  }
  return kept;
}

Context headlines_of(const Run& run) {
  Context setting = environment_of(run);
  std::erase_if(setting, [](const auto& entry) {
    return entry.first != keys::kDate &&
           std::ranges::none_of(keys::kHeadlines,
                                [&](const auto& each) { return entry.first == each.first; });
  });
  return setting;
}

}  // namespace

Context environment_of(const Run& run) {
  Context environment;
  for (const auto& [key, values] : values_by_key(run)) {
    environment[key] =
        varies_by_itself(key) ? *values.begin() : fmt::to_string(fmt::join(values, ", "));
  }
  return environment;
}

std::vector<EnvironmentChange> environment_changes(const Run& base, const Run& changed) {
  auto before = environment_of(base);
  auto after = environment_of(changed);
  // CSV has no context, and neither has a program that crashed at its start.
  const auto says_nothing = [](const auto& environment) {
    return std::ranges::all_of(environment,
                               [](const auto& entry) { return varies_by_itself(entry.first); });
  };
  if (says_nothing(before) || says_nothing(after)) return {};
  for (const auto& [key, value] : before) after.try_emplace(key, "none");
  std::vector<EnvironmentChange> changes;
  for (const auto& [key, value] : after) {
    const std::string& old = before.try_emplace(key, "none").first->second;
    if (old != value && !varies_by_itself(key)) changes.push_back({key, old, value});
  }
  return changes;
}

std::vector<std::string> warnings_of(const Run& run) {
  std::vector<std::string> warnings = run.warnings;
  auto values = values_by_key(run);
  for (const auto& [key, what] : kGraveKeys) {
    if (values[key].size() > 1) {
      warnings.push_back(fmt::format("the {} differs within {}: {}", what, run.label,
                                     fmt::join(values[key], ", ")));
    }
  }
  if (values[keys::kGpuUuid].size() > 1 && values[keys::kGpuName].size() == 1) {
    warnings.push_back(
        fmt::format("{} has results from {} cards", run.label, values[keys::kGpuUuid].size()));
  }
  for (const std::string& text : without_repeats(values[keys::kWarnings]))
    warnings.push_back(fmt::format("in {}, {}", run.label, text));
  for (const std::string& text : values[keys::kNoGpuReason]) {
    warnings.push_back(fmt::format("the GPU benchmarks of {} did not run: {}", run.label, text));
  }
  if (!std::ranges::all_of(run.processes, &Process::finished)) {
    warnings.push_back(fmt::format("a run in {} was cut short, so it lacks benchmarks", run.label));
  }
  return warnings;
}

void explain_environment(const Run& base, const Run& changed, Comparison& comparison) {
  comparison.base_setting = headlines_of(base);
  comparison.changed_setting = headlines_of(changed);
  comparison.environment = environment_changes(base, changed);
  for (const EnvironmentChange& change : comparison.environment) {
    if (!kGraveKeys.contains(change.key)) continue;
    comparison.warnings.push_back(fmt::format(
        "the {} differs ({} against {}), so the verdicts may say nothing about the code",
        kGraveKeys.at(change.key), change.base, change.changed));
  }
  if (divides_time_by_threads(base) != divides_time_by_threads(changed) &&
      std::ranges::any_of(comparison.benchmarks, is_threaded)) {
    comparison.warnings.emplace_back(
        "Google Benchmark 1.9.0 changed what the time of a threaded benchmark means, and only one "
        "side is from before it; build both with one version");
  }
  const auto crashed = std::ranges::find_if(base.processes, &Process::crash);
  if (crashed != base.processes.end())
    comparison.warnings.push_back(fmt::format("in {}, {}", base.label, crashed->crash()->message));
  for (const Run* run : {&base, &changed})
    std::ranges::move(warnings_of(*run), std::back_inserter(comparison.warnings));
}

}  // namespace warpwatch
