#include "test/command/revisions/repository_test.h"

namespace warpwatch::test {
namespace {

class Bisect : public RepositoryTest {
 protected:
  // After the first, which is "good". "broken" does not build.
  std::vector<std::string> commit_each(const std::vector<std::string>& times) {
    std::vector<std::string> ids{shell("git tag good; git rev-parse HEAD")};
    for (const std::string& each : times)
      ids.push_back(commit(each, each == "broken" ? "touch broken" : "rm -f broken"));
    return ids;
  }

  static std::vector<std::string> levels(const std::vector<std::pair<size_t, std::string>>& runs) {
    std::vector<std::string> times;
    for (const auto& [count, each] : runs) times.insert(times.end(), count, each);
    return times;
  }

  [[nodiscard]] Answer bisect(const std::string& flags = "--format=json",
                              const std::string& build = "sh build.sh") const {
    return ask(fmt::format("bisect good HEAD {} --build='{}' -- ./bench", flags, build));
  }

  static std::vector<std::string> culprits_of(const Answer& answer, const char* key = "commit") {
    std::vector<std::string> ids;
    for (const auto& each : answer.json.at("culprits")) ids.push_back(each.at(key));
    return ids;
  }
};

TEST_F(Bisect, FindsTheCommitBuildingEachOnceAndRunningOnlyWhatRegressed) {
  const auto ids = commit_each(levels({{10, "a=100;b=100"}, {6, "a=125;b=100"}}));
  const std::string before = fingerprint();
  const Answer answer = bisect();
  ASSERT_EQ(answer.status, 1) << answer.errors;
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[11]));
  const auto& culprit = answer.json["culprits"][0];
  EXPECT_EQ(culprit["parent"], ids[10]);
  EXPECT_NEAR(culprit["ratio"], 1.25, 1e-6);
  EXPECT_GT(culprit["ratio_low"], 1.2);
  const auto built = builds();
  EXPECT_EQ(built.size(), 6);
  EXPECT_EQ(std::set(built.begin(), built.end()).size(), 6);
  EXPECT_EQ(shell("grep -c '\tb\t' ../log"), "12");
  EXPECT_EQ(fingerprint(), before);

  EXPECT_THAT(
      bisect("").output,
      AllOf(HasSubstr("Culprit: " + ids[11].substr(0, 10)), HasSubstr("+25.0% ("),
            ::testing::EndsWith("FAIL: 1 culprit among 16 commits, for the whole change\n")));
  EXPECT_THAT(bisect("--format=markdown").output, HasSubstr("(<b>`it`</b>) ``"));
  EXPECT_THAT(bisect("--format=csv").output, HasSubstr(ids[11] + "," + ids[10] + ",a/"));
  EXPECT_THAT(builds(), ::testing::IsEmpty());
}

TEST_F(Bisect, GoesOnUntilItsStepsAccountForEachBenchmarksChange) {
  const auto ids = commit_each(
      levels({{2, "a=100;b=100"}, {5, "a=104;b=100"}, {3, "a=104;b=150"}, {4, "a=108.2;b=150"}}));
  const Answer answer = bisect();
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[3], ids[8], ids[11]));
  EXPECT_EQ(answer.json["rest"].size(), 0);
}

TEST_F(Bisect, ASlowdownThatWasRevertedIsNoCulpritAndHidesNone) {
  const auto ids = commit_each(levels({{4, "a=100"}, {6, "a=200"}, {3, "a=100"}, {3, "a=120"}}));
  const Answer answer = bisect();
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[14]));
  EXPECT_EQ(answer.json["undone"].at(0)["commit"], ids[5]);
  EXPECT_EQ(answer.json["gains"].at(0)["commit"], ids[11]);
  EXPECT_EQ(answer.json["rest"].size(), 0);
  const Answer partly =
      ask(fmt::format("bisect good {} --format=json --build='sh build.sh' -- ./bench",
                      commit("a=110", "git reset -q --hard " + ids[10] + "; echo a=110 > times")));
  EXPECT_THAT(culprits_of(partly), ElementsAre(ids[5]));
  EXPECT_NEAR(partly.json["gains"].at(0)["ratio"], 0.55, 1e-6);
}

TEST_F(Bisect, SkipsWhatDoesNotBuildOrRunAndNamesTheRangeThatHidesTheCulprit) {
  const auto ids =
      commit_each(levels({{2, "a=100"}, {1, "a=crash"}, {1, "broken"}, {1, "c=1"}, {3, "a=150"}}));
  const Answer answer = bisect();
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[6]));
  EXPECT_EQ(answer.json["culprits"][0]["range"], nlohmann::json({ids[3], ids[4], ids[5], ids[6]}));
  EXPECT_EQ(answer.json["skipped"], nlohmann::json({ids[3], ids[4], ids[5]}));
  EXPECT_THAT(answer.json["skip_reasons"][ids[4]], HasSubstr("it is broken"));
  EXPECT_THAT(bisect("").output, HasSubstr("one of the 4 from " + ids[3].substr(0, 10)));
}

TEST_F(Bisect, ACommitThatOnlyFailsIsNotBlamed) {
  const auto ids = commit_each(levels({{3, "a=100"}, {1, "a=error"}, {2, "a=100"}, {2, "a=150"}}));
  const Answer answer = bisect();
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[7]));
  EXPECT_THAT(answer.json["skip_reasons"][ids[4]], HasSubstr("wrong result"));
}

TEST_F(Bisect, WithoutASlowdownOfOneCommitItBlamesNobody) {
  commit_each({"a=200", "a=101"});
  EXPECT_EQ(bisect().status, 0);
  EXPECT_EQ(builds().size(), 2);
  commit("a=crash");
  EXPECT_THAT(bisect("").output, HasSubstr("INCONCLUSIVE: there is no proven slowdown"));
  commit("a=100");
  shell("git tag -f good");
  for (int i = 1; i <= 8; ++i) commit(fmt::format("a={}", 100 + 0.8 * i));
  const Answer creep = bisect();
  EXPECT_EQ(creep.status, 2);
  EXPECT_NEAR(creep.json["rest"].front(), 1.064, 1e-6);
}

TEST_F(Bisect, FollowsFirstParentsAlsoFromATagOnAnotherBranch) {
  shell(
      "git checkout -qb release; git commit -q --allow-empty -m fix; git tag good; git checkout "
      "-qb side main");
  commit("a=150");
  commit("a=150");
  shell("git checkout -q main; git commit -q --allow-empty -m other; git merge -q --no-edit side");
  const std::string merge = shell("git rev-parse HEAD");
  commit("a=150");
  EXPECT_THAT(culprits_of(bisect()), ElementsAre(merge));
  shell("git checkout -q release");
  commit("a=80");
  shell("git tag -f good; git checkout -q main");
  const Answer answer = bisect();
  EXPECT_THAT(culprits_of(answer), ElementsAre(merge));
  EXPECT_THAT(answer.json["warnings"].dump(), HasSubstr("is on another branch"));
}

TEST_F(Bisect, ResumesAfterAnInterruption) {
  const auto ids = commit_each(
      levels({{7, "a=100;b=100"}, {1, "broken"}, {5, "a=100;b=100"}, {3, "a=150;b=100"}}));
  const std::string build =
      "if [ $(cat $OUTSIDE/built | wc -l) = 4 ] && mkdir $OUTSIDE/once; then kill $PPID; sleep 60; "
      "fi; sh build.sh";
  EXPECT_EQ(bisect("", build).status, 130);
  const Answer answer = bisect("--format=json", build);
  EXPECT_THAT(answer.errors, HasSubstr("Resuming after 3 gates"));
  EXPECT_THAT(culprits_of(answer), ElementsAre(ids[14]));
  const auto built = builds();
  EXPECT_EQ(std::set(built.begin(), built.end()).size(), built.size());
  EXPECT_EQ(shell("grep -c '\tb\t' ../log"), "12");
}

TEST_F(Bisect, StopsBuildingIfNothingRunsAnyMore) {
  commit_each(levels({{20, "a=100"}, {1, "a=150"}}));
  shell("cp $PROGRAM ../program");
  const Answer answer =
      ask("bisect good HEAD --build='sh build.sh; [ $(wc -l < $OUTSIDE/built) != 3 ] || rm "
          "$OUTSIDE/program'"
          " -- env PROGRAM=$OUTSIDE/program ./bench");
  EXPECT_EQ(answer.status, 2);
  EXPECT_THAT(answer.errors, HasSubstr("what ran before no longer does"));
  EXPECT_EQ(builds().size(), 3);
}

TEST_F(Bisect, TakesEnvironmentsFromAFile) {
  std::filesystem::current_path(outside_);
  shell(
      R"(mkdir v; printf '#!/bin/sh\nSUBJECT=a=140 exec "$PROGRAM" "$@"' > v/subject; chmod +x v/subject
           mkdir u; ln -s $PROGRAM u/subject)");
  replace_file("versions.txt",
               "\xEF\xBB\xBF# In order\r\nPATH=u:$PATH V=1\r\n\r\nPATH=u SUBJECT='a=100;b c=1'\r\n"
               "LD_LIBRARY_PATH=none\r\nV=4 env PATH=$PWD/v\r\nPATH=v:$PATH V=5");
  const Answer answer = ask(
      "bisect --environments=versions.txt --format=json --build='echo v$V >> built' -- subject");
  ASSERT_EQ(answer.status, 1) << answer.errors;
  EXPECT_THAT(culprits_of(answer, "environment"), ElementsAre("V=4 env PATH=$PWD/v"));
  EXPECT_EQ(answer.json["skipped"], nlohmann::json({"LD_LIBRARY_PATH=none"}));
  EXPECT_EQ(builds().size(), 5);
  replace_file("versions.txt", "A=1\nA=$(touch ran)\n");
  EXPECT_THAT(ask("bisect --environments=versions.txt -- subject").errors,
              HasSubstr("versions.txt:2: "));
  EXPECT_FALSE(std::filesystem::exists("ran"));
}

TEST_F(Bisect, AHistoryPrintsTheCommandThatFindsItsShift) {
  replace_file("run it.sh", R"sh(SUBJECT=$(cat times) exec "$PROGRAM" "$@")sh");
  std::string culprit;
  for (int night = 0; night < 6; ++night) {
    const std::string first = commit(night < 3 ? "a=100" : "a=150");
    if (night == 3) culprit = first;
    commit(night < 3 ? "a=100" : "a=150");
    shell(fmt::format("warpwatch record --out=../{}.json -- sh 'run it.sh'", night));
  }
  const std::string line = shell("warpwatch report ../?.json | grep -o 'warpwatch bisect.*'");
  EXPECT_THAT(run(in_test({"sh", "-c", line})).output,
              HasSubstr("Culprit: " + culprit.substr(0, 10)));
  shell("echo a=1 > times; warpwatch record --out=../changed.json -- sh 'run it.sh'");
  EXPECT_EQ(nlohmann::json::parse(read("../changed.json"))["context"]["commit"],
            shell("git rev-parse HEAD") + "-dirty");
}

TEST_F(Bisect, MistakesAreNamed) {
  commit_each({"broken"});
  for (const auto& [words, message] : std::map<std::string, std::string>{
           {"HEAD good -- x", "give the older one first"},
           {"good good -- x", "give the older one first"},
           {"good -- x", "two commits"},
           {"good HEAD", "and a command"},
           {"good HEAD --out=a.html -- x", "no page"},
           {"good HEAD --build='sh build.sh' -- ./bench", "it is broken"},
           {"--environments=times -- x", "at least two"}}) {
    const Answer answer = ask("bisect " + words);
    EXPECT_EQ(answer.status, 2) << words;
    EXPECT_THAT(answer.errors, HasSubstr(message));
  }
}

}  // namespace
}  // namespace warpwatch::test
