#include "test/command/command_test.h"

namespace warpwatch::test {
namespace {

// The scripts behind the workflows, on a repository made here and with a stand-in for gh.
class Workflow : public CommandTest {
 protected:
  static void shell(const std::string& script) {
    const Ran ran = run({{"sh", "-ec", script}});
    ASSERT_EQ(ran.status, 0) << ran.errors;
  }

  static Ran script(const std::string& name, std::map<std::string, std::string> environment) {
    const std::string here = std::filesystem::current_path();
    environment.insert({{"WARPWATCH", built("warpwatch")},
                        {"RESULTS", here + "/results"},
                        {"GPU_LOCK", here + "/lock"},
                        {"GITHUB_STEP_SUMMARY", here + "/summary"},
                        {"PATH", here + ":/usr/bin:/bin"}});
    return run({{source(".github/scripts/" + name)}, environment});
  }
};

TEST_F(Workflow, TheGateUsesTheMergeBaseAndThePolicyOfTheBase) {
  shell(R"(git init -q -b trunk .; git config user.name t; git config user.email t@example.com
           echo 'a b=100' > times; git add times; git commit -qm start
           git checkout -qb change; echo 'a b=120' > times; echo 'threshold = 90' > warpwatch.toml
           git add .; git commit -qm slow
           git checkout -q trunk; echo 'a b=500' > times; git commit -qam later)");
  replace_file("wrapper", "#!/bin/sh\nSUBJECT=$(cat \"$(dirname \"$0\")/times\") exec " +
                              shell_word(subject_) + " \"$@\"\n");
  const std::map<std::string, std::string> settings{
      {"BASE_SHA", "trunk"},
      {"HEAD_SHA", "change"},
      {"PROGRAM", "program"},
      {"FLAGS", "--benchmark_filter=a b|$(x)\n\n"},
      {"BUILD",
       "install " + shell_word(std::filesystem::absolute("wrapper").string()) + " program"}};
  EXPECT_EQ(script("gate", settings).status, 1);
  EXPECT_THAT(read("summary"), AllOf(HasSubstr("FAIL: 1 slower"), HasSubstr("+20.0%")));
  EXPECT_TRUE(std::filesystem::exists("results/head.json"));

  shell("echo 'threshold = 30' > warpwatch.toml; git add warpwatch.toml; git commit -qm loosen");
  EXPECT_EQ(script("gate", settings).status, 0);

  auto broken = settings;
  broken["BUILD"] = "false";
  EXPECT_NE(script("gate", broken).status, 0);
  EXPECT_THAT(read("results/verdict.md"), HasSubstr("did not finish"));
}

TEST_F(Workflow, OneCommentIsPostedAndThenKeptUpToDate) {
  replace_file("gh", R"(#!/bin/sh
    case "$*" in *--paginate*) cat existing ;; *) echo "$*" > call; cat > body ;; esac)");
  shell("chmod +x gh; touch existing; mkdir results; seq 100000 > results/verdict.md");
  const std::map<std::string, std::string> settings{
      {"GITHUB_REPOSITORY", "o/r"}, {"PULL_REQUEST", "7"}, {"NAME", "h100"}};
  EXPECT_EQ(script("comment", settings).status, 0);
  EXPECT_THAT(read("call"), HasSubstr("POST repos/o/r/issues/7/comments"));
  EXPECT_THAT(read("body"), ::testing::StartsWith("<!-- warpwatch h100 -->\n"));
  EXPECT_LT(read("body").size(), 65'536);
  replace_file("existing", "42\n");
  EXPECT_EQ(script("comment", settings).status, 0);
  EXPECT_THAT(read("call"), HasSubstr("PATCH repos/o/r/issues/comments/42"));
}

TEST_F(Workflow, TheDriverWatchComparesWithTheLastRecording) {
  const auto watch = [&](const char* subject) {
    return script("driver-watch",
                  {{"PROGRAM", subject_}, {"HISTORY", "history"}, {"SUBJECT", subject}})
        .status;
  };
  EXPECT_EQ(watch("a=100"), 0);
  EXPECT_EQ(watch("a=150"), 1);
  EXPECT_EQ(watch("a=crash"), 1);
  EXPECT_EQ(watch("a=150"), 0);
  EXPECT_THAT(read("results/history.html"), HasSubstr("shifted by +50.0%"));
}

}  // namespace
}  // namespace warpwatch::test
