// Who else is on the card, and how fast it runs.
#include <fmt/format.h>
#include <unistd.h>

#include "test/trace/trace_test.h"

namespace warpwatch::test {
namespace {

class SharedCard : public Trace {
 protected:
  void SetUp() override {
    Trace::SetUp();
    create_folder("card");
  }

  // The test's own process then counts as on the card.
  static void start_neighbour() { replace_file("card/" + std::to_string(getpid()), ""); }

  static Ran on_card(const std::vector<std::string>& words, const std::string& steps,
                     std::map<std::string, std::string> environment = {}) {
    environment.insert({{"LD_LIBRARY_PATH", built("test/stand-ins")},
                        {"FAKE_CARD", "card"},
                        {"CUDA_VISIBLE_DEVICES", "0"}});
    return with_program(words, steps, environment);
  }

  static void record(const std::string& file, const std::string& steps,
                     const std::map<std::string, std::string>& environment = {}) {
    ASSERT_EQ(
        on_card({"record", "--trace", "--rounds=3", "--out=" + file}, steps, environment).status,
        0);
  }
};

TEST_F(SharedCard, TheProgramsOwnProcessesAndOtherCardsAreNoNeighbours) {
  const std::string steps = "worker init kernel ready idle done init kernel sleep=700 terminate";
  on_card({"trace", "--out=t.json"}, steps);
  EXPECT_EQ(results()["context"]["other_processes"], "0");
  EXPECT_EQ(results()["context"]["sm_clock_mhz"], "1980");
  EXPECT_EQ(results()["context"]["throttling"], "none");
  start_neighbour();
  EXPECT_THAT(on_card({"trace", "--out=t.json"}, steps).errors,
              HasSubstr("other processes were on the GPU"));
  EXPECT_EQ(results()["context"]["other_processes"], "1");
}

TEST_F(SharedCard, ALightProcessCountsOnlyIfItHadTheSameNeighbours) {
  record("alone.json", "init spend=100 product");
  EXPECT_THAT(read("alone.json"), HasSubstr("light_real_time"));
  replace_file("run.sh",
               fmt::format("rm -f card/{0}; [ -z $WARPWATCH_TRACE_LIGHT ] || touch card/{0}\n"
                           "sleep 0.5; exec \"$@\"\n",
                           getpid()));
  Command words = command({"record", "--trace", "--rounds=1", "--out=shared.json", "--", "sh",
                           "run.sh", built("test/traced_program"), "init", "spend=100", "product"});
  words.environment = {{"LD_LIBRARY_PATH", built("test/stand-ins")}, {"FAKE_CARD", "card"}};
  ASSERT_EQ(run(words).status, 0);
  EXPECT_THAT(read("shared.json"), ::testing::Not(HasSubstr("light_real_time")));
}

TEST_F(SharedCard, ANeighbourBetweenTwoRecordingsIsAReasonAndNoRegression) {
  record("alone.json", "init product");
  start_neighbour();
  record("shared.json", "init product", {{"FAKE_SLOWDOWN", "2"}});
  for (const auto& [base, changed] :
       {std::pair{"alone.json", "shared.json"}, {"shared.json", "alone.json"}}) {
    const Ran ran = warpwatch({"compare", base, changed});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.output, HasSubstr("other processes were on the GPU during shared.json"));
  }
  record("worse.json", "init product", {{"FAKE_SLOWDOWN", "4"}});
  EXPECT_EQ(warpwatch({"compare", "shared.json", "worse.json"}).status, 1);
}

TEST_F(SharedCard, ASlowerClockExcusesOnlyAsMuchAsItFell) {
  record("cool.json", "init softmax=1000 sleep=400");
  record("hot.json", "init softmax=1600 sleep=400", {{"FAKE_HEAT", "1"}});
  record("worse.json", "init softmax=2500 sleep=400", {{"FAKE_HEAT", "1"}});
  const Ran ran = warpwatch({"compare", "cool.json", "hot.json"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("from 1980 to 1200 MHz (temperature)"));
  EXPECT_EQ(warpwatch({"compare", "cool.json", "worse.json"}).status, 1);
}

TEST_F(SharedCard, WaitIdleOutwaitsANeighbour) {
  Command script = command({"record", "--trace", "--rounds=1", "--wait-idle=60", "--out=r.json",
                            "--", built("test/traced_program"), "init", "kernel"});
  script.arguments.insert(script.arguments.begin(),
                          {"sh", "-c", R"(sleep 1 & touch card/$!; "$@")", "sh"});
  script.environment = {{"LD_LIBRARY_PATH", built("test/stand-ins")},
                        {"FAKE_CARD", "card"},
                        {"CUDA_VISIBLE_DEVICES", "GPU-a0a0"}};
  const Ran ran = run(script);
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_THAT(read("r.json"), ::testing::ContainsRegex(R"("other_processes": ?"0")"));
}

TEST_F(SharedCard, WaitIdleSaysWhyItGivesUp) {
  const std::vector<std::string> gate{"gate", "--trace", "--wait-idle=0.3"};
  EXPECT_EQ(on_card(gate, "init kernel").status, 0);
  EXPECT_THAT(on_card(gate, "init kernel", {{"CUDA_VISIBLE_DEVICES", "0,1"}}).errors,
              HasSubstr("still has 5 other processes after 0.3 s"));
  EXPECT_THAT(on_card(gate, "init kernel", {{"CUDA_VISIBLE_DEVICES", "7"}}).errors,
              HasSubstr("no visible GPU"));
  start_neighbour();
  Command untraced = command({"record", "--wait-idle=0.3", "--out=r.json", "--", subject_});
  untraced.environment.insert({{"LD_LIBRARY_PATH", built("test/stand-ins")},
                               {"FAKE_CARD", "card"},
                               {"CUDA_VISIBLE_DEVICES", "0"}});
  const Ran ran = run(untraced);
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("still has another process"));
}

TEST_F(SharedCard, TheDoctorNamesEachGpuAndWhatIsAmiss) {
  Command doctor{{built("warpwatch"), "doctor"},
                 {{"LD_LIBRARY_PATH", built("test/stand-ins")}, {"PATH", "."}}};
  const Ran without = run(doctor);
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.output, AllOf(HasSubstr("WARNING  the driver has no GPU"),
                                    HasSubstr("note     there is no git")));
  doctor.environment["FAKE_CARD"] = "card";
  const Ran ran = run(doctor);
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(
      ran.output,
      AllOf(HasSubstr("GPU 1 is Card 1, with a driver for CUDA up to 12.8"),
            HasSubstr("libwarpwatch-trace.so"), HasSubstr("ok       libcupti.so."),
            HasSubstr("a1a1: other processes on the card (5)"), Not(HasSubstr("a0a0: other"))));
}

}  // namespace
}  // namespace warpwatch::test
