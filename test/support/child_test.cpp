#include "support/child.h"

#include <unistd.h>

#include <csignal>

#include "test/program.h"

namespace warpwatch::test {
namespace {

constexpr std::chrono::seconds kPatience(20);

TEST(Child, PassesArgumentsAndEnvironmentWithoutAShell) {
  EXPECT_EQ(run({{"printf", "%s|", "$HOME; ls", "a b"}}).output, "$HOME; ls|a b|");
  EXPECT_EQ(run({{"printenv", "HOME"}, {{"HOME", "elsewhere"}}}).output, "elsewhere\n");
}

TEST(Child, ReportsStatusSignalAndLastErrorLine) {
  Child failing({{"sh", "-c", "echo one >&2; echo two >&2; exit 3"}});
  EXPECT_EQ(failing.wait(kPatience).value_or(Exit()).code, 3);
  EXPECT_EQ(failing.last_error_line(), "two");
  EXPECT_EQ(run({{"sh", "-c", "kill -SEGV $$"}}).status, 128 + SIGSEGV);
}

TEST(Child, NamesAProgramThatCannotStart) {
  EXPECT_THAT([] { Child({{"/no/such/program"}}); }, fails_with("cannot run /no/such/program"));
}

TEST(Child, TalksLineByLine) {
  Child child({{"cat"}});
  child.write_line("hello");
  EXPECT_EQ(child.read_line(kPatience), "hello");
  child.close_input();
  EXPECT_EQ(child.read_line(kPatience), std::nullopt);
}

TEST(Child, TakesItsOwnChildrenWithIt) {
  pid_t grandchild = 0;
  {
    Child child({{"sh", "-c", "sleep 100 & echo $!; wait"}});
    grandchild = std::stoi(child.read_line(kPatience).value_or(""));
    EXPECT_FALSE(child.wait(std::chrono::milliseconds(10)));
  }
  EXPECT_TRUE(ends(grandchild));
}

TEST(Child, DoesNotOutliveAKilledParent) {
  std::array<int, 2> channel{};
  ASSERT_EQ(pipe(channel.data()), 0);
  if (fork() == 0) {
    Child child({{"sh", "-c", "sleep 100 & echo $!; wait"}});
    const pid_t grandchild = std::stoi(child.read_line(kPatience).value_or(""));
    if (write(channel[1], &grandchild, sizeof grandchild) > 0) raise(SIGKILL);
    _exit(1);
  }
  pid_t grandchild = 0;
  ASSERT_GT(::read(channel[0], &grandchild, sizeof grandchild), 0);
  EXPECT_TRUE(ends(grandchild));
}

}  // namespace
}  // namespace warpwatch::test
