#pragma once

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/text.h"
#include "test/program.h"

namespace warpwatch::test {

// Runs the warpwatch command in a folder of its own.
class CommandTest : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::current_path(folder_.path()); }
  void TearDown() override { std::filesystem::current_path(before_); }

  static Command command(std::vector<std::string> arguments, const std::string& subject = "a=100") {
    arguments.insert(arguments.begin(), built("warpwatch"));
    return {arguments, {{"SUBJECT", subject}, {"SUBJECT_LOG", "log"}}};
  }

  static Ran warpwatch(const std::vector<std::string>& arguments,
                       const std::string& subject = "a=100") {
    return run(command(arguments, subject));
  }

  // The subject's log: tag, name and process of each benchmark that ran.
  static std::vector<std::vector<std::string>> log() {
    std::vector<std::vector<std::string>> entries;
    const std::string text = std::filesystem::exists("log") ? read("log") : "";
    for (const std::string& line : split(text, '\n')) {
      if (auto fields = split(line, '\t'); fields.size() == 3) entries.push_back(fields);
    }
    return entries;
  }

  const std::string subject_ = built("test/subject");

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  TemporaryFolder folder_;
};

}  // namespace warpwatch::test
