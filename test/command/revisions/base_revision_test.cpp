#include "test/command/revisions/repository_test.h"

namespace warpwatch::test {
namespace {

class BaseRevision : public RepositoryTest {
 protected:
  [[nodiscard]] Answer gate(const std::string& rest = "--build='sh build.sh' -- ./bench") const {
    return ask("gate --format=json --base-rev=main " + rest);
  }
};

TEST_F(BaseRevision, ComparesUncommittedWorkWithTheMergeBaseAndTouchesNothing) {
  shell("git tag -a v1 -m v1; git branch change");
  commit("a=500;b=500");
  shell("git checkout -q change");
  replace_file("times", "a=120;b=100");
  const std::string before = fingerprint();
  const Answer slower = gate();
  ASSERT_EQ(slower.status, 1) << slower.errors;
  EXPECT_NEAR(slower.json["benchmarks"][0]["ratio"], 1.2, 1e-6);
  EXPECT_EQ(slower.json["warnings"].size(), 0);
  EXPECT_THAT(builds(), ElementsAre("v1", "v1"));
  EXPECT_EQ(fingerprint(), before);
  EXPECT_EQ(run(in_test({"sh", "-c", slower.json["reproduce"]})).status, 1);
  EXPECT_EQ(builds().size(), 1);

  replace_file("times", "a=101;b=100");
  EXPECT_EQ(gate().status, 0);
  EXPECT_EQ(builds().size(), 1);
  EXPECT_EQ(gate("--build='sh ./build.sh' -- bench").status, 0);
  EXPECT_EQ(builds().size(), 2);
}

TEST_F(BaseRevision, TheCopyFollowsNewRemovedAndLinkedFilesButNotIgnoredOnes) {
  shell("touch broken");
  EXPECT_THAT(gate().errors,
              AllOf(HasSubstr("the working tree exited with status 3"), HasSubstr("it is broken")));
  shell(
      "echo broken > .gitignore; mkdir 'ä b'; echo 'a=150;b=100' > 'ä b/slow'; ln -sf 'ä b/slow' "
      "times");
  EXPECT_EQ(gate().status, 1);
  shell("rm -r times 'ä b'; echo a=99 > 'ä b'; cp 'ä b' times");
  EXPECT_EQ(gate().status, 0);
}

TEST_F(BaseRevision, RunsInTheSameSubfolderAndFromAHookOrAWorktree) {
  shell("mkdir sub; git mv times build.sh sub; git commit -qm move; git worktree add -q ../other");
  std::filesystem::current_path("../other/sub");
  replace_file("times", "a=130");
  EXPECT_EQ(gate().status, 1);
  std::filesystem::current_path(outside_ / "the repository");
  replace_file("sub/times", "a=130");
  const std::string before = fingerprint();
  shell(
      "export GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index;"
      "warpwatch gate --base-rev=main --build='git rm -rq --cached .; cd sub; sh build.sh' -- "
      "sub/bench || [ $? = 1 ]");
  EXPECT_EQ(fingerprint(), before);
}

TEST_F(BaseRevision, EachSideHasItsOwnSubmodules) {
  shell(R"(git init -q ../deep; (cd ../deep; echo a=100 > times; git add .; git commit -qm fast)
           git init -q ../part; (cd ../part; git submodule -q add ../deep; git commit -qm deep)
           git submodule -q add --name a.b ../part lib/part; git submodule -q update --init --recursive
           ln -sf lib/part/deep/times times; git commit -qam part; mv ../part ../gone
           cd lib/part/deep; echo a=140 > times)");
  const std::string before = fingerprint();
  const Answer answer = gate("--build='git -C lib/part/deep log -1 && sh build.sh' -- ./bench");
  EXPECT_EQ(answer.status, 1) << answer.errors;
  EXPECT_EQ(fingerprint(), before);

  // The base's commit of it is one that this clone has never fetched.
  shell(
      R"(git submodule -q foreach --recursive git reset -q --hard; mv ../gone ../part; git branch change
           cd ../part; git commit -q --allow-empty -m later; later=$(git rev-parse HEAD); cd "$OLDPWD"
           git update-index --cacheinfo 160000,$later,lib/part; git commit -qm later
           echo a=140 > lib/part/deep/times)");
  EXPECT_EQ(gate().status, 1);
}

TEST_F(BaseRevision, AShallowCloneGetsTheCommandThatDeepensIt) {
  shell("git checkout -qb change");
  commit("a=150");
  shell("git clone -q --depth=1 \"file://$PWD\" ../shallow");
  std::filesystem::current_path("../shallow");
  const std::string words = "gate --base-rev=origin/main --build='sh build.sh' -- ./bench";
  const Answer refused = ask(words);
  ASSERT_EQ(refused.status, 2);
  ASSERT_THAT(refused.errors, HasSubstr("shallow, so deepen it: git fetch"));
  EXPECT_EQ(ask("gate --base-rev=HEAD --build='sh build.sh' -- ./bench").status, 0);
  shell(refused.errors.substr(refused.errors.find("git fetch")));
  EXPECT_EQ(ask(words).status, 1);
}

TEST_F(BaseRevision, WarnsIfBothSidesRunTheSameFiles) {
  replace_file("run.sh", R"sh(SUBJECT=$(cat "${TIMES:-times}") exec "$PROGRAM" "$@")sh");
  commit("a=100");
  replace_file("times", "a=150");
  const auto warnings = [&](const std::string& command) {
    return gate(command).json["warnings"].dump();
  };
  EXPECT_EQ(warnings("-- sh run.sh"), "[]");
  EXPECT_THAT(warnings("-- env TIMES=\"$PWD/times\" sh run.sh"),
              HasSubstr("times was read from your working tree"));
  EXPECT_THAT(warnings("--build='cp times $OUTSIDE' -- env TIMES=$OUTSIDE/times sh run.sh"),
              HasSubstr("is identical"));
  EXPECT_THAT(warnings("-- $PROGRAM"), HasSubstr("read none in a side's own folder"));
}

TEST_F(BaseRevision, ABuildThatWasInterruptedIsNotKept) {
  replace_file("times", "a=150");
  const std::string before = fingerprint();
  const std::string build =
      "--build='if grep -q b= times && mkdir $OUTSIDE/once; then kill -INT $PPID; sleep 60; fi; sh "
      "build.sh' -- ./bench";
  EXPECT_EQ(gate(build).status, 130);
  EXPECT_EQ(fingerprint(), before);
  EXPECT_EQ(gate(build).status, 1);
}

TEST_F(BaseRevision, KeepsOnlyAFewBuilds) {
  for (int i = 0; i < 6; ++i) {
    commit("a=100");
    EXPECT_EQ(gate("--builds=../kept --build='sh build.sh' -- ./bench").status, 0);
  }
  EXPECT_EQ(shell("ls -d ../kept/copies/*/ | wc -l"), "4");
}

TEST_F(BaseRevision, MistakesAreNamed) {
  for (const auto& [words, message] :
       std::map<std::string, std::string>{{"--base-rev=mian -- x", "'mian' is no commit"},
                                          {"--base-rev=--all -- x", "'--all' is no commit"},
                                          {"--base-rev=main", "needs a command"},
                                          {"--build=make --base=a --head=b", "--base-rev"},
                                          {"--base-rev=main -- ./missing", "cannot run"}}) {
    const Answer answer = ask("gate " + words);
    EXPECT_EQ(answer.status, 2) << words;
    EXPECT_THAT(answer.errors, HasSubstr(message));
  }
  std::filesystem::current_path(outside_);
  EXPECT_THAT(gate().errors, HasSubstr("not a git repository"));
}

}  // namespace
}  // namespace warpwatch::test
