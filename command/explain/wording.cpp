#include "command/explain/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/summary.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// An interval that spans this factor says nothing.
constexpr double kTooWide = 100;

// A code that is not here says only its detail, if it has one.
const std::map<const Code*, const char*> kWords{
    {&why::kKnownError, "fails in the base too: {detail}"},
    {&why::kNewlySkipped, "ran in the base, but not now: {detail}"},
    {&why::kNotReached, "the new side was cut short before it"},
    {&why::kBaseError, "it failed in the base: {detail}"},
    {&why::kBaseUntried, "did not run in the base: {detail}"},
    {&why::kNoValue, "the new side has no finite {detail}"},
    {&why::kProcessesLost, "a side lost {first} of its processes"},
    {&why::kMostProcessesLost, "a side lost half of its processes or more"},
    {&why::kOtherClock, "some times are not comparable: the clock was {detail}"},
    {&why::kBelowResolution,
     "its time is now too short to measure, so its work may escape the timed stream"},
    {&why::kNoRatio, "values of zero or less have no ratio"},
    {&why::kDependsOnOrder, "it does worse after the other benchmarks than without them"},
    {&why::kBaseOutliers, "left out {first} of the base's processes, as far worse than all others"},
    {&why::kCutShort, "Both sides were cut short, so what neither reached is unknown."},
    {&why::kDamagedFile, "{detail} is damaged, so its results are lost."},
    {&why::kOtherCard,
     "The card is another, and cards can differ by a quarter on a single benchmark."},
    {&why::kProbeMoved, "The {detail} was {speed}; on the same machine that excuses nothing."},
    {&why::kProbeExcuses, "The {detail} was {speed}; only what goes beyond that counts."},
    {&why::kCardExcuses, "The {detail} was {speed}, which may be the card or its driver."},
    {&why::kUnknownDirection,
     "{detail} moved, and its name does not say which way is better: give --better=lower or "
     "--better=higher."},
    {&why::kTraceNotWhole, "The trace {detail} is not whole: it was cut short, or lost records."},
    {&why::kOtherRegion, "The sides traced different regions: {detail}."},
    {&why::kOtherWork,
     "Most rows have {first:.3g} times the calls, so the sides did different amounts of work."},
    {&why::kOtherNeighbours,
     "More other processes were on the GPU during {detail}, which can account for any difference; "
     "see --wait-idle."},
    {&why::kOtherSmClock,
     "The SM clock went from {first:.0f} to {second:.0f} MHz{detail}; only what goes beyond that "
     "counts."},
    {&why::kOtherCalls, "{first} calls became {second}"},
    {&why::kGroupSlower,
     "with the rows that it may trade work with, {first_time} became {second_time}"},
    {&why::kGroupOpen,
     "with the rows that it may trade work with, {first_time} may be {second_time}"},
    {&why::kCallsMoved, "only warns, as its calls came from other rows"},
    {&why::kTotalFaster, "only warns, as the whole program is faster"},
    {&why::kWallFaster, "only warns, as the wall time is shorter"},
    {&why::kNoWallTime,
     "{detail} has no wall time, as traces before release 0.3 do, so only time on the GPU is "
     "judged."},
    {&why::kOtherSteps,
     "The rows of device time are scaled to the number of steps of the base's first process."},
    {&why::kCountRose, "{detail} rose from {first:.12g} to {second:.12g}"},
    {&why::kStartUp, "start-up only warns, unless the policy has it in fail_on_rise"},
    {&why::kNotCompared, "not compared: {detail}"},
    {&why::kNotUpgraded, "not upgraded: {detail}"},
    {&why::kPowerOrHeat, "power or heat: {detail}"},
    {&why::kBehindOthers, "slower than the others, {detail}"},
    {&why::kKernelTime, "its kernels alone: {size}"},
    {&why::kGaps, "its kernels alone: {size}, so the change is in the gaps or the copies"},
    {&why::kSteadyTime, "while the host was quiet: {size}"},
    {&why::kMeanTime, "its mean, which also counts calls that stall: {size}"},
    {&why::kCapped, "even without the excess of its worst processes it is {size}"},
    {&why::kAlwaysWorse, "its rounds agree on at least {size}, and some are worse still"},
    {&why::kOutliers,
     "only the new side has outliers: {first} of {second} processes, up to {size}"},
    {&why::kNeedsProcesses, "about {first} processes a side would decide"},
    {&why::kTooNoisy,
     "too noisy, or too near the threshold, to decide: quieten the machine or move the threshold"},
    {&why::kPolicyWarns, "only warns, by the policy"},
    {&why::kBudgetSpent, "The budget of {first:g} s ran out with {second} undecided (--budget)."},
    {&why::kRoundsSpent, "The {detail} did not decide all (--rounds)."},
    {&why::kBaseStopped, "The base stopped starting, which ended the rounds."},
    {&why::kOutputChanged, "its output {detail}"},
    {&why::kLessAccurate, "it is less accurate: its error went from {first:.2g} to {second:.2g}"},
    {&why::kClockMoved,
     "it moved with the SM clock, which went from {first:.0f} to {second:.0f} MHz; that alone "
     "would make the time {size}"},
    {&why::kHostMoved,
     "a fixed loop beside it was {speed}: another program or a new thread may share its core"}};

std::vector<std::string> sentences_of(const Reasons& reasons) {
  using namespace fmt::literals;
  const auto time_in_words = [](double ns) {
    return ns > 0 ? format_seconds(ns * 1e-9) : "nothing";
  };
  std::vector<std::string> sentences;
  for (const auto& [code, detail, size, first, second] : reasons) {
    const char* words = kWords.contains(code) ? kWords.at(code) : "{detail}";
    const std::string speed = fmt::format("{:.0f}% {}", 100 * (std::max(size, 1 / size) - 1),
                                          size > 1 ? "slower" : "faster");
    sentences.push_back(fmt::format(
        fmt::runtime(words), "detail"_a = detail, "size"_a = format_change(size), "speed"_a = speed,
        "first"_a = first, "second"_a = second, "first_time"_a = time_in_words(first),
        "second_time"_a = time_in_words(second)));
  }
  std::erase(sentences, "");
  return sentences;
}

std::string range_of_counts(const std::vector<Judged>& benchmarks,
                            std::vector<double> Change::* side) {
  std::set<size_t> counts;
  for (const Judged& each : benchmarks) {
    if (each.has_both_sides()) counts.insert((each.*side).size());
  }
  if (counts.size() < 2) return fmt::to_string(counts.empty() ? 0 : *counts.begin());
  return fmt::format("{} to {}", *counts.begin(), *counts.rbegin());
}

}  // namespace

std::string format_change(double ratio) {
  if (!std::isfinite(ratio)) return "";
  if (ratio >= 10 || ratio < 0.01) return format_digits(ratio, 3) + "x";
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.1f}%", std::abs(percent) < 0.05 ? 0 : percent);
}

std::string format_interval(const Judged& judged) {
  if (std::isnan(judged.low)) return "";
  if (judged.high >= kTooWide * judged.low) return "too wide to say";
  return fmt::format("{} to {}", format_change(judged.low), format_change(judged.high));
}

std::string note_of(const Decision& judged) {
  Reasons told = judged.reasons;
  // How it was tested is of interest only if it may have changed.
  std::erase_if(told, [&](const Reason& each) {
    return judged.verdict == Verdict::kSame &&
           (each.code == &why::kKernelTime || each.code == &why::kSteadyTime);
  });
  return fmt::to_string(fmt::join(sentences_of(told), "; "));
}

std::string evidence_of(const Comparison& comparison) {
  std::string text = fmt::format("Processes: {} of the base, {} of the new.",
                                 range_of_counts(comparison.benchmarks, &Change::base_values),
                                 range_of_counts(comparison.benchmarks, &Change::changed_values));
  if (!comparison.load.empty()) text += fmt::format(" Load: {}.", comparison.load);
  if (const Metric& metric = comparison.metric; !metric.is_time())
    text += fmt::format(" A {} value is taken as better{}.",
                        metric.higher_is_better ? "higher" : "lower",
                        metric.direction_is_guess ? ", which is a guess; --better sets it" : "");
  if (comparison.count(why::kAssumedNoise) > 0) {
    text +=
        " Weak evidence: with so few, the noise between processes had to be assumed. Record five "
        "a side with warpwatch record.";
  }
  return text;
}

std::vector<Blindness> blindness_of(const Comparison& comparison) {
  std::vector<Blindness> all;
  for (const Judged& each : comparison.benchmarks) {
    // Of a trace, the total says what could have been missed.
    if (each.could_miss > 0 && each.verdict != Verdict::kSlower && each.role != Role::kTracePart &&
        each.role != Role::kStartUp)
      all.push_back({each.name, each.could_miss});
  }
  return all;
}

std::string could_have_missed(const std::vector<Blindness>& all, const Metric& metric) {
  std::vector<double> factors(all.size());
  std::ranges::transform(all, factors.begin(), &Blindness::factor);
  const Blindness blindest = std::ranges::max(all, {}, &Blindness::factor);
  const auto size = [](double factor) {
    return factor < kTooWide ? "up to " + format_change(factor) : "any size";
  };
  const std::string start =
      fmt::format("It could have missed a {} of {}", metric.is_time() ? "slowdown" : "worsening",
                  size(blindest.factor));
  const std::string typical = size(median(factors));
  if (factors.size() > 1 && start.ends_with(typical)) return start + ".";
  return fmt::format("{} in {}{}.", start, blindest.name,
                     factors.size() > 2 ? "; in half of the benchmarks, of " + typical : "");
}

std::vector<std::string> caveats_of(const Comparison& comparison) {
  const std::vector<Judged>& benchmarks = comparison.benchmarks;
  std::vector<std::string> lines = sentences_of(comparison.reasons);
  if (const auto open = std::ranges::count_if(benchmarks, &Judged::open); open > 0) {
    lines.push_back(fmt::format("{} may hide a regression, first {}.", open,
                                std::ranges::find_if(benchmarks, &Judged::open)->name));
  }
  if (const auto blind = blindness_of(comparison); !blind.empty())
    lines.push_back(could_have_missed(blind, comparison.metric));
  std::vector<std::string> labelled;
  for (const char* label : {kUnverifiedLabel, kUnheldLabel, kBelowResolutionLabel}) {
    const auto found = std::ranges::count_if(
        benchmarks, [&](const Judged& each) { return std::ranges::count(each.labels, label) > 0; });
    if (found > 0) labelled.push_back(fmt::format("{} {}", found, label));
  }
  if (!labelled.empty())
    lines.push_back(fmt::format("Labelled on either side: {}.", fmt::join(labelled, ", ")));
  const size_t changed = comparison.count(why::kOutputChanged);
  const size_t coarser = comparison.count(why::kLessAccurate);
  if (changed + coarser > 0)
    lines.push_back(
        fmt::format("Outputs: {} with other bits, {} less accurate.", changed, coarser));
  const auto compared = std::ranges::count_if(
      benchmarks, [](const Judged& each) { return !std::isnan(each.worsening); });
  lines.push_back(fmt::format("Compared {} of {}; {} vanished and {} newly skipped.", compared,
                              benchmarks.size(), comparison.count(Verdict::kRemoved),
                              comparison.count(why::kNewlySkipped)));
  return lines;
}

}  // namespace warpwatch
