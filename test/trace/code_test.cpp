// Which build and launch shape of a kernel ran, and what a trace cannot see.
#include "test/trace/trace_test.h"

namespace warpwatch::test {
namespace {

class TracedCode : public Trace {
 protected:
  void SetUp() override {
    Trace::SetUp();
    for (const std::string cubin : {"plain", "spill"})
      std::filesystem::copy_file(built("test/" + cubin + ".cubin"), cubin);
  }

  // Nanoseconds, by the bytes of local memory.
  static std::map<int, int> builds() {
    std::map<int, int> found;
    const auto all = results();
    for (const auto& kernel : all["benchmarks"][1]["kernels"])
      found[kernel.value("local_bytes", -1)] += kernel["ns"].get<int>();
    return found;
  }

  static std::string verdict(const std::string& before, const std::string& after) {
    with_program({"record", "--trace", "--out=before.json"}, before);
    with_program({"record", "--trace", "--out=after.json"}, after);
    return warpwatch({"compare", "before.json", "after.json"}).output;
  }
};

TEST_F(TracedCode, TwoBuildsOfOneNameKeepTheirOwnCodeInEitherOrder) {
  for (const char* steps :
       {"init load=spill softmax=700 load=plain softmax=30 module=0 softmax=200",
        "init load=plain softmax=20 load=spill softmax=900 module=0 softmax=10",
        "init load=spill load=plain softmax=30 module=0 softmax=900"}) {
    trace(steps);
    EXPECT_EQ(builds(), (std::map<int, int>{{0, 30}, {504, 900}})) << steps;
  }
}

TEST_F(TracedCode, InAGraphTheBuildOfSuchANameIsUnknownAndNotWrong) {
  trace("init load=spill load=plain capture softmax=30 module=0 softmax=900 end_capture graph");
  EXPECT_EQ(builds(), (std::map<int, int>{{-1, 930}}));
}

TEST_F(TracedCode, TheCauseNamesTheShapeThatSpills) {
  EXPECT_THAT(verdict("init load=plain softmax=9000 blocks=8 softmax=1000",
                      "init load=plain softmax=9000 load=spill blocks=8 softmax=4000"),
              HasSubstr("in the launch <<<8x1x1, 1x1x1>>> of softmax, it now keeps 504 bytes"));
}

TEST_F(TracedCode, TheCauseIsSilentOnAShapeThatDidNotMove) {
  EXPECT_THAT(
      verdict("init load=plain softmax=9000 blocks=8 softmax=1000",
              "init load=spill softmax=9010 load=plain blocks=8 softmax=4000"),
      AllOf(HasSubstr("the launch <<<8x1x1, 1x1x1>>> of softmax went from 1.00 us to 4.00 us"),
            Not(HasSubstr("local memory"))));
}

TEST_F(TracedCode, ManyShapesShareTheLastEntry) {
  std::string steps = "init";
  for (int blocks = 1; blocks <= 100; ++blocks)
    steps += " softmax=10 blocks=" + std::to_string(blocks + 1);
  trace(steps);
  EXPECT_EQ(results()["benchmarks"][1]["kernels"].size(), 16);
  EXPECT_EQ(builds().at(-1), 1000);
}

TEST_F(TracedCode, WorkThatLeavesNoRecordIsSaidToBeMissing) {
  trace("init load=plain kernel");
  EXPECT_EQ(warnings(), "");
  replace_file("parent", read("plain") + "__cudaCDP2LaunchDeviceV2");
  trace("init managed load=parent kernel");
  EXPECT_THAT(warnings(), AllOf(HasSubstr("migrations"), HasSubstr("from the device")));
}

}  // namespace
}  // namespace warpwatch::test
