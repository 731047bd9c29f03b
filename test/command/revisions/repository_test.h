#pragma once

#include <fmt/format.h>

#include "test/command/command_test.h"

namespace warpwatch::test {

// In a real git repository, whose build turns the file "times" into a program "bench". Each build
// adds a line to ../built, which is outside it.
class RepositoryTest : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    replace_file("gitconfig",
                 "[user]\nname = t\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n");
    outside_ = std::filesystem::current_path();
    shell("git init -q -b main 'the repository'");
    std::filesystem::current_path("the repository");
    replace_file("build.sh", R"sh(set -e; echo "$(git describe --tags --always)" >>"$OUTSIDE/built"
      [ ! -e broken ] || { echo "error: it is broken"; exit 3; }
      printf '#!/bin/sh\nSUBJECT="%s" exec "$PROGRAM" "$@"\n' "$(cat times)" >bench; chmod +x bench)sh");
    commit("a=100;b=100");
  }

  [[nodiscard]] Command in_test(std::vector<std::string> arguments) const {
    return {std::move(arguments),
            {{"OUTSIDE", outside_},
             {"PROGRAM", subject_},
             {"SUBJECT_LOG", outside_ / "log"},
             {"XDG_CACHE_HOME", outside_ / "cache"},
             {"GIT_CONFIG_GLOBAL", outside_ / "gitconfig"},
             {"PATH", built("") + ":" + Command().setting("PATH")}}};
  }

  // Its last line.
  std::string shell(const std::string& script) const {  // NOLINT(modernize-use-nodiscard)
    const Ran ran = run(in_test({"sh", "-ec", script}));
    EXPECT_EQ(ran.status, 0) << script << ran.errors;
    return last_line(ran.output);
  }

  std::string commit(const std::string& times, const std::string& first = ":") {
    replace_file("times", times);
    return shell(first +
                 "; git add -A; git commit -q --allow-empty -m '<b>`it`</b>'; git rev-parse HEAD");
  }

  struct Answer : Ran {
    nlohmann::json json;
  };

  [[nodiscard]] Answer ask(const std::string& words) const {
    const Ran ran = run(in_test({"sh", "-c", "exec warpwatch " + words}));
    return {ran, nlohmann::json::parse(ran.output, nullptr, false)};
  }

  // Since the last call.
  [[nodiscard]] std::vector<std::string> builds() const {
    const std::filesystem::path file = outside_ / "built";
    std::vector<std::string> lines = split(exists(file) ? read(file) : "", '\n');
    std::erase(lines, "");
    std::filesystem::remove(file);
    return lines;
  }

  // Of every file, also those of git.
  [[nodiscard]] std::string fingerprint() const {
    return shell("find . -printf '%p %s %T@\\n' | sort | sha256sum");
  }

  std::filesystem::path outside_;
};

}  // namespace warpwatch::test
