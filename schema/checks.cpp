#include "schema/checks.h"

#include <fmt/format.h>

#include <array>

#include "schema/keys.h"
#include "support/text.h"

namespace warpwatch {
namespace {

using Level = Finding::Level;

// A setting of the environment, the value that is best for timing, and what any other means.
struct Rule {
  const char* key;
  const char* best;
  const char* if_best;
  Level level;
  const char* otherwise;  // {} is the value.
  const char* remedy;
};

constexpr std::array<Rule, 9> kRules{{
    {"optimised", "on", "the build is optimised", Level::kWarning,
     "this is a debug build, so host times are too long",
     "configure with -DCMAKE_BUILD_TYPE=Release"},
    {"device_code", "native", "the build has native code for this card", Level::kWarning,
     "no native code runs on this card, so PTX is compiled at start-up",
     "add the card to CMAKE_CUDA_ARCHITECTURES, and unset CUDA_FORCE_PTX_JIT"},
    {"other_processes", "0", "no other process computes on the card", Level::kWarning,
     "other processes on the card ({}) share its time", "stop them; nvidia-smi lists them"},
    {"throttling", "none", "the card is not throttled", Level::kWarning,
     "the card is throttled: {}", "check its cooling and power limit"},
    {"stream_hold", "on", "the stream can be held", Level::kWarning,
     "launches block, so device times include the host's delays",
     "unset CUDA_LAUNCH_BLOCKING, or use --profile under a profiler"},
    {"cupti", "on", "CUPTI times each kernel", Level::kNote,
     "there are no kernel times from CUPTI: {}",
     "install the toolkit's CUPTI and run without a profiler, for surer verdicts on short calls"},
    {"persistence_mode", "on", "persistence mode is on", Level::kNote,
     "persistence mode is off, so a process that finds the card idle starts it anew",
     "have an administrator run nvidia-persistenced"},
    {"watchdog", "off", "no display watchdog limits kernels", Level::kNote,
     "a display watchdog ends kernels that run for seconds", "use a card that drives no display"},
    {"mig", "off", "MIG is off", Level::kNote, "MIG is on, so this is a part of the card",
     "compare only with runs on the same MIG profile"},
}};

Finding compare_versions(const std::string& driver, const std::string& runtime) {
  const auto text =
      fmt::format("the driver runs CUDA up to {}, and the runtime is {}", driver, runtime);
  const auto parts = [](const std::string& version) {
    const auto numbers = split(version, '.');
    return std::pair(parse_number(numbers.front()), parse_number(numbers.back()));
  };
  if (parts(driver) >= parts(runtime)) return {Level::kFine, text};
  return {Level::kNote, text, "upgrade the driver; this one cannot compile the runtime's PTX"};
}

}  // namespace

std::vector<Finding> diagnose(const Environment& environment) {
  std::vector<Finding> findings;
  if (environment.contains("compute_capability")) {
    findings.push_back(compare_versions(environment.at("cuda_driver_version"),
                                        environment.at(keys::kCudaRuntimeVersion)));
  }
  for (const Rule& rule : kRules) {
    const auto entry = environment.find(rule.key);
    if (entry == environment.end()) continue;
    if (entry->second == rule.best) {
      findings.push_back({Level::kFine, rule.if_best});
    } else if (entry->second == "unknown") {
      findings.push_back({Level::kNote, fmt::format("NVML does not report {}", rule.key),
                          "see whether nvidia-smi -q does; not every card has it"});
    } else {
      findings.push_back(
          {rule.level, fmt::format(fmt::runtime(rule.otherwise), entry->second), rule.remedy});
    }
  }
  if (const auto error = environment.find("calibration_error"); error != environment.end()) {
    findings.push_back({Level::kWarning, "the device clock cannot be calibrated: " + error->second,
                        "rebuild for this card, and see that it has free memory"});
  }
  return findings;
}

std::string describe(const Finding& finding) {
  constexpr std::array kLevels{"ok", "note", "WARNING"};
  return fmt::format("{:<8} {}\n", kLevels.at(static_cast<size_t>(finding.level)), finding.text) +
         (finding.remedy.empty() ? "" : fmt::format("{:<8} To do: {}.\n", "", finding.remedy));
}

}  // namespace warpwatch
