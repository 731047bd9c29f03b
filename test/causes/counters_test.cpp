#include <fmt/format.h>

#include "command/running/profiler.h"
#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

constexpr const char* kConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
constexpr const char* kSharedAccesses = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum";
constexpr const char* kExecuted = "smsp__inst_executed.sum";
constexpr const char* kThreadsExecuted = "smsp__thread_inst_executed_pred_on.sum";
constexpr const char* kLoadedSectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";

// Of 100 multiprocessors with 50 warps each.
GpuCounters counted_for(double cycles, GpuCounters moved = {}) {
  moved.insert({{"sm__cycles_elapsed.max", cycles},
                {"sm__cycles_elapsed.sum", 100 * cycles},
                {"sm__warps_active.sum", 5000 * cycles},
                {kExecuted, 1e6},
                {kSharedAccesses, 1e5},
                {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 1e5},
                {kLoadedSectors, 4e5},
                {"dram__bytes.sum", 1 << 20},
                {"lts__t_requests_op_red.sum", 1000}});
  moved.emplace(kThreadsExecuted, 32 * moved[kExecuted]);
  return moved;
}

KernelLaunch counted_kernel() {
  KernelLaunch kernel{.name = "tile",
                      .grid = {8, 1, 1},
                      .block = {256, 1, 1},
                      .registers = 32,
                      .shared_bytes = 0,
                      .local_bytes = 0};
  kernel.instructions.of(Instruction::kAll) = 100;
  return kernel;
}

std::vector<std::string> weighed(const GpuCounters& moved,
                                 const KernelLaunch& after = counted_kernel(),
                                 double cycles = 2e4) {
  return weighed_changes(counted_kernel(), after, counted_for(1e4), counted_for(cycles, moved));
}

TEST(Counters, EachThatMovesWithTheTimeHasItsWords) {
  for (const auto& [moved, words] : std::vector<std::pair<GpuCounters, const char*>>{
           {{{kLoadedSectors, 32e5}}, "uncoalesced: a request touches 32 sectors, from 4"},
           {{{kConflicts, 1e6}, {kSharedAccesses, 11e5}},
            "bank conflicts in shared memory went from 0 to 1,000,000"},
           {{{kExecuted, 4e6}, {kThreadsExecuted, 32e6}},
            "diverge: an instruction has 8 active threads, from 32"},
           {{{"lts__d_atomic_input_cycles_active.max", 5000}},
            "atomics contend for fewer addresses"},
           {{{"dram__bytes.sum", 8 << 20},
             {"dram__throughput.avg.pct_of_peak_sustained_elapsed", 60}},
            "8.00 MiB, from 1.00 MiB"},
           {{{kExecuted, 4e6}}, "more instructions: 4 times as many"},
           {{{"sm__warps_active.sum", 5e7}},
            "occupancy fell from 50 warps on a multiprocessor to 25"}})
    EXPECT_THAT(weighed(moved), ElementsAre(HasSubstr(words)));
}

TEST(Counters, WhatCannotAccountForTheTimeIsNotSaid) {
  KernelLaunch after = counted_kernel();
  after.local_bytes = 16;
  after.instructions.of(Instruction::kBarrier) = 1;
  after.instructions.of(Instruction::kFp64) = 8;
  EXPECT_THAT(weighed({{kLoadedSectors, 32e5}, {kConflicts, 5000}, {kSharedAccesses, 2e5}}, after),
              ElementsAre(HasSubstr("uncoalesced")));
  EXPECT_THAT(
      weighed({{"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", 2e6}, {kExecuted, 2e6}}, after),
      ElementsAre(HasSubstr("local memory")));
  EXPECT_THAT(weighed({{kLoadedSectors, 32e5}}, after, 1e4), ElementsAre());
  EXPECT_THAT(weighed_changes(after, after, {}, counted_for(2e4)), ElementsAre());
}

// With stand-ins for a program and for Nsight Compute, which does what NCU says.
class GateWithCounters : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    for (const int slow : {0, 1}) {
      KernelLaunch kernel = counted_kernel();
      kernel.name = "void ns::tile<float, 4>(float*)";
      kernel.code_hash = "a";
      kernel.ns = 1e4 * (1 + slow);
      const nlohmann::json row{
          {"name", "a"}, {"real_time", kernel.ns}, {"time_unit", "ns"}, {"kernels", {kernel}}};
      replace_file(fmt::format("{}.json", slow), nlohmann::json{{"benchmarks", {row}}}.dump());
      std::string titles = R"("ID","Block Size","Grid Size")";
      std::string values;
      for (const auto& [name, value] :
           counted_for(kernel.ns, {{kLoadedSectors, slow == 0 ? 4e5 : 32e5}})) {
        titles += ",\"" + name + '"';
        values += ",\"" + format_digits(value) + '"';
      }
      replace_file(fmt::format("{}.csv", slow),
                   fmt::format("==PROF== Connected\n{}\n\"0\",\"(256, 1, 1)\",\"(8, 1, "
                               "1)\"{}\n\"1\",\"(256, 1, 1)\",\"(9, 1, 1)\",\"1\"\n",
                               titles, values));
    }
    replace_file(
        "program",
        R"(for word; do case $word in *list_tests*) echo a;; --benchmark_out=*) cp $SLOW.json "${word#*=}";; esac; done)");
    replace_file("ncu", "#!/bin/sh\necho \"$@\" >> asked; eval \"$NCU\"");
    std::filesystem::permissions("ncu", std::filesystem::perms::owner_all);
  }

  static Ran gate(const std::string& profiler, const std::string& flag = "--all") {
    Command gating = command({"gate", "--base=sh program", "--head=sh program", "--base-env=SLOW=0",
                              "--head-env=SLOW=1", flag});
    gating.environment = {{"NCU", profiler}, {"PATH", ".:/usr/bin:/bin"}};
    const Ran ran = run(gating);
    EXPECT_THAT(ran.output, HasSubstr("FAIL: 1 slower"));
    EXPECT_EQ(ran.status, 1);
    return ran;
  }
};

TEST_F(GateWithCounters, NamesTheCounterAndLeavesTheClocksAlone) {
  EXPECT_THAT(gate("cat $SLOW.csv", "--no-counters").output,
              HasSubstr("code and launch are the same"));
  EXPECT_FALSE(std::filesystem::exists("asked"));
  EXPECT_THAT(gate("cat $SLOW.csv").output,
              AllOf(HasSubstr("uncoalesced"), Not(HasSubstr("are the same"))));
  EXPECT_THAT(read("asked"), AllOf(HasSubstr("--clock-control none"), HasSubstr("regex:ns.*tile "),
                                   HasSubstr("sh program --benchmark_filter=^(a)$")));
}

TEST_F(GateWithCounters, TheVerdictStandsIfTheyAreRefusedOrTheProfilerCrashes) {
  EXPECT_THAT(gate("echo '==ERROR== ERR_NVGPUCTRPERM - no permission'; exit 1").output,
              HasSubstr("CAP_SYS_ADMIN"));
  EXPECT_THAT(gate("echo '\"a\",\"'; kill -SEGV $$").output,
              AllOf(HasSubstr("are the same"), Not(HasSubstr("WARNING"))));
}

TEST_F(GateWithCounters, AProfilerThatHangsIsEnded) {
  const std::string path = Command().setting("PATH");
  setenv("PATH", (".:" + path).c_str(), 1);
  const Profiled profiled = profile_launches(
      {{{{"program"}, {{"NCU", "echo $$ > pid; exec sleep 600"}}}, counted_kernel()}},
      Child::Seconds(1));
  setenv("PATH", path.c_str(), 1);
  EXPECT_THAT(profiled.counters, ElementsAre(GpuCounters()));
  EXPECT_TRUE(ends(std::stoi(read("pid"))));
}

}  // namespace
}  // namespace warpwatch::test
