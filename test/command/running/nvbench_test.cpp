#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

class Nvbench : public CommandTest {
 protected:
  Ran gate(std::vector<std::string> more) {
    more.insert(more.begin(), {"gate", "--base=" + program_, "--head=" + program_});
    return warpwatch(more);
  }

  const std::string program_ = built("test/fake_nvbench");
};

TEST_F(Nvbench, ItsFilesAreComparedAndAnExceptionIsAFailure) {
  run({{program_, "--json", "a.json"}});
  run({{program_, "--json", "b.json"}, {{"SLOWDOWN", "2"}, {"THROWS", "1"}}});
  EXPECT_EQ(warpwatch({"compare", "a.json", "a.json"}).status, 0);
  const Ran ran = warpwatch({"compare", "a.json", "b.json"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.output, AllOf(HasSubstr("100 us    200 us  copy/n:2"), HasSubstr("out of luck"),
                                HasSubstr("1 failed, 1 slower")));
  replace_file("cut.json", read("a.json").substr(0, 300));
  EXPECT_THAT(warpwatch({"report", "cut.json"}).errors, HasSubstr("cut.json: truncated"));
}

TEST_F(Nvbench, AGateRerunsOnlyTheSuspectAndWritesSeveralFormats) {
  EXPECT_EQ(gate({"--head-env=SLOWDOWN=2", "--out=v.md", "--out=v.json", "--out=v.txt"}).status, 1);
  EXPECT_EQ(read("states"), "123123123123123123222222");
  EXPECT_THAT(read("v.md"), HasSubstr("### FAIL: 1 slower, 2 same"));
  EXPECT_EQ(nlohmann::json::parse(read("v.json"))["pass"], false);
  EXPECT_THAT(read("v.txt"), HasSubstr("-- --benchmark 0 --axis n=2\n"));
}

TEST_F(Nvbench, TheUsersOwnSelectionIsRunWholeAndABadFlagIsNamed) {
  EXPECT_EQ(gate({"--head-env=SLOWDOWN=2", "--", "-b", "copy"}).status, 1);
  EXPECT_EQ(read("states").size(), 2 * 6 * 3);
  const Ran ran = gate({"--", "--nonsense", "1"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.errors, HasSubstr("argument: --nonsense"));
}

TEST_F(Nvbench, AProgramOnItsPythonBindingsIsGated) {
  EXPECT_EQ(gate({"--base-env=PYTHON=1", "--head-env=PYTHON=1", "--head-env=SLOWDOWN=2"}).status,
            1);
}

TEST_F(Nvbench, AMeanIsSetAgainstAMeanAndACardAgainstItself) {
  run({{program_, "--json", "a.json"}});
  const auto plain = nlohmann::json::parse(read("a.json"));
  const auto with_median = [&](const char* mean, const char* median) {
    auto file = plain;
    auto& summaries = file["benchmarks"][0]["states"][0]["summaries"];
    summaries[1]["data"][0]["value"] = mean;
    summaries.push_back(
        {{"tag", "nv/cold/time/gpu/median"}, {"data", {{{"name", "value"}, {"value", median}}}}});
    replace_file("b.json", file.dump());
    return warpwatch({"compare", "a.json", "b.json"}).output;
  };
  EXPECT_THAT(with_median("1.2e-4", "1e-4"), HasSubstr("FAIL: 1 slower, 2 same"));
  EXPECT_THAT(with_median("1e-4", "0.8e-4"), HasSubstr("PASS: 3 same"));

  auto two_cards = plain;
  two_cards["benchmarks"][0]["devices"] = {0, 1};
  replace_file("two.json", two_cards.dump());
  run({{program_, "--json", "b.json"}, {{"SLOWDOWN", "2"}}});
  EXPECT_THAT(warpwatch({"compare", "two.json", "b.json"}).output,
              HasSubstr("FAIL: 1 slower, 2 same"));
}

TEST_F(Nvbench, ARecordingIsABase) {
  EXPECT_EQ(warpwatch({"record", "--out=r.json", "--", program_}).status, 0);
  EXPECT_EQ(warpwatch({"gate", "--base=r.json", "--head=" + program_}).status, 0);
}

}  // namespace
}  // namespace warpwatch::test
