#include "command/bisect/search.h"

#include <algorithm>
#include <set>

#include "command/explain/sentence.h"
#include "support/input_error.h"

namespace warpwatch {
namespace {

// Of a benchmark's threshold: the least step that is looked for, and the most that may be left.
constexpr double kLeastStep = 0.2;
constexpr double kMostRest = 0.5;
// Of its whole change. Between those two, this much may be left.
constexpr double kUsualRest = 0.1;
constexpr int kMostAttempts = 3;

bool is_step(const Reading& reading) {
  return reading.verdict == Verdict::kSlower || reading.verdict == Verdict::kFaster;
}

const Reading* reading_in(const TrialResult& result, const std::string& name) {
  const auto found = std::ranges::find(result.readings, name, &Reading::name);
  return found == result.readings.end() ? nullptr : &*found;
}

// A trace's totals are explained by their accounts.
std::string cause_in(const Comparison& comparison, const Judged& row) {
  const auto wall = std::ranges::find(comparison.wall, row.name, &WallChange::benchmark);
  if (wall != comparison.wall.end() && !wall->entries.empty()) return wall->entries[0].text;
  if (row.role == Role::kTraceTotal && !comparison.account_entries.empty())
    return comparison.account_entries[0].text;
  return without_quotes(row.cause);
}

double allowed_rest(const Reading& target) {
  return std::clamp(kUsualRest * target.rise, kLeastStep * target.threshold,
                    kMostRest * target.threshold);
}

// The stretch between two versions that run, with none between them that is known to.
struct Gap {
  size_t base, head;
  Reading reading;
  int attempts = 0;  // Of full gates.
  bool is_final = false;

  [[nodiscard]] bool has_moved() const { return is_step(reading); }
};

class Search {
 public:
  explicit Search(Trials& trials) : trials_(trials) {}

  Searched run() && {
    const size_t last = trials_.versions() - 1;
    for (const size_t end : {size_t{0}, last}) {
      if (const std::string why = trials_.build(end); !why.empty()) throw InputError(why);
    }
    found_.ends = trials_.run({0, last});
    // The user has seen a slowdown, which may lie in a benchmark that a gate soon gives up on.
    if (found_.ends.conclusion == Conclusion::kPass) {
      if (TrialResult again = trials_.run({0, last, Trial::Kind::kEnds, 1});
          !again.readings.empty())
        found_.ends = std::move(again);
    }
    for (const Reading& target : found_.ends.readings) find_steps(target, last);
    for (const Reading& target : found_.ends.readings) {
      if (is_unexplained(target)) found_.rest[target.name] = std::exp(rest_of(target));
    }
    sort_steps();
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::vector<const Reading*> steps_of(const Reading& target) const {
    std::vector<const Reading*> steps;
    for (const auto& [version, each] : steps_) {
      if (const Reading* step = reading_in(each.gate, target.name)) steps.push_back(step);
    }
    return steps;
  }

  [[nodiscard]] double rest_of(const Reading& target) const {
    double rest = target.rise;
    for (const Reading* step : steps_of(target)) rest -= step->rise;
    return rest;
  }

  // `doubt` is the share of the intervals that the rest has to exceed as well.
  [[nodiscard]] bool has_rest(const Reading& target, double doubt) const {
    double margin = target.margin;
    for (const Reading* step : steps_of(target)) margin = std::hypot(margin, step->margin);
    return steps_of(target).empty() ||
           std::abs(rest_of(target)) > allowed_rest(target) + doubt * margin;
  }

  [[nodiscard]] bool is_unexplained(const Reading& target) const { return has_rest(target, 0.4); }

  // A gap is divided only once a gate across it has shown a change. So a wrong reading costs a
  // build at most, and then the gaps in most doubt are measured again.
  void find_steps(const Reading& target, size_t last) {
    std::vector<Gap> gaps{{0, last, target, 1}};
    while (has_rest(target, 0)) {
      // If more was found than there is, a gain has won some back, and may hide another slowdown.
      const auto size_of = [&, is_too_much = rest_of(target) < 0](const Gap& each) {
        const bool is_wanted =
            each.has_moved() && !each.is_final && (each.reading.rise > 0 || is_too_much);
        return is_wanted ? std::abs(each.reading.rise) : 0;
      };
      if (Gap& largest = *std::ranges::max_element(gaps, {}, size_of); size_of(largest) > 0) {
        if (const auto upper = divide(largest, target)) {
          gaps.push_back(*upper);
        } else {
          confirm(largest, target);
        }
      } else if (Gap* doubtful = is_unexplained(target) ? most_doubtful(gaps, target) : nullptr) {
        doubtful->reading = require_reading(
            {doubtful->base, doubtful->head, Trial::Kind::kFull, doubtful->attempts++, {target}});
      } else {
        return;
      }
    }
  }

  Gap* most_doubtful(std::vector<Gap>& gaps, const Reading& target) const {
    const auto promise = [&](const Gap& each) -> double {
      const bool is_settled = each.reading.verdict != Verdict::kUnsure && each.attempts > 0;
      if (each.is_final || is_settled || each.attempts == kMostAttempts) return -HUGE_VAL;
      return each.reading.rise + each.reading.margin / 3 - each.attempts * target.rise / 2;
    };
    Gap& best = *std::ranges::max_element(gaps, {}, promise);
    return std::isfinite(promise(best)) && rest_of(target) > 0 ? &best : nullptr;
  }

  // Broken versions come in runs, so this is the one furthest from any that was tried.
  [[nodiscard]] std::optional<size_t> middle_of(const Gap& gap) const {
    std::optional<size_t> middle;
    size_t widest = 1;
    size_t from = gap.base;
    for (size_t to = from + 1; to <= gap.head; ++to) {
      if (to < gap.head && !found_.skipped.contains(to)) continue;
      if (to - from > widest) std::tie(widest, middle) = std::pair(to - from, (from + to) / 2);
      from = to;
    }
    return middle;
  }

  // Leaves the lower part in `gap`, and returns the upper. Empty if nothing in it runs.
  std::optional<Gap> divide(Gap& gap, const Reading& target) {
    while (const auto middle = middle_of(gap)) {
      std::string why = trials_.build(*middle);
      std::vector<Gap> parts;
      for (const auto& [base, head] : {std::pair(gap.base, *middle), {*middle, gap.head}}) {
        if (!why.empty()) break;
        const TrialResult result = run({base, head, Trial::Kind::kQuick, 0, {target}});
        if (const Reading* reading = reading_in(result, target.name)) {
          parts.push_back({base, head, *reading});
        } else {
          why = result.summary;
          // If it is the machine that has failed, every version would be built in vain.
          require_reading({gap.base, gap.head, Trial::Kind::kQuick, ++checks_, {target}});
        }
      }
      if (why.empty()) {
        gap = parts[0];
        return parts[1];
      }
      found_.skipped[*middle] = why;
    }
    return std::nullopt;
  }

  // By new processes, as those that led here were chosen for their difference.
  void confirm(Gap& gap, const Reading& target) {
    TrialResult result =
        run({gap.base, gap.head, Trial::Kind::kFinal, gap.attempts++, found_.ends.readings});
    const Reading* reading = reading_in(result, target.name);
    gap.reading = reading != nullptr ? *reading : Reading();
    gap.is_final = gap.has_moved() || gap.attempts >= kMostAttempts;
    if (!gap.has_moved()) return;
    std::erase_if(result.readings, std::not_fn(is_step));
    std::ranges::stable_sort(result.readings, std::greater(),
                             [](auto& each) { return std::abs(each.rise); });
    steps_.insert_or_assign(gap.head, VersionStep{gap.base, gap.head, result});
  }

  void sort_steps() {
    std::set<const Reading*> spent;  // Gains that have undone a slowdown.
    const auto is_undone = [&](size_t version, const Reading& loss) {
      return std::any_of(steps_.upper_bound(version), steps_.end(), [&](const auto& later) {
        const Reading* gain = reading_in(later.second.gate, loss.name);
        return gain != nullptr &&
               std::abs(gain->rise + loss.rise) <=
                   allowed_rest(*reading_in(found_.ends, loss.name)) &&
               spent.insert(gain).second;
      });
    };
    for (const auto& [version, step] : steps_) {
      for (const Reading& each : step.gate.readings) {
        auto& losses = each.rise > 0 && is_undone(version, each) ? found_.undone : found_.culprits;
        auto& kind = each.rise > 0 ? losses : found_.gains;
        if (kind.empty() || kind.back().version != version)
          kind.emplace_back(step).gate.readings.clear();
        kind.back().gate.readings.push_back(each);
      }
    }
  }

  TrialResult run(Trial trial) {
    trial.threshold =
        kLeastStep * std::ranges::min(trial.targets, {}, &Reading::threshold).threshold;
    return trials_.run(trial);
  }

  Reading require_reading(const Trial& trial) {
    const TrialResult result = run(trial);
    if (const Reading* reading = reading_in(result, trial.targets[0].name)) return *reading;
    throw InputError("what ran before no longer does: " + result.summary);
  }

  Trials& trials_;
  Searched found_;
  std::map<size_t, VersionStep> steps_;  // By version.
  int checks_ = 0;
};

}  // namespace

TrialResult result_of(const Trial& trial, const Comparison& comparison) {
  TrialResult result{comparison.conclusion(),
                     comparison.summary(),
                     {},
                     comparison.warnings,
                     comparison.results_folder};
  const auto regressed = [](const Judged& each) {
    return each.fails && each.verdict == Verdict::kSlower;
  };
  // A trace's totals have its parts, and last while kernels come and go.
  const bool has_total = std::ranges::any_of(comparison.benchmarks, [&](const Judged& each) {
    return regressed(each) && each.role != Role::kTracePart;
  });
  for (const Judged& each : comparison.benchmarks) {
    const bool is_wanted = trial.kind == Trial::Kind::kEnds
                               ? regressed(each) && (each.role != Role::kTracePart || !has_total)
                               : std::ranges::count(trial.targets, each.name, &Reading::name) > 0;
    if (const Reason* error = each.reasons.find(why::kError);
        error != nullptr && result.summary == comparison.summary())
      result.summary += "; " + each.name + ": " + error->detail;
    if (!is_wanted ||
        !std::isfinite(each.worsening + each.margin + each.ratio + each.low + each.high))
      continue;
    std::set<std::string> names{each.name, each.listed_in_base, each.listed_in_changed};
    names.erase("");
    if (each.role != Role::kBenchmark || each.reasons.has(why::kDependsOnOrder)) names.clear();
    result.readings.push_back({each.name,
                               {names.begin(), names.end()},
                               each.verdict,
                               each.worsening,
                               each.margin,
                               each.ratio,
                               each.low,
                               each.high,
                               each.threshold,
                               cause_in(comparison, each)});
  }
  return result;
}

Searched search(Trials& trials) { return Search(trials).run(); }

}  // namespace warpwatch
