#include "command/compare/machines.h"

#include "test/command/runs.h"

namespace warpwatch::test {
namespace {

using ::testing::Contains;
using Times = std::map<std::string, double>;

const Times kTimes{{"Api/launch", 4e3}, {"Api/attribute", 60}, {"Copy/pageable", 5e6},
                   {"Sgemm/host", 2e6}, {"Bfgs/host", 2e4},    {"Sgemm/device", 5e5}};

// Every time on the host is `host` times as long, and some by the factors given.
warpwatch::Run machine(double host, const Times& factors, Context context) {
  std::map<std::string, std::vector<double>> values;
  for (const auto& [name, time] : kTimes) {
    const auto factor = factors.find(name);
    values[name].assign(5, time * (name == "Sgemm/device" ? 1 : host) *
                               (factor == factors.end() ? 1 : factor->second));
  }
  auto made = run_of(values);
  context.emplace(keys::kResultsFormat, "1");
  for (Process& process : made.processes) {
    process.context = context;
    for (Measurement& each : process.measurements) {
      each.timing = each.name == "Sgemm/device" ? Timing::kDevice : Timing::kHost;
      if (each.name == "Copy/pageable") each.bytes = 64e6;
    }
  }
  return made;
}

// Each speed is that of another machine.
Context probes(int cpu, int memory = 100) {
  return {{keys::kCpuModel, std::to_string(cpu) + "/" + std::to_string(memory)},
          {keys::kProbeHostCpu, std::to_string(cpu)},
          {keys::kProbeHostMemory, std::to_string(memory)}};
}

TEST(Machines, ASlowerHostIsSaidOnceAndOnlyWhatGoesBeyondItFails) {
  const auto base = machine(1, {}, probes(100));
  const Comparison passed = compare(base, machine(1.17, {}, probes(117)), {});
  EXPECT_EQ(passed.summary(), "PASS: 5 unsure, 1 same");
  EXPECT_THAT(caveats_of(passed), Contains(HasSubstr("The host was 17% slower")).Times(1));
  EXPECT_THAT(passed.environment, ::testing::SizeIs(1));
  EXPECT_EQ(
      compare(base, machine(1.17, {{"Api/launch", 1.5}, {"Sgemm/device", 1.1}}, probes(117)), {})
          .summary(),
      "FAIL: 2 slower, 4 unsure");
  EXPECT_EQ(compare(base, machine(1.17, {}, probes(100)), {}).count(Verdict::kSlower), 5);
}

TEST(Machines, TheSameMachineIsNeverExcusedByItsProbes) {
  const auto on_card = [](int cpu) {
    Context context = probes(cpu);
    context[keys::kCpuModel] = "one";
    context[keys::kHostName] = "container " + std::to_string(cpu);
    context[keys::kGpuUuid] = "GPU-1";
    return context;
  };
  const Comparison comparison =
      compare(machine(1, {}, on_card(100)), machine(1.17, {}, on_card(117)), {});
  EXPECT_EQ(comparison.summary(), "FAIL: 5 slower, 1 same");
  EXPECT_THAT(caveats_of(comparison), Contains(HasSubstr("17% slower; on the same machine")));
}

TEST(Machines, AnotherCardThatIsMuchSlowerIsNoPass) {
  const auto card = [](const char* uuid, double factor) {
    Context context = probes(100);
    context[keys::kGpuUuid] = uuid;
    context[keys::kProbeCardMemory] = std::to_string(factor);
    return machine(1, {{"Sgemm/device", factor}}, context);
  };
  EXPECT_EQ(compare(card("a", 1), card("b", 1.04), {}).conclusion(), Conclusion::kPass);
  EXPECT_EQ(compare(card("a", 1), card("b", 2), {}).conclusion(), Conclusion::kInconclusive);
  EXPECT_EQ(compare(card("a", 1), card("a", 2), {}).conclusion(), Conclusion::kFail);
}

TEST(Machines, AFasterHostOfAnotherModelExcusesNoShortCallThatGotSlower) {
  const auto other = [](int cpu, const char* model) {
    Context context = probes(cpu);
    context[keys::kCpuModel] = model;
    return context;
  };
  const auto verdict = [&](int cpu) {
    return find(compare(machine(1, {}, other(100, "old")),
                        machine(1, {{"Api/launch", 1.12}}, other(cpu, "new")), {}),
                "Api/launch")
        .verdict;
  };
  EXPECT_NE(verdict(100), Verdict::kSlower);
  EXPECT_EQ(verdict(85), Verdict::kSlower);
}

TEST(Machines, SlowerMemoryExcusesOnlyCallsThatMoveManyBytes) {
  const Comparison comparison =
      compare(machine(1, {}, probes(100)),
              machine(1, {{"Copy/pageable", 1.9}, {"Api/launch", 1.5}, {"Sgemm/host", 1.5}},
                      probes(100, 200)),
              {});
  EXPECT_EQ(find(comparison, "Copy/pageable").verdict, Verdict::kUnsure);
  EXPECT_GT(find(comparison, "Copy/pageable").could_miss, 1.9);
  EXPECT_EQ(find(comparison, "Api/launch").verdict, Verdict::kSlower);
  EXPECT_EQ(find(comparison, "Sgemm/host").verdict, Verdict::kSlower);
}

TEST(Machines, WithoutProbesTheHostVariantsOfTheSameProgramServe) {
  const auto base = machine(1, {}, {});
  EXPECT_EQ(compare(base, machine(1.17, {}, {}), {}).summary(), "PASS: 5 unsure, 1 same");
  EXPECT_EQ(compare(base, machine(1.17, {{"Api/launch", 1.5}}, {}), {}).summary(),
            "FAIL: 1 slower, 4 unsure, 1 same");
  EXPECT_TRUE(compare(base, machine(1.17, {}, {{keys::kExecutable, "another"}}), {}).fails());
  EXPECT_TRUE(compare(base, machine(1, {{"Sgemm/host", 1.3}}, {}), {}).fails());
}

}  // namespace
}  // namespace warpwatch::test
