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
                        {"GITHUB_REPOSITORY", "o/r"},
                        {"PATH", source("test/workflows/stand-ins").string() + ":/usr/bin:/bin"}});
    return run({{source(".github/scripts/" + name)}, environment});
  }

  // What the stand-in for gh answers.
  static void serve(const std::string& path, const nlohmann::json& answer) {
    create_directories(std::filesystem::path("api/" + path).parent_path());
    replace_file("api/" + path + ".json", answer.dump());
  }

  static nlohmann::json comment_by(const char* login, const std::string& body,
                                   const char* type = "User") {
    return {{"id", 42}, {"body", body}, {"user", {{"login", login}, {"type", type}}}};
  }
};

TEST_F(Workflow, TheGateUsesTheMergeBaseAndThePolicyOfTheBase) {
  shell(R"(git init -q -b trunk .; git config user.name t; git config user.email t@example.com
           echo 'a b=100' > times; git add times; git commit -qm start
           git checkout -qb change; echo 'a b=120' > times; echo 'threshold = 90' > warpwatch.toml
           git add .; git commit -qm slow
           git checkout -q trunk; echo 'a b=500' > times; git commit -qam later)");
  replace_file("wrapper",
               "#!/bin/sh\nSUBJECT=$(cat times) exec " + shell_word(subject_) + " \"$@\"\n");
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

  // The commands that it gives work once the job's folders have gone.
  std::vector<std::string> commands;
  for (const std::string& line : split(read("summary"), '\n')) {
    if (line.starts_with("    ")) commands.push_back(line);
  }
  ASSERT_EQ(commands.size(), 4);
  shell("git clone -q . clone; cd clone; " + commands[1] + ";" + commands[2] + ";" + commands[3]);
  EXPECT_THAT(run({{"sh", "-c", "cd clone; PATH=$0:$PATH;" + commands[0], built("")}}).output,
              HasSubstr("FAIL: 1 slower"));

  auto mistyped = settings;
  mistyped["POLICY"] = "warpwach.toml";
  EXPECT_EQ(script("gate", mistyped).status, 2);
  EXPECT_THAT(read("results/verdict.md"), HasSubstr("no such policy"));

  shell("echo 'threshold = 30' > warpwatch.toml; git add warpwatch.toml; git commit -qm loosen");
  EXPECT_EQ(script("gate", settings).status, 0);

  auto broken = settings;
  broken["BUILD"] = "false";
  EXPECT_NE(script("gate", broken).status, 0);
  EXPECT_THAT(read("results/verdict.md"), HasSubstr("did not finish"));
}

TEST_F(Workflow, TheGateTakesACommandATraceAndAnInstalledWarpwatch) {
  replace_file("run it.sh", "SUBJECT=$(cat times) exec " + shell_word(subject_) + " \"$@\"\n");
  shell(R"(git init -q .; git config user.name t; git config user.email t@example.com
           echo a=100 > times; git add .; git commit -qm start; echo a=120 > times; git commit -qam slow
           printf '#!/bin/sh\necho "$@" > "$RESULTS/words"' > warpwatch; chmod +x warpwatch)");
  std::map<std::string, std::string> settings{{"BASE_SHA", "HEAD^"},
                                              {"HEAD_SHA", "HEAD"},
                                              {"WARPWATCH", "warpwatch"},
                                              {"PATH", built("") + ":/usr/bin:/bin"}};
  EXPECT_THAT(script("gate", settings).errors, HasSubstr("a program or a command"));
  settings["COMMAND"] = "sh 'run it.sh'";
  EXPECT_EQ(script("gate", settings).status, 1);
  EXPECT_THAT(read("results/verdict.md"), HasSubstr("+20.0%"));
  settings["WARPWATCH"] = "./warpwatch";
  settings["TRACE"] = "true";
  EXPECT_EQ(script("gate", settings).status, 0);
  EXPECT_THAT(read("results/words"), HasSubstr("--head=sh 'run it.sh' --trace "));
}

TEST_F(Workflow, OneCommentIsKeptUpToDateAndACutOneStillSaysHowToReproduce) {
  shell(
      "mkdir results; (seq 100000; echo 'To reproduce the worst:'; echo '    it') > "
      "results/verdict.md");
  const auto post = [&](const nlohmann::json& comment) {
    serve("repos/o/r/issues/7/comments", nlohmann::json::array({comment}));
    std::filesystem::remove("calls");
    EXPECT_EQ(script("comment", {{"PULL_REQUEST", "7"}, {"NAME", "h100"}}).status, 0);
    return read("calls");
  };
  const std::string marker = "<!-- warpwatch h100 -->\n";
  EXPECT_THAT(post(comment_by("other", marker)), HasSubstr("POST repos/o/r/issues/7/comments"));
  EXPECT_THAT(read("body"),
              AllOf(::testing::StartsWith(marker), ::testing::EndsWith("worst:\n    it\n")));
  EXPECT_LT(read("body").size(), 65'536);
  EXPECT_THAT(post(comment_by("actions", marker, "Bot")),
              HasSubstr("PATCH repos/o/r/issues/comments/42"));
  serve("user", {{"login", "owner"}});
  EXPECT_THAT(post(comment_by("owner", marker)), HasSubstr("PATCH"));
}

class Report : public Workflow {
 protected:
  void SetUp() override {
    Workflow::SetUp();
    aim_at("main");
    serve("repos/o/r/issues/7/comments", nlohmann::json::array());
    serve("repos/o/r/collaborators/owner/permission", {{"permission", "write"}});
    serve("repos/o/r/collaborators/visitor/permission", {{"permission", "read"}});
  }

  static void aim_at(const char* branch) {
    serve("repos/o/r/pulls/7", {{"head", {{"sha", "abc"}}}, {"base", {{"ref", branch}}}});
  }

  // Oldest first. The last left the verdict on a head of these times, against a=100 and b=100.
  void after_runs(const std::vector<const char*>& conclusions, const std::string& head) const {
    nlohmann::json runs;
    for (const char* conclusion : conclusions) {
      runs.push_back({{"id", 1},
                      {"display_title", "gate 7 against main"},
                      {"conclusion", conclusion},
                      {"updated_at", runs.size()}});
    }
    serve("repos/o/r/actions/workflows/gate.yml/runs", {{"workflow_runs", runs}});
    std::filesystem::create_directory("artefact");
    warpwatch({"gate", "--base=" + subject_, "--head=" + subject_, "--head-env=SUBJECT=" + head,
               "--out=artefact/verdict.md", "--out=artefact/verdict.json"},
              "a=100;b=100");
  }

  static std::string status() {
    EXPECT_EQ(script("report", {{"RUN_TITLE", "gate 7 against main"}}).status, 0);
    return last_line(read("calls"));
  }
};

TEST_F(Report, APassOutlastsAnotherLabelButNotAnotherTarget) {
  after_runs({"skipped"}, "a=100");
  EXPECT_THAT(status(), HasSubstr("statuses/abc --raw-field state=pending"));
  after_runs({"failure", "success", "skipped", "cancelled"}, "a=100;b=100");
  EXPECT_THAT(status(), HasSubstr("state=success --raw-field context=warpwatch (main)"));
  aim_at("release");
  EXPECT_THAT(status(), HasSubstr("state=pending --raw-field context=warpwatch (release)"));
}

TEST_F(Report, OnlyAMaintainerAcceptsAndOnlyARegressionOfThatCommit) {
  after_runs({"failure"}, "a=150;b=100");
  serve("repos/o/r/issues/7/comments", {comment_by("visitor", "/warpwatch accept abc"),
                                        comment_by("owner", "/warpwatch accept def"),
                                        comment_by("owner", "do not /warpwatch accept abc")});
  EXPECT_THAT(status(), HasSubstr("state=failure"));
  EXPECT_THAT(read("body"), HasSubstr("    /warpwatch accept abc\n"));
  serve("repos/o/r/issues/7/comments",
        nlohmann::json::array({comment_by("owner", "/warpwatch accept abc $(it is meant)")}));
  EXPECT_THAT(status(), HasSubstr("state=success"));
  EXPECT_THAT(read("body"), HasSubstr("@owner accepted this regression"));
  after_runs({"failure"}, "a=150;b=error");
  EXPECT_THAT(status(), HasSubstr("state=failure"));
}

TEST_F(Report, ABenchmarkThatIsSlowerAndAlsoCrashesCannotBeAccepted) {
  after_runs({"failure"}, "a=150;b=100");
  serve("repos/o/r/issues/7/comments",
        nlohmann::json::array({comment_by("owner", "/warpwatch accept abc")}));
  const std::string results = nlohmann::json::parse(read("artefact/verdict.json"))["results"];
  nlohmann::json head = nlohmann::json::parse(read(results + "/head.json"));
  head["benchmarks"][0].update({{"error_occurred", true}, {"error_message", "crashed"}});
  replace_file("head.json", head.dump());
  warpwatch({"compare", results + "/base.json", "head.json", "--out=artefact/verdict.md",
             "--out=artefact/verdict.json"});
  ASSERT_THAT(read("artefact/verdict.md"), ::testing::StartsWith("### FAIL: 1 slower, 1 same"));
  EXPECT_THAT(status(), HasSubstr("state=failure"));
}

TEST_F(Workflow, TheDriverWatchKeepsItsBaselineUntilOneIsAccepted) {
  const auto watch = [&](const char* subject, const char* accept = "") {
    return script("driver-watch", {{"PROGRAM", subject_},
                                   {"HISTORY", "history"},
                                   {"SUBJECT", subject},
                                   {"ACCEPT", accept}})
        .status;
  };
  EXPECT_EQ(watch("a=100;b=1"), 0);
  EXPECT_EQ(watch("a=150;b=1"), 1);
  EXPECT_EQ(watch("a=150;b=error"), 1);
  EXPECT_THAT(read("results/verdict.md"), HasSubstr("1 failed, 1 slower"));
  EXPECT_EQ(watch("a=150;b=1"), 1);
  EXPECT_EQ(watch("a=150;b=1", "true"), 0);
  EXPECT_EQ(watch("a=150;b=1"), 0);
  EXPECT_THAT(read("results/history.html"), HasSubstr("shifted by +50.0%"));
  EXPECT_EQ(watch("a=156;b=1"), 0);
  EXPECT_EQ(watch("a=162;b=1"), 1);
  EXPECT_EQ(watch("a=150"), 0);
  EXPECT_EQ(watch("a=150;b=10"), 1);
  EXPECT_EQ(watch("a=150;b=1;later=100"), 0);
  EXPECT_EQ(watch("a=150;b=1;later=104"), 0);
  EXPECT_EQ(watch("a=150;b=1;later=108"), 1);
}

TEST_F(Workflow, TheSummaryIsBoundedAndTheLockNeedsOnlyReading) {
  shell("touch lock; chmod 444 lock");
  const Ran ran =
      run({{"bash", "-ec", R"(source "$0"; summarise_on_exit; seq 400000 >"$RESULTS/verdict.md"
                                          with_gpu sh -c '! flock -n 8 8<lock')",
            source(".github/scripts/common.sh")},
           {{"RESULTS", "results"}, {"GPU_LOCK", "lock"}, {"GITHUB_STEP_SUMMARY", "summary"}}});
  EXPECT_EQ(ran.status, 0) << ran.errors;
  EXPECT_NEAR(static_cast<double>(read("summary").size()), 1e6, 1000);
}

}  // namespace
}  // namespace warpwatch::test
