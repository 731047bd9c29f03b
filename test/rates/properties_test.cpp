// What holds of any verdict, tried on real recordings that are changed at random.
#include <fmt/format.h>

#include <span>

#include "command/explain/explain.h"
#include "command/fleet/fleet.h"
#include "command/formats/reader.h"
#include "test/rates/recordings.h"

namespace warpwatch::test {
namespace {

class Properties : public ::testing::Test {
 protected:
  bool chance(double probability) { return std::bernoulli_distribution(probability)(engine_); }
  // Evenly in its logarithm.
  double factor_between(double least, double most) {
    return std::exp(std::uniform_real_distribution(std::log(least), std::log(most))(engine_));
  }
  template <class Items>
  const auto& any_of(const Items& items) {
    return items[engine_() % items.size()];
  }

  // A part of the suite, on one machine or two, of which `victim_` is slower.
  Sides slowed_sides() {
    const warpwatch::Run& base = *any_of(long_recordings());
    Sides sides = draw_sides(base, chance(0.7) ? base : any_of(recordings()), engine_);
    std::set<std::string> kept;
    const double share = factor_between(0.003, 0.3);
    for (const Measurement& each : base.processes[0].measurements) {
      if (chance(share)) kept.insert(each.name);
    }
    victim_ = any_of(base.processes[0].measurements).name;
    kept.insert({victim_, "Sgemm/cublas/m:150/n:2/k:256/batch:10000/manual_time"});
    for (warpwatch::Run* side : {&sides.base, &sides.changed}) {
      for (Process& process : side->processes)
        std::erase_if(process.measurements, [&](auto& each) { return !kept.contains(each.name); });
    }
    const double factor = factor_between(1.1, 1.8);
    for (Measurement* each : victims_in(sides.changed)) slow_down(*each, factor);
    return sides;
  }

  std::vector<Measurement*> victims_in(warpwatch::Run& side) const {
    std::vector<Measurement*> found;
    for (Process& process : side.processes) {
      for (Measurement& each : process.measurements) {
        if (each.name == victim_) found.push_back(&each);
      }
    }
    return found;
  }

  [[nodiscard]] bool victim_fails(const Sides& sides, double least_ratio) const {
    const Comparison comparison = compare(sides.base, sides.changed, {});
    return comparison.fails() && comparison.benchmarks[0].name == victim_ &&
           comparison.benchmarks[0].ratio >= least_ratio;
  }

  static bool is_pass(const Sides& sides) {
    return compare(sides.base, sides.changed, {}).conclusion() == Conclusion::kPass;
  }

  // A real trace against itself, with a few rows slower or faster.
  Sides changed_trace() {
    static const warpwatch::Run trace = read_run(source("examples/h100/llama-cudnn-9.19.json"));
    Sides sides{trace, trace};
    std::map<std::string, double> factors;
    for (const Measurement& each : trace.processes[0].measurements)
      factors[each.name] = chance(0.1) ? factor_between(0.7, 2) : 1;
    for (Process& process : sides.changed.processes) {
      for (Measurement& each : std::span(process.measurements).subspan(1)) {
        process.measurements[0].value += each.value * (factors[each.name] - 1);
        each.value *= factors[each.name];
      }
    }
    return sides;
  }

  std::mt19937 engine_{1};
  std::string victim_;
};

TEST_F(Properties, AFailByTwiceTheThresholdStaysNoPassWhenValuesGetWorse) {
  int failing = 0;
  for (int trial = 0; trial < trials(300); ++trial) {
    const Sides sides = slowed_sides();
    if (!victim_fails(sides, 1.1)) continue;
    ++failing;
    for (const double most : {1.1, 1.3, 2.0, 100.0}) {
      Sides worse = sides;
      const bool others_too = chance(0.5);
      for (Measurement* each : victims_in(worse.changed)) {
        const double factor = chance(0.4) ? factor_between(1, most) : 1;
        if (others_too) slow_down(*each, factor);
        if (!others_too) each->value *= factor;
      }
      EXPECT_FALSE(is_pass(worse)) << victim_ << " in trial " << trial << ", up to " << most;
    }
  }
  EXPECT_GT(failing, trials(300) / 2);
}

TEST_F(Properties, LostEvidenceNeverTurnsAFailIntoAPass) {
  int failing = 0;
  for (int trial = 0; trial < trials(200); ++trial) {
    Sides sides = slowed_sides();
    if (!victim_fails(sides, 1)) continue;
    ++failing;
    const double share = factor_between(0.1, 1);
    for (warpwatch::Run* side : {&sides.base, &sides.changed}) {
      const auto kind = engine_() % 4;
      for (Measurement* each : victims_in(*side)) {
        if (kind == 0 && chance(share)) *each = {.name = victim_, .status = Status::kFailed};
      }
      for (Process& process : side->processes) {
        if (kind != 1 || !chance(share)) continue;
        process.finished = false;
        std::erase_if(process.measurements, [&](auto& each) { return each.name == victim_; });
      }
      if (kind == 2) {
        side->processes.resize(1 + engine_() % (kSide - 1));
        side->damaged = {"file"};
      }
    }
    // One that fails in every process of the base is a known error, which a change may mend.
    if (std::ranges::count(victims_in(sides.base), Status::kFailed, &Measurement::status) == kSide)
      continue;
    EXPECT_FALSE(is_pass(sides)) << victim_ << " in trial " << trial;
  }
  EXPECT_GT(failing, trials(200) / 2);
}

TEST_F(Properties, ATraceThatLostRecordsNeverPasses) {
  for (int trial = 0; trial < trials(40); ++trial) {
    Sides sides = changed_trace();
    Process& process = (chance(0.5) ? sides.base : sides.changed).processes[engine_() % kSide];
    process.finished = chance(0.5);
    process.lost_records = process.finished;
    const double left = factor_between(0.1, 1);
    for (Measurement& each : process.measurements) each.value *= left;
    EXPECT_FALSE(is_pass(sides)) << "trial " << trial;
  }
}

TEST_F(Properties, RenamingKernelsDoesNotChangeWhetherATraceFails) {
  std::set<bool> outcomes;
  for (int trial = 0; trial < trials(100); ++trial) {
    Sides sides = changed_trace();
    const bool fails = compare(sides.base, sides.changed, {}).fails();
    outcomes.insert(fails);
    std::set<std::string> renamed;
    const double share = factor_between(0.1, 2);
    for (const Measurement& each : sides.changed.processes[0].measurements) {
      if (each.name.starts_with("Trace/kernel/") && chance(std::min(share, 1.0)))
        renamed.insert(each.name);
    }
    for (Process& process : sides.changed.processes) {
      for (Measurement& each : process.measurements) {
        if (!renamed.contains(each.name)) continue;
        each.name += "_v2";
        for (KernelLaunch& kernel : each.kernels) kernel.name += "_v2";
      }
    }
    EXPECT_EQ(compare(sides.base, sides.changed, {}).fails(), fails) << "trial " << trial;
  }
  EXPECT_EQ(outcomes.size(), 2);
}

// Of a rollout. In one folder, nothing shows that all the cards are slow.
TEST_F(Properties, MoreSlowCardsNeverMakeAFleetsResultBetter) {
  const auto& processes = long_recordings().front()->processes;
  for (int trial = 0; trial < trials(6); ++trial) {
    const size_t size = 2 + engine_() % 7;
    const double factor = factor_between(1.15, 3);
    std::map<std::string, Process> files;
    const auto record = [&](size_t card, const std::string& file) {
      files[file].context[keys::kGpuUuid] = fmt::to_string(card);
      CardRecord made = reduce_to_card({files[file]});
      made.file = file;
      return made;
    };
    std::array<FleetRecords, 2> sides;
    for (size_t i = 0; i < 2 * size; ++i) {
      files[fmt::to_string(i)] = any_of(processes);
      sides.at(i / size).cards.push_back(record(i % size, fmt::to_string(i)));
    }
    const auto read_card = [&](const CardRecord& card) {
      return warpwatch::Run{card.file, {files[card.file]}};
    };
    for (size_t card = 0; card < size; ++card) {
      const std::string file = sides[1].cards[card].file;
      for (Measurement& each : files[file].measurements) slow_down(each, factor);
      sides[1].cards[card] = record(card, file);
      EXPECT_EQ(judge_fleet(sides[0], sides[1], {}, read_card).conclusion(), Conclusion::kFail)
          << card + 1 << " of " << size << " cards at " << factor;
    }
  }
}

}  // namespace
}  // namespace warpwatch::test
