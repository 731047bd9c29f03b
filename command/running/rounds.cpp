#include "command/running/rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <span>

#include "command/explain/explain.h"
#include "support/files.h"
#include "support/input_error.h"
#include "support/text.h"

namespace warpwatch {
namespace {

constexpr int kFirstRounds = 3;
// The worst suspects are rerun alone first, and each later batch has twice as many.
constexpr size_t kFirstBatch = 16;
constexpr size_t kLargestBatch = size_t{1} << 20;
// The end of the budget is kept for suspects that the other reruns turn up.
constexpr double kReservedShare = 0.25;

// It stands in the way of a PASS, or a few more rounds may well prove it slower.
bool is_suspect(const Judged* each) {
  return each->open || each->fails ||
         each->worsening > std::max(std::log1p(each->threshold), each->margin / 2);
}

bool looks_slower(const Judged* each) {
  return is_suspect(each) || each->worsening > std::log1p(each->threshold);
}

bool depends_on_order(const Judged* each) { return each->reasons.has(why::kDependsOnOrder); }

// A rerun of a few host calls is mostly start-up, and on a busy host most of their noise lies
// within a process. This count gives the least variance for the time, as in two-stage sampling.
int repetitions_for(const std::vector<const Judged*>& subset, const Run& run) {
  constexpr double kStartUpSeconds = 2.3;
  constexpr double kWithinOverBetween = 2.6;  // Of the variances.
  constexpr double kLeastSeconds = 0.15;      // Of a repetition.
  constexpr double kLeastSamples = 3;
  std::set<std::string> host_calls;
  for (const Process& process : run.processes) {
    for (const Measurement& each : process.measurements) {
      if (each.steady_ns > 0 && each.clock == kHostClock) host_calls.insert(each.listed_name());
    }
  }
  double seconds = 0;
  for (const Judged* each : subset) {
    if (!host_calls.contains(each->listed_in_base)) return 1;
    seconds += std::max(kLeastSeconds, kLeastSamples * each->base * 1e-9);
  }
  return std::max(1, static_cast<int>(std::sqrt(kWithinOverBetween * kStartUpSeconds / seconds)));
}

void require_gpu_results(const Run& run, const Pattern& filter) {
  for (const Process& process : run.processes) {
    for (const Measurement& each : process.measurements) {
      if (each.status != Status::kNoGpu || !filter.matches(each.name)) continue;
      throw InputError(fmt::format("cannot gate on {}, whose GPU benchmarks did not run: {}",
                                   run.label, each.message));
    }
  }
}

class Rounds {
 public:
  Rounds(Side& base, Side& head, JudgeOptions judging, const Schedule& schedule)
      : base_(base),
        head_(head),
        judging_(std::move(judging)),
        schedule_(schedule),
        looks_(gate_looks(schedule.most_rounds)) {
    if (schedule.checks_soon && looks_.size() > 1 && looks_[1] > kFirstRounds + 1)
      looks_.insert(looks_.begin() + 1, kFirstRounds + 1);
    judging_.looks = static_cast<int>(looks_.size());
  }

  Comparison run() {
    const Child::Seconds start = schedule_.now();
    while (whole_rounds_ < looks_[0] && can_go_on()) {
      std::string what = "every benchmark";
      if (whole_rounds_ > 0) {
        const auto left = (schedule_.now() - start) / whole_rounds_ * (looks_[0] - whole_rounds_);
        what += fmt::format("; about {:.0f} s to the first check", left.count());
      }
      run_round({}, what);
      require_gpu_results(base_.results(), judging_.filter);
      require_one_load({&base_.results(), &head_.results()});
    }
    Comparison comparison = look();
    first_look_ = schedule_.now();
    for (size_t most = kFirstBatch; can_go_on(); most = std::min(2 * most, kLargestBatch)) {
      std::vector<const Judged*> batch = undecided(comparison);
      std::erase_if(batch, [&](const Judged* each) { return !has_time_for(each); });
      // Spread over all, the budget would leave a small slowdown too few rounds to be proven.
      if (most > kFirstBatch && std::ranges::any_of(batch, looks_slower))
        std::erase_if(batch, std::not_fn(looks_slower));
      if (batch.empty()) break;
      batch.resize(std::min(batch.size(), most));
      run_to_next_look(batch);
      comparison = look();
    }
    explain_ending(comparison);
    return comparison;
  }

 private:
  [[nodiscard]] Comparison look() const {
    return compare(base_.results(), head_.results(), judging_);
  }
  [[nodiscard]] bool has_used(double share_of_budget) const {
    return first_look_ && schedule_.now() - *first_look_ >= share_of_budget * schedule_.budget;
  }
  [[nodiscard]] bool only_reserve_left() const { return has_used(1 - kReservedShare); }
  [[nodiscard]] bool can_go_on() const { return !head_has_failed_ && !base_.is_dead(); }
  [[nodiscard]] bool has_time_for(const Judged* each) const {
    if (!has_used(schedule_.share_of_suspects)) return is_suspect(each) || !only_reserve_left();
    return each->open && !depends_on_order(each) && schedule_.now() < overtime_until_;
  }

  [[nodiscard]] int rounds_of(const Judged& each) const {
    const auto reruns = reruns_.find(each.name);
    return whole_rounds_ + (reruns == reruns_.end() ? 0 : reruns->second);
  }

  // After two checks it looks unchanged, and no large slowdown is possible. It gets only the start
  // of the budget, or it would take most of a gate's time for little.
  [[nodiscard]] bool is_harmless(const Judged& each) const {
    return has_used(schedule_.share_of_harmless) && rounds_of(each) >= 2 * kFirstRounds &&
           !each.fails && each.looks_unchanged && each.worsening <= std::log1p(each.threshold) &&
           each.could_miss <
               1 + judging_.policy.limits_for(each.listed_in_changed).inconclusive_from;
  }

  // Three rounds can all fall on one peak of two-peaked noise, so a change must last a second
  // check.
  [[nodiscard]] bool is_undecided(const Judged& each) const {
    if (each.verdict == Verdict::kAdded) return each.open && !base_.is_recorded();
    if (std::isnan(each.worsening)) return false;
    // A warning is not worth more rounds.
    if (each.role == Role::kStartUp && !judging_.policy.limits.fails_on_rise_of(kStartUpName))
      return false;
    const bool changed = each.verdict == Verdict::kSlower || each.verdict == Verdict::kFaster;
    const auto values = base_.is_recorded()
                            ? each.changed_values.size()
                            : std::min(each.base_values.size(), each.changed_values.size());
    return (each.verdict == Verdict::kUnsure && !is_harmless(each)) || each.open ||
           (changed && values <= kFirstRounds);
  }

  // Those that can run again, worst first.
  [[nodiscard]] std::vector<const Judged*> undecided(const Comparison& comparison) const {
    std::vector<const Judged*> found;
    for (const Judged& each : comparison.benchmarks) {
      if (is_undecided(each) && rounds_of(each) < schedule_.most_rounds &&
          base_.can_rerun(each.listed_in_base) && head_.can_rerun(each.listed_in_changed)) {
        found.push_back(&each);
      }
    }
    std::ranges::stable_sort(found, std::greater(), [](const Judged* each) {
      return std::pair(is_suspect(each), std::isnan(each->worsening) ? INFINITY : each->worsening);
    });
    return found;
  }

  void run_to_next_look(std::vector<const Judged*> batch) {
    std::map<const Judged*, int> goals;
    for (const Judged* each : batch)
      goals[each] = *std::ranges::upper_bound(looks_, rounds_of(*each));
    while (!batch.empty() && can_go_on() &&
           std::ranges::all_of(batch, [&](const Judged* each) { return has_time_for(each); })) {
      // A recorded base ran the whole suite, so only whole rounds are like it. A trace has no other
      // kind.
      const bool for_order = std::ranges::any_of(batch, depends_on_order);
      const bool whole = for_order || !base_.can_select();
      run_round(whole ? std::vector<const Judged*>() : batch,
                fmt::format("{} undecided{}", batch.size(), whole ? ", among all the others" : ""));
      // Such a round can use up the budget, and its new values can leave any benchmark open.
      if (for_order)
        overtime_until_ = schedule_.now() + (schedule_.share_of_suspects - 1) * schedule_.budget;
      std::erase_if(batch, [&](const Judged* each) { return rounds_of(*each) >= goals[each]; });
    }
  }

  void run_round(const std::vector<const Judged*>& subset, const std::string& what) {
    schedule_.announce(fmt::format("Round {}: {}", round_ + 1, what));
    const int repetitions = subset.empty() ? 1 : repetitions_for(subset, base_.results());
    const auto run_side = [&](Side& side, std::string Judged::* listed) {
      std::set<std::string> names;
      for (const Judged* each : subset) names.insert(each->*listed);
      return side.run({{names.begin(), names.end()},
                       {{keys::kGate, gate_},
                        {keys::kRound, fmt::to_string(round_)},
                        {keys::kSubset, fmt::to_string(!subset.empty())}},
                       repetitions});
    };
    // Base, head, head, base: a steady drift then adds the same to both sides.
    const bool base_first = round_ % 2 == 0;
    if (base_first) run_side(base_, &Judged::listed_in_base);
    const bool head_is_sound = run_side(head_, &Judged::listed_in_changed);
    if (!base_first) run_side(base_, &Judged::listed_in_base);
    ++round_;
    if (subset.empty()) ++whole_rounds_;
    for (const Judged* each : subset) ++reruns_[each->name];
    // More rounds would only repeat the crash, unless the policy lets it pass.
    if (!head_is_sound) head_has_failed_ = has_binding_failure();
  }

  [[nodiscard]] bool has_binding_failure() const {
    return std::ranges::any_of(head_.results().processes, [&](const Process& process) {
      return std::ranges::any_of(process.measurements, [&](const Measurement& each) {
        return each.status == Status::kFailed &&
               (each.name == kWholeProgram || (judging_.filter.matches(each.name) &&
                                               !judging_.policy.limits_for(each.name).warn_only));
      });
    });
  }

  void explain_ending(Comparison& comparison) const {
    if (const size_t left = undecided(comparison).size(); left > 0 && only_reserve_left()) {
      const double share = has_used(schedule_.share_of_suspects) ? schedule_.share_of_suspects : 1;
      comparison.reasons.add(why::kBudgetSpent, NAN, share * schedule_.budget.count(),
                             static_cast<double>(left));
    } else if (base_.is_dead()) {
      comparison.reasons.add(why::kBaseStopped);
    } else if (!head_has_failed_ &&
               std::ranges::any_of(comparison.benchmarks, [&](const Judged& each) {
                 return each.open && is_undecided(each);
               })) {
      comparison.reasons.add(why::kRoundsSpent, counted(schedule_.most_rounds, "round"));
    }
    if (const Names lines = head_.unreported(); !lines.empty()) {
      comparison.warnings.push_back(
          fmt::format("{} of the lines that {} lists got no result, first '{}'", lines.size(),
                      head_.results().label, lines[0]));
    }
  }

  Side& base_;
  Side& head_;
  JudgeOptions judging_;
  const Schedule& schedule_;
  std::vector<int> looks_;
  // Only rounds of one gate may be paired.
  std::string gate_ = fmt::format("{:08x}", std::random_device()());
  std::optional<Child::Seconds> first_look_;
  Child::Seconds overtime_until_{};  // For what is open, and can be rerun alone.
  int round_ = 0;
  int whole_rounds_ = 0;
  std::map<std::string, int> reruns_;
  bool head_has_failed_ = false;
};

}  // namespace

Side::Side(const std::string& label, std::unique_ptr<Launcher> launcher,
           const JudgeOptions& judging, std::filesystem::path file)
    : program_(std::make_unique<Program>(label, std::move(launcher), judging.policy)),
      file_(std::move(file)) {
  std::ranges::copy_if(
      program_->launcher().listed, std::back_inserter(selected_),
      [&](const std::string& name) { return !can_select() || judging.filter.matches(name); });
}

bool Side::run(Program::Round round) {
  if (!program_) return true;
  if (round.names.empty() && selected_.size() < launcher().listed.size()) {
    if (selected_.empty()) return true;
    round.names = selected_;
  }
  const size_t before = results().processes.size();
  const bool sound = program_->run(round);
  if (!file_.empty()) replace_file(file_, program_->recording().text());
  const auto added = std::span(results().processes).subspan(before);
  const bool measured = std::ranges::any_of(added, [](const Process& process) {
    return std::ranges::count(process.measurements, Status::kMeasured, &Measurement::status) > 0;
  });
  const bool as_a_whole = std::ranges::any_of(added, &Process::crash);
  silent_rounds_ = as_a_whole && !measured ? silent_rounds_ + 1 : 0;
  return sound;
}

Names Side::unreported() const {
  std::set<std::string> names(selected_.begin(), selected_.end());
  for (const Process& process : results().processes) {
    for (const Measurement& each : process.measurements) names.erase(each.listed_name());
  }
  return {names.begin(), names.end()};
}

std::vector<int> gate_looks(int most_rounds) {
  std::vector<int> looks;
  // Even after the first, so that the order is balanced.
  for (int rounds = kFirstRounds; rounds < most_rounds; rounds = (rounds * 3 / 2 + 2) / 2 * 2)
    looks.push_back(rounds);
  looks.push_back(most_rounds);
  return looks;
}

Comparison run_rounds(Side& base, Side& head, JudgeOptions judging, const Schedule& schedule) {
  return Rounds(base, head, std::move(judging), schedule).run();
}

}  // namespace warpwatch
