// How often a bisection is wrong, and how many builds it takes.
#include <fmt/format.h>

#include "command/bisect/bisect.h"
#include "test/command/fake_program.h"
#include "test/rates/recordings.h"

namespace warpwatch::test {
namespace {

// 256 commits of a suite of a few recorded benchmarks. The steps are in the first of them.
class RecordedCommits final : public Trials {
 public:
  std::map<size_t, double> steps;
  std::set<size_t> broken, built;
  size_t processes = 0;
  int wrong_gate = -1;  // So many gates from now, one sees the steps on the other side of its head.

  RecordedCommits(const std::vector<Aligned>& benchmarks, std::mt19937& engine) : engine_(engine) {
    while (names_.size() < 8) {
      const auto& [name, series] = benchmarks[engine() % benchmarks.size()];
      const bool is_eligible = series[0].is(Status::kMeasured) &&
                               (!names_.empty() || is_on_device(*series[0].representative));
      if (is_eligible && recorded_.emplace(name, series.data()).second) names_.push_back(name);
    }
  }

  [[nodiscard]] size_t versions() const override { return 257; }

  std::string build(size_t version) override {
    built.insert(version);
    return broken.contains(version) ? "broken" : "";
  }

  TrialResult run(const Trial& trial) override {
    const GateOptions options = options_for(
        trial,
        {.judging = {{{.threshold = 0.02}}}, .schedule = {.most_rounds = kRoundsOfBisection}});
    size_t head = trial.head;
    if (wrong_gate-- == 0)
      head = factor_at(head) == factor_at(trial.base) ? versions() - 1 : trial.base;
    const size_t base = head > trial.head ? 0 : trial.base;
    return result_of(
        trial, fake_gate(script_of(base), script_of(head), options.judging, options.schedule));
  }

 private:
  [[nodiscard]] double factor_at(size_t version) const {
    double factor = 1;
    for (const auto& [from, step] : steps) factor *= version >= from ? step : 1;
    return factor;
  }

  FakeScript script_of(size_t version) {
    return {names_, [this, factor = factor_at(version)](const std::string& name, size_t position) {
              const auto& all = recorded_.at(name)->measurements;
              Measurement measured = *all[engine_() % all.size()];
              if (name == names_[0]) slow_down(measured, factor);
              if (position == 0) ++processes;
              return measured;
            }};
  }

  std::mt19937& engine_;
  Names names_;
  std::map<std::string, const Series*> recorded_;
};

// Returns the mean number of builds, the two ends among them.
double bisect_recordings(const std::string& what, double least_percent,
                         const std::function<void(RecordedCommits&, std::mt19937&)>& prepare) {
  std::mt19937 engine(1);
  Rate right(what);
  double builds = 0;
  double processes = 0;
  const int each_recording = trials(200);  // With fewer, two misses by chance would be 1%.
  const auto count = static_cast<double>(each_recording * long_recordings().size());
  for (const warpwatch::Run* recording : long_recordings()) {
    const std::vector<Aligned> benchmarks = align({recording});
    for (int trial = 0; trial < each_recording; ++trial) {
      RecordedCommits commits(benchmarks, engine);
      prepare(commits, engine);
      right.add(std::ranges::equal(search(commits).culprits, commits.steps, {},
                                   &VersionStep::version,
                                   [](const auto& step) { return step.first; }));
      builds += static_cast<double>(commits.built.size()) / count;
      processes += static_cast<double>(commits.processes) / count;
    }
  }
  fmt::print("{:.1f} builds and {:.0f} processes on average, and ", builds, processes);
  EXPECT_GE(right.percent(), least_percent);
  return builds;
}

size_t any_commit(std::mt19937& engine) { return 1 + engine() % 256; }

TEST(Rates, ABisectionFindsAStepOfThreePercent) {
  EXPECT_LE(bisect_recordings(
                "a step of 3% is found", 99,
                [](auto& commits, auto& engine) { commits.steps[any_commit(engine)] = 1.03; }),
            12);
}

TEST(Rates, ABisectionOfAnUnchangedRangeBlamesNobody) {
  bisect_recordings("an unchanged range blames nobody", 99,
                    [](auto& /*commits*/, auto& /*engine*/) {});
}

TEST(Rates, ABisectionFindsTwoStepsAmongBrokenCommits) {
  bisect_recordings("two steps of 4% are found, with a tenth of the commits broken", 95,
                    [](auto& commits, auto& engine) {
                      while (commits.steps.size() < 2) commits.steps[any_commit(engine)] = 1.04;
                      while (commits.broken.size() < 25) {
                        if (const size_t commit = any_commit(engine);
                            commit < 256 && !commits.steps.contains(commit))
                          commits.broken.insert(commit);
                      }
                    });
}

TEST(Rates, ABisectionOutlivesAWrongReading) {
  EXPECT_LE(bisect_recordings("a step of 10% is found, though one gate is wrong", 99,
                              [](auto& commits, auto& engine) {
                                commits.steps[any_commit(engine)] = 1.1;
                                commits.wrong_gate = 1 + static_cast<int>(engine() % 16);
                              }),
            12);
}

}  // namespace
}  // namespace warpwatch::test
