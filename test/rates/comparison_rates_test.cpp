// How often compare and gate are wrong.
#include <fmt/format.h>

#include "command/explain/explain.h"
#include "command/explain/wording.h"
#include "test/command/fake_program.h"
#include "test/rates/recordings.h"

namespace warpwatch::test {
namespace {

struct Rows {
  const char* name;
  bool (*has)(const Measurement&);
};
constexpr Rows kOnDevice{"the device", is_on_device};
constexpr Rows kOnHost{"the host", [](const Measurement& row) { return !is_on_device(row); }};
constexpr Rows kInChildren{"the process clock",
                           [](const Measurement& row) { return row.clock == "process"; }};

// WARPWATCH_ALARMS shows the benchmarks that were in the way.
bool passes(const Comparison& comparison) {
  for (const Judged& each : comparison.benchmarks) {
    if (std::getenv("WARPWATCH_ALARMS") == nullptr || !(each.fails || each.open)) continue;
    std::string codes;
    for (const Reason& reason : each.reasons) codes += fmt::format(" {}", reason.code->name);
    fmt::print("alarm: {}{}\n", each.name, codes);
  }
  return comparison.conclusion() == Conclusion::kPass;
}

bool passes(const Sides& sides) { return passes(compare(sides.base, sides.changed, {})); }

// A tenth of them at once. They do not help each other, as no estimate enters another's test.
void find_slowed(Sides sides, Rows rows, double factor, double threshold, std::mt19937& engine,
                 Rate& found) {
  std::set<std::string> slowed;
  for (const auto& [name, series] : align({&sides.base, &sides.changed})) {
    if (series[0].is(Status::kMeasured) && series[1].is(Status::kMeasured) &&
        rows.has(*series[0].representative) && engine() % 10 == 0)
      slowed.insert(name);
  }
  for (Process& process : sides.changed.processes) {
    for (Measurement& each : process.measurements) {
      if (slowed.contains(each.name)) slow_down(each, factor);
    }
  }
  for (const Judged& each :
       compare(sides.base, sides.changed, {{{.threshold = threshold}}}).benchmarks) {
    if (slowed.contains(each.name)) found.add(each.verdict == Verdict::kSlower);
  }
}

double percent_found(Rows rows, double factor, double threshold,
                     const std::vector<const warpwatch::Run*>& runs = long_recordings(),
                     int draws = 20) {
  std::mt19937 engine(1);
  Rate found(fmt::format("{} on {} at a threshold of {:g}% is found", format_change(factor),
                         rows.name, 100 * threshold));
  for (const warpwatch::Run* each : runs) {
    for (int trial = 0; trial < trials(draws); ++trial)
      find_slowed(draw_sides(*each, *each, engine), rows, factor, threshold, engine, found);
  }
  return found.percent();
}

TEST(Rates, UnchangedCodePassesOnOneMachine) {
  std::mt19937 engine(1);
  for (const warpwatch::Run* each : long_recordings()) {
    Rate alarms(each->label + ", unchanged, is no PASS");
    for (int trial = 0; trial < trials(100); ++trial)
      alarms.add(!passes(draw_sides(*each, *each, engine)));
    EXPECT_LE(alarms.percent(), 2);
  }
}

// Unlike a random draw, this has the machine's drift between the sides.
TEST(Rates, UnchangedCodePassesOneSideAfterTheOther) {
  Rate alarms("unchanged, five processes in a row a side, is no PASS");
  for (const warpwatch::Run* each : long_recordings()) {
    const auto side = [&](size_t first) {
      const auto start = each->processes.begin() + static_cast<ptrdiff_t>(first);
      return warpwatch::Run{"side", {start, start + kSide}};
    };
    for (size_t later = kSide; later + kSide <= each->processes.size(); ++later) {
      for (size_t earlier = 0; earlier + kSide <= later; ++earlier) {
        alarms.add(!passes({side(earlier), side(later)}));
        alarms.add(!passes({side(later), side(earlier)}));
      }
    }
  }
  EXPECT_LE(alarms.percent(), 2);
}

TEST(Rates, UnchangedCodePassesBetweenTwoMachines) {
  std::mt19937 engine(1);
  Rate alarms("unchanged, between two machines, is no PASS");
  Rate on_device("+10% on the device, between two machines, is found");
  Rate on_host("+50% on the host, between two machines, is found");
  for (const warpwatch::Run& one : recordings()) {
    for (const warpwatch::Run& other : recordings()) {
      for (int trial = 0; trial < trials(20) && &one != &other; ++trial) {
        Sides sides = draw_sides(one, other, engine);
        // The tuned kernels were rewritten between the recordings.
        for (Process& process : sides.changed.processes)
          std::erase_if(process.measurements,
                        [](auto& row) { return row.parts.variant == "tuned"; });
        alarms.add(!passes(sides));
        if (trial % 4 == 0) find_slowed(sides, kOnDevice, 1.1, 0.05, engine, on_device);
        if (trial % 4 == 1) find_slowed(sides, kOnHost, 1.5, 0.05, engine, on_host);
      }
    }
  }
  EXPECT_LE(alarms.percent(), 2);
}

TEST(Rates, SlowdownsOnTheDeviceAreFound) {
  EXPECT_GE(percent_found(kOnDevice, 1.1, 0.05), 98);
  EXPECT_GE(percent_found(kOnDevice, 1.03, 0.02), 85);
}

TEST(Rates, SlowdownsOnTheHostAreFound) {
  EXPECT_GE(percent_found(kOnHost, 1.1, 0.05), 15);
  EXPECT_GE(percent_found(kOnHost, 1.5, 0.05), 70);
}

TEST(Rates, SteadyTimesFindSlowdownsOnTheHostAndPassUnchangedCode) {
  std::mt19937 engine(1);
  for (const warpwatch::Run& each : steady_recordings()) {
    Rate alarms(each.label + ", unchanged, is no PASS");
    for (int trial = 0; trial < trials(100); ++trial)
      alarms.add(!passes(draw_sides(each, each, engine)));
    EXPECT_LE(alarms.percent(), 2);
    EXPECT_GE(percent_found(kOnHost, 1.5, 0.05, {&each}, 200), 90);
    EXPECT_GE(percent_found(kOnHost, 1.2, 0.05, {&each}, 200), 70);
    if (std::ranges::none_of(each.processes[0].measurements, kInChildren.has)) continue;
    // These have no target of their own, and are printed for the manual.
    for (const double factor : {1.5, 1.2}) percent_found(kInChildren, factor, 0.05, {&each}, 200);
  }
}

TEST(Rates, ACardThatSlowsWithItsProbesFails) {
  std::mt19937 engine(1);
  Rate failed("a whole card that is 10% to 100% slower, probes and all, fails");
  for (const warpwatch::Run* recording : long_recordings()) {
    for (int trial = 0; trial < trials(10); ++trial) {
      auto [base, changed] = draw_sides(*recording, *recording, engine);
      const double factor = std::uniform_real_distribution(1.1, 2.0)(engine);
      for (Process& process : changed.processes) {
        for (auto& [key, value] : process.context) {
          if (key.starts_with("probe_card_")) value = fmt::to_string(std::stod(value) * factor);
        }
        for (Measurement& each : process.measurements) {
          if (!each.kernels.empty()) slow_down(each, factor);
        }
      }
      failed.add(compare(base, changed, {}).fails());
    }
  }
  EXPECT_EQ(failed.percent(), 100);
}

// Each value is drawn afresh from the recorded ones, as a gate can take more than there are.
Comparison replay_gate(const std::vector<Aligned>& benchmarks, double factor, std::mt19937& engine,
                       FakeScript costs) {
  Names names;
  std::map<std::string, const Series*> recorded;
  for (const auto& [name, series] : benchmarks) {
    if (!series[0].is(Status::kMeasured)) continue;
    names.push_back(name);
    recorded[name] = series.data();
  }
  const auto script = [&](const std::string& slowed) {
    costs.names = names;
    costs.measure = [&, slowed](const std::string& name, size_t /*position*/) {
      const auto& all = recorded.at(name)->measurements;
      Measurement measured = *all[engine() % all.size()];
      if (name == slowed) slow_down(measured, factor);
      return measured;
    };
    return costs;
  };
  return fake_gate(script(""), script(names[engine() % names.size()]));
}

TEST(Rates, AGatePassesUnchangedCodeAndNeverTwiceTheTime) {
  // As in the whole suite.
  const FakeScript costs{.to_start = Child::Seconds(2), .to_measure = Child::Seconds(0.15)};
  std::mt19937 engine(1);
  Rate alarms("a gate of unchanged code is no PASS");
  Rate passed("a gate with one benchmark at twice the time passes");
  for (const warpwatch::Run* each : long_recordings()) {
    const std::vector<Aligned> benchmarks = align({each});
    for (int trial = 0; trial < trials(20); ++trial) {
      alarms.add(!passes(replay_gate(benchmarks, 1, engine, costs)));
      if (trial % 2 == 0)
        passed.add(replay_gate(benchmarks, 2, engine, costs).conclusion() == Conclusion::kPass);
    }
  }
  EXPECT_LE(alarms.percent(), 5);
  EXPECT_EQ(passed.percent(), 0);
}

TEST(Rates, AGateFindsATenthOnTheHost) {
  // As in real gates on a busy H200 machine. With their first visits, a run starts six processes.
  const FakeScript costs{.to_start = Child::Seconds(4.3), .to_measure = Child::Seconds(0.16)};
  std::mt19937 engine(1);
  for (const warpwatch::Run& each : steady_recordings()) {
    std::vector<Aligned> benchmarks = align({&each});
    std::erase_if(benchmarks, [](const Aligned& benchmark) {
      return !std::set<std::string>{"Api", "Alloc", "Bfgs"}.contains(
          benchmark.example().parts.family);
    });
    Rate failed(each.label + ": a gate of Api, Alloc and Bfgs with one benchmark at +10% fails");
    for (int trial = 0; trial < trials(50); ++trial)
      failed.add(replay_gate(benchmarks, 1.1, engine, costs).fails());
    EXPECT_GE(failed.percent(), 90);
  }
}

}  // namespace
}  // namespace warpwatch::test
