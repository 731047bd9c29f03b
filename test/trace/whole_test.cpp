// Every process and launch is in a trace, or the trace says what it lacks.
#include "test/trace/trace_test.h"

namespace warpwatch::test {
namespace {

using WholeTrace = Trace;

TEST_F(WholeTrace, AnyOrderlyEndingKeepsEverything) {
  for (const std::string ending : {"leave", "_Exit", "quick_exit", "exit_group", "done"}) {
    EXPECT_EQ(trace("init kernel late kernel " + ending).status, 0);
    EXPECT_TRUE(is_whole()) << ending;
    EXPECT_EQ(rows().at(kKernel).second, 2) << ending;
  }
}

TEST_F(WholeTrace, AWorkerThatIsStoppedAfterItsWorkCounts) {
  for (const std::string ending : {" terminate", " kill_group"}) {
    trace(
        "worker init refuse kernel capture kernel end_capture graph late kernel ready idle done "
        "init product" +
        ending);
    EXPECT_TRUE(is_whole()) << warnings();
    EXPECT_EQ(rows().at(kKernel).second, 2);
    EXPECT_EQ(rows().at(kProduct).second, 1);
  }
}

TEST_F(WholeTrace, AnIdleWorkerThatOutlivesTheProgramCounts) {
  const Ran ran = with_program({"record", "--trace", "--rounds=1", "--out=r.json"},
                               "worker init kernel ready wait done init product");
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_THAT(read("r.json"), AllOf(HasSubstr(kKernel), Not(HasSubstr("lost"))));
}

TEST_F(WholeTrace, AGateFailsWhenOnlyAWorkerIsSlower) {
  const std::string steps = "worker init product ready idle done init kernel terminate";
  EXPECT_EQ(with_program({"gate", "--trace"}, steps).status, 0);
  EXPECT_EQ(with_program({"gate", "--trace", "--head-env=FAKE_SLOWDOWN=3"}, steps).status, 1);
}

TEST_F(WholeTrace, AWorkerWithoutARegionFollowsThatOfAnother) {
  with_program({"trace", "--out=t.json", "--range=step"},
               "worker init kernel done push worker init kernel done worker init kernel push "
               "product pop done pop worker init kernel done");
  EXPECT_EQ(
      rows(),
      (Rows{{"Trace/total", {110'000, 2}}, {kKernel, {100'000, 1}}, {kProduct, {10'000, 1}}}));
  // A region that is left open ends with its process.
  trace("worker init start product done init kernel");
  EXPECT_FALSE(rows().contains(kKernel));
}

TEST_F(WholeTrace, WhatIsMissingIsNamed) {
  for (const auto& [worker, words] : std::map<std::string, std::string>{
           {"init kernel kernel crash", "crashed or was killed from outside; 2 of its 2 launches"},
           {"init kernel endless kernel wait crash", "from outside; 2 of its 2 launches"},
           {"init kernel wait crash", "traced_program crashed or was killed from outside"},
           {"full_disk init kernel", "could not write its file; 1 of its 1 launches"},
           {"init kernel ready busy", "was stopped at its work"},
           {"init kernel endless kernel ready idle", "no time is known for 1 of"},
           {"at_exit init kernel", "while it was exiting; 2 of its 3 launches"},
           {"init kernel fail", "traced_program exited with status 7"},
           {"init drop kernel", "no time is known for 1 of"}}) {
    EXPECT_EQ(trace("worker " + worker + " done init product terminate").status, 0) << worker;
    EXPECT_FALSE(is_whole()) << worker;
    EXPECT_THAT(warnings(), HasSubstr(words));
  }
}

TEST_F(WholeTrace, NothingMissingPassesAGate) {
  const auto gate = [](const std::string& worker) {
    return with_program({"gate", "--trace", "--rounds=3"},
                        "worker " + worker + " done init product");
  };
  const Ran crashed = gate("init kernel crash");
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.output, HasSubstr("crashed or was killed from outside"));
  const Ran dropped = gate("init kernel drop kernel");
  EXPECT_EQ(dropped.status, 2);
  EXPECT_THAT(dropped.output, AllOf(HasSubstr("is not whole"), HasSubstr("CUPTI dropped them")));
}

TEST_F(WholeTrace, WorkOutsideTheRegionMayBeLost) {
  trace("init start product stop endless kernel");
  EXPECT_TRUE(is_whole()) << warnings();
  EXPECT_EQ(rows().at(kProduct).second, 1);
}

TEST_F(WholeTrace, AWorkerThatSurvivesItsSignalGoesOnBeingTraced) {
  // Once it was asked to stop, its status does not matter.
  trace("worker ignore_signal init kernel ready wait kernel fail done terminate");
  EXPECT_TRUE(is_whole()) << warnings();
  EXPECT_EQ(rows().at(kKernel).second, 2);
}

TEST_F(WholeTrace, ASignalHandlerCanEndAProcessThatHoldsAnyLock) {
  EXPECT_EQ(trace("exit_on_alarm init kernel alarm").status, 0);
  EXPECT_TRUE(is_whole());
  EXPECT_EQ(trace("worker init kernel done exit_on_alarm init kernel alarm_in_driver").status, 0);
  EXPECT_FALSE(is_whole());
  EXPECT_THAT(warnings(), HasSubstr("could not save as it exited; 1 of its 1 launches"));
}

TEST_F(WholeTrace, ACrashKeepsAnEarlierFile) {
  trace("init product");
  const Ran ran = with_program({"trace", "--out=t.json"}, "init kernel fail");
  EXPECT_THAT(ran.errors, HasSubstr("into t.json.partial, marked as cut short"));
  EXPECT_FALSE(rows().contains(kKernel));
  EXPECT_THAT(read("t.json.partial"), HasSubstr(kKernel));
}

}  // namespace
}  // namespace warpwatch::test
