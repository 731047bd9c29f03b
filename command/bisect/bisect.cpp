#include "command/bisect/bisect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command/bisect/journal.h"
#include "command/explain/wording.h"
#include "support/regex_syntax.h"
#include "support/text.h"

namespace warpwatch {
namespace {

// The same for trials that measure the same.
std::string name_of(const Trial& trial) {
  constexpr std::array kKinds{"ends", "quick", "full", "final"};
  std::string targets;
  for (const Reading& each : trial.targets) targets += each.name + '\n';
  return fmt::format("{}-{}-{}{}-{}", trial.base, trial.head,
                     kKinds.at(static_cast<size_t>(trial.kind)), trial.attempt,
                     short_hash(targets));
}

class Gates final : public Trials {
 public:
  Gates(Versions& versions, GateOptions options, Journal& journal)
      : versions_(versions), options_(std::move(options)), journal_(journal) {}

  [[nodiscard]] size_t versions() const override { return versions_.all.size(); }

  std::string build(size_t version) override {
    if (const auto known = journal_.build(version)) return *known;
    std::string why;
    try {
      versions_.build(version);
    } catch (const BuildFailed& error) {
      why = error.what();
      // The user will mend what an end lacks, and try again.
      if (version == 0 || version == versions() - 1) return why;
      fmt::print(stderr, "Skipping it: {}\n", printable(why));
    }
    journal_.add_build(version, why);
    return why;
  }

  TrialResult run(const Trial& trial) override {
    if (const auto known = journal_.gate(name_of(trial))) return *known;
    fmt::print(stderr, "Gating {} against {}, {} apart\n", printable(versions_.label(trial.head)),
               printable(versions_.label(trial.base)), trial.head - trial.base);
    GateOptions options = options_for(trial, options_);
    options.results /= name_of(trial);
    TrialResult result;
    try {
      result = result_of(trial, versions_.gate(trial.base, trial.head, options));
    } catch (const InputError& error) {
      if (trial.kind == Trial::Kind::kEnds) throw;
      result.summary = error.what();
    }
    const bool is_one = result.readings.size() == 1 && trial.kind != Trial::Kind::kEnds;
    fmt::print(stderr, "  {}\n",
               is_one ? fmt::format("{}, {}", name_of(result.readings[0].verdict),
                                    format_change(result.readings[0].ratio))
                      : printable(result.summary));
    // What went wrong may not do so again.
    if (!result.readings.empty()) journal_.add_gate(name_of(trial), result);
    return result;
  }

 private:
  Versions& versions_;
  GateOptions options_;
  Journal& journal_;
};

}  // namespace

Conclusion Bisection::conclusion() const {
  if (!culprits.empty()) return Conclusion::kFail;
  return ends.conclusion == Conclusion::kPass ? Conclusion::kPass : Conclusion::kInconclusive;
}

std::string Bisection::summary() const {
  const char* noun = are_commits ? "commit" : "environment";
  if (conclusion() == Conclusion::kPass)
    return fmt::format("{}; the last {} is no slower than the first", ends.summary, noun);
  if (ends.readings.empty())
    return "INCONCLUSIVE: there is no proven slowdown to look for; the gate of the ends gave " +
           ends.summary;
  if (culprits.empty())
    return fmt::format(
        "INCONCLUSIVE: the last {0} is slower, but no one {0} can be shown to have done it", noun);
  return fmt::format("FAIL: {} among {}{}", counted(culprits.size(), "culprit"),
                     counted(versions.size() - 1, noun),
                     rest.empty() ? ", for the whole change" : "");
}

GateOptions options_for(const Trial& trial, GateOptions options) {
  // More would not fit in an expression.
  constexpr size_t kMostFilterBytes = 50'000;
  options.digs_deeper = trial.kind == Trial::Kind::kFinal;
  if (trial.attempt > 0) options.schedule.share_of_harmless = 0.5;
  if (trial.kind == Trial::Kind::kEnds) return options;
  options.schedule.announce = Schedule().announce;
  if (trial.kind == Trial::Kind::kQuick)
    options.schedule.most_rounds = gate_looks(options.schedule.most_rounds)[0];
  options.judging.policy = {{.threshold = trial.threshold}};
  Names names;
  for (const Reading& each : trial.targets) {
    if (each.names.empty()) return options;
    std::ranges::transform(each.names, std::back_inserter(names), escape_pattern);
  }
  const std::string filter = fmt::format("^({})$", fmt::join(names, "|"));
  if (filter.size() < kMostFilterBytes) options.judging.filter = Pattern(filter);
  return options;
}

Bisection bisect(Versions& versions, GateOptions options, const std::string& identity) {
  Bisection result{{}, versions.all, {}, versions.are_commits};
  for (size_t version = 0; version < versions.all.size(); ++version)
    result.labels.push_back(versions.label(version));
  const std::string name =
      "bisect-" + short_hash(fmt::format("{}{}", identity, fmt::join(result.labels, "\n")));
  if (options.results.empty()) options.results = versions.folder / "results" / name;
  result.results_folder = options.results;
  Journal journal(versions.folder / (name + ".json"));
  if (journal.gates() > 0)
    fmt::print(stderr, "Resuming after {}\n", counted(journal.gates(), "gate"));
  Gates gates(versions, std::move(options), journal);
  try {
    static_cast<Searched&>(result) = search(gates);
  } catch (...) {
    if (journal.gates() > 0) fmt::print(stderr, "The same command goes on from here\n");
    throw;
  }
  journal.finish();
  versions.clean_up();

  result.warnings = result.ends.warnings;
  if (versions.starts_aside && !result.culprits.empty() && result.culprits[0].before == 0) {
    const Reading& worst = result.culprits[0].gate.readings[0];
    result.warnings.push_back(fmt::format(
        "{} is on another branch, and {} already differs from it by {} at {}", result.labels[0],
        worst.name, format_change(worst.ratio), result.labels[result.culprits[0].version]));
    result.rest[worst.name] = worst.ratio;
    result.culprits.erase(result.culprits.begin());
  }
  return result;
}

}  // namespace warpwatch
